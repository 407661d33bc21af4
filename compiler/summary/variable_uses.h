// What the rest of a function does with a variable.
#pragma once

namespace clang {
class FunctionDecl;
class Stmt;
class ValueDecl;
}  // namespace clang

namespace quartet::compiler {

// Each answer errs towards true.
struct VariableUses {
  bool may_be_aliased = true;
  bool is_modified = true;
  bool is_read_later = true;  // the value that the statement leaves in it
  bool has_namesake = true;
};

VariableUses find_uses(const clang::ValueDecl& variable, const clang::FunctionDecl& function,
                       const clang::Stmt& statement);

}  // namespace quartet::compiler
