// The *companion* of a C unit is a C++ source that holds the code around its directives, and is translated as
// any other. All of it lies in one namespace, and it reaches the C unit's variables and functions by their
// symbols, so it needs none of the user's headers.
#pragma once

#include "compiler/c/converter.h"

namespace quartet::compiler::c {

class Companion {
 public:
  explicit Companion(const Source& source) : source_(source) {}

  // A function's converted definition, which is made once.
  const Conversion& definition(const clang::FunctionDecl& function);

  // The functions with bodies that the code reaches, and that cannot be converted.
  std::vector<const clang::FunctionDecl*> hidden_callees(const clang::Stmt& code);
  // Why a forall could not be translated with all the bodies that it calls, if so.
  Refusal obstacle(const Placed& forall);

  // Both also copy the callees that are needed and can be converted.
  void add_definition(const clang::FunctionDecl& function);
  void add_entry(Conversion entry);

  // The functions that it defines, in the order in which they were added.
  const std::vector<const clang::FunctionDecl*>& functions() const { return functions_; }

  // Empty if it has no entry point.
  std::string text() const;
  // For the end of the C unit: the symbols of the static variables and functions that it uses.
  std::string aliases() const;

 private:
  void add_callee(const clang::FunctionDecl& callee);
  std::vector<const Conversion*> parts() const;
  bool defines(const clang::FunctionDecl& function) const;

  const Source& source_;
  std::map<const clang::FunctionDecl*, Conversion> definitions_;
  std::vector<const clang::FunctionDecl*> functions_;
  std::vector<Conversion> entries_;
};

}  // namespace quartet::compiler::c
