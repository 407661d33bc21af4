// The translation unit as the parser saw it: its tokens with macros expanded, and its pragmas between them.
// Edits are made to these items, so code that comes from a macro is edited like any other.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "clang/Basic/SourceLocation.h"
#include "clang/Basic/TokenKinds.h"
#include "llvm/ADT/DenseMap.h"

namespace clang {
class LangOptions;
class Preprocessor;
class SourceManager;
}  // namespace clang

namespace quartet::compiler {

// The items in [first, end).
struct ItemRange {
  std::size_t first = 0;
  std::size_t end = 0;

  bool contains(std::size_t item) const { return first <= item && item < end; }
  auto operator<=>(const ItemRange&) const = default;
};

// Where an item is written: its own text, or the whole invocation of the macro that makes it.
struct Spot {
  clang::FileID file;
  unsigned begin = 0;
  unsigned end = 0;
};

// A preprocessor line between two items.
struct GapLine {
  std::string name;  // such as "ifdef"
  unsigned offset = 0;
};

class Tokens {
 public:
  explicit Tokens(clang::Preprocessor& preprocessor);
  Tokens(const Tokens&) = delete;
  Tokens& operator=(const Tokens&) = delete;

  std::size_t size() const { return items_.size(); }
  clang::tok::TokenKind kind(std::size_t item) const { return items_[item].kind; }
  clang::SourceLocation location(std::size_t item) const { return items_[item].location; }
  bool is_pragma(std::size_t item) const { return kind(item) == clang::tok::eod; }
  bool is_pragma_line(std::size_t item) const;
  // The first item from this one on that is no pragma.
  std::size_t skip_pragmas(std::size_t item) const;
  clang::SourceLocation start_of(ItemRange statement) const {
    return location(skip_pragmas(statement.first));
  }
  // Whether it is `__func__` or its like, outside a system macro such as `assert`.
  bool names_function(std::size_t item) const;
  // A pragma is spelt without `#pragma`.
  std::string spelling(std::size_t item) const;
  Spot spot(std::size_t item) const;
  std::vector<GapLine> lines_in(const Spot& gap) const;

  std::optional<std::size_t> find(clang::SourceLocation location) const;
  std::optional<ItemRange> find(clang::SourceRange range) const;
  // With its semicolon, and with the pragmas that must stay directly in front of it.
  std::optional<ItemRange> find_statement(clang::SourceRange range) const;

  const clang::SourceManager& sources() const;
  const clang::LangOptions& language() const;
  // The words of a text that the user has defined as macros.
  std::set<std::string> user_macros_in(const std::string& text) const;
  // A prefix for generated names that none of the user's names begins with.
  std::string free_prefix() const;

 private:
  struct Item {
    clang::SourceLocation location;
    clang::tok::TokenKind kind;
  };
  class PragmaListener;

  bool is_loop_pragma(std::size_t item) const;

  clang::Preprocessor& preprocessor_;
  std::vector<Item> items_;
  llvm::DenseMap<std::size_t, std::string> pragma_text_;
  mutable llvm::DenseMap<clang::SourceLocation, std::size_t> index_;
  bool is_in_openmp_ = false;
};

// As -ffile-prefix-map has it.
std::string mapped_path(llvm::StringRef path, const clang::LangOptions& language);

}  // namespace quartet::compiler
