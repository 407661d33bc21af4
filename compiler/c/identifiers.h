// What the companion calls the things of a C unit, and the symbols that join the two.
#pragma once

#include <map>
#include <set>
#include <string>

#include "clang/AST/ASTContext.h"
#include "compiler/source/tokens.h"

namespace quartet::compiler::c {

class Identifiers {
 public:
  Identifiers(const clang::ASTContext& ast, const Tokens& tokens);

  // Its own name, unless that means something else in C++.
  std::string of(const clang::NamedDecl& declaration);
  // Those that of() has given, which the C++ headers may have defined as macros.
  const std::set<std::string>& given() const { return given_; }
  // Structures in different scopes may share a tag, and a variable may too. In the companion none does.
  const std::string& tag(const clang::RecordDecl& record);
  // A name that the unit does not use.
  std::string fresh(std::string name) const;

  // A name that no other unit has.
  std::string unique(const std::string& name) const { return "quartet_" + name + "_" + hash_; }
  std::string space() const;  // the companion's namespace
  // By which the linker finds a variable or function of the C unit. For a static one, that is an alias.
  std::string symbol(const clang::NamedDecl& declaration) const;

 private:
  const clang::IdentifierTable& used_;
  clang::IdentifierTable keywords_;
  std::string hash_;
  std::map<const clang::Decl*, std::string> tags_;
  std::set<std::string> taken_tags_, given_;
};

// What the assembler calls it.
std::string label_of(const clang::NamedDecl& declaration);

}  // namespace quartet::compiler::c
