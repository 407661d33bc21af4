// What generated code calls things.
#pragma once

#include <string>

#include "clang/Basic/SourceLocation.h"
#include "compiler/model/loop_model.h"
#include "compiler/source/tokens.h"
#include "compiler/source/writer.h"

namespace quartet::compiler {

class Names {
 public:
  Names(const Tokens& tokens, bool pins_lines)
      : tokens_(tokens), prefix_(tokens.free_prefix()), pins_lines_(pins_lines) {}

  // A name that cannot clash with the user's.
  std::string operator()(const std::string& word) const { return prefix_ + word; }
  // The same, for something that may be nested in another of its kind.
  std::string at(const std::string& word, clang::SourceLocation location) const;
  // "file", line
  std::string place(clang::SourceLocation location) const;
  // Of the line that an item is on.
  unsigned indentation(std::size_t item) const;
  // For code that goes before the item.
  Writer writer_at(std::size_t item) const;

 private:
  const Tokens& tokens_;
  std::string prefix_;
  bool pins_lines_;
};

// As an extent: all memory.
inline constexpr const char* kAnywhere = "quartet::kAnywhere";

// As in `quartet::Sum{}`.
std::string tag_of(Combine combine);
std::string tag_of(Semiring semiring);
// The class by which a semiring combines its terms, as in `quartet::Min`.
std::string way_of(Semiring semiring);
// The array at an address, as part of an identifier.
std::string word_for(Term address);
// A format's name as an argument.
std::string format_argument(const std::string& format);

}  // namespace quartet::compiler
