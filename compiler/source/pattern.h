// What a template's text says of a statement, and its instantiation no longer shows: parameter packs, their
// expansions, and discarded branches. Outside templates the two are the same.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "clang/Basic/SourceLocation.h"

namespace clang {
class FunctionDecl;
class Stmt;
class ValueDecl;
}  // namespace clang

namespace quartet::compiler {

// How generated code names one element of a pack of values.
std::string element_of(const std::string& pack, std::size_t index);

class Pattern {
 public:
  Pattern(const clang::Stmt& statement, const clang::FunctionDecl& function);

  const clang::Stmt& as_written() const { return *written_; }

  // Whether the text there is in a pack expansion inside the statement, and so stands for several
  // expressions.
  bool is_expanded(clang::SourceLocation location) const;

  // What code beside the statement calls a variable that is an element of a pack. Null for any other.
  std::optional<std::string> name_in_pack(const clang::ValueDecl& variable) const;

  // By name, for the packs of variables that the statement uses.
  std::map<std::string, std::size_t> pack_sizes() const;

 private:
  void read(const clang::Stmt& node);
  bool is_in_pack(const clang::ValueDecl& variable) const;
  std::vector<const clang::ValueDecl*> elements(const clang::FunctionDecl& owner,
                                                const std::string& name) const;

  const clang::Stmt& statement_;
  const clang::FunctionDecl& function_;
  const clang::Stmt* written_ = &statement_;
  std::vector<clang::SourceRange> expansions_;
  std::set<clang::SourceLocation> packs_;                   // where they are declared
  std::map<clang::SourceLocation, std::string> pack_uses_;  // in the statement
};

}  // namespace quartet::compiler
