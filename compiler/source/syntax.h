// Small views of Clang's statements.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/ArrayRef.h"

namespace llvm {
class APFloat;
}

namespace clang {
class ASTContext;
class Expr;
class FunctionDecl;
class NamedDecl;
class Stmt;
class ValueDecl;
}  // namespace clang

namespace quartet::compiler {

// The children that run, none of them null. An OpenMP directive has its statement and its clauses' operands.
std::vector<const clang::Stmt*> children_of(const clang::Stmt& statement);

// The statement under any attributes, labels and OpenMP directives.
const clang::Stmt& innermost(const clang::Stmt& statement);

// Unlike Clang's own range, this goes through OpenMP directives to the statements under them.
clang::SourceRange full_range(const clang::Stmt& statement);

// False if either is invalid. Any function of the unit serves.
bool is_within(clang::SourceLocation location, clang::SourceRange range, const clang::FunctionDecl& function);

// Null if the statement is not a loop.
const clang::Stmt* loop_body(const clang::Stmt& statement);

// Calls `visit` on a statement and on all below it.
void for_each_node(const clang::Stmt& statement, const std::function<void(const clang::Stmt&)>& visit);
bool any_node(const clang::Stmt& statement, const std::function<bool(const clang::Stmt&)>& wanted);

// A direct call, or a construction. The callee is null for any other node.
struct CallSite {
  const clang::FunctionDecl* callee = nullptr;
  llvm::ArrayRef<const clang::Expr*> arguments;
};
CallSite call_at(const clang::Stmt& node);
// Its definition, or null.
const clang::FunctionDecl* callee_of(const clang::Stmt& node);

// The statements directly under one: a block's, a loop's body, the arms of an `if`.
std::vector<const clang::Stmt*> substatements(const clang::Stmt& statement);

// Whether it ends with a jump, or with a call that does not return.
bool always_leaves(const clang::Stmt& statement);

// Whether it is a block in which a guard may be declared: no jump may pass a constructor.
bool can_take_guards(const clang::Stmt& statement);

// The variable, function or member that a node names, or null.
const clang::ValueDecl* named_by(const clang::Stmt& node);
bool is_named(const clang::NamedDecl& declaration, std::initializer_list<llvm::StringRef> names);

// With its scopes and template arguments.
std::string full_name(const clang::FunctionDecl& function);

std::string real_literal(const llvm::APFloat& number);

// It touches no memory, or only errno.
bool is_pure_builtin(const clang::FunctionDecl& function);
// Through its last argument, as frexp has.
bool has_second_result(const clang::FunctionDecl& builtin);
// Without "__builtin_".
llvm::StringRef builtin_name(const clang::FunctionDecl& builtin);

// How the namespace of a C unit's companion begins: see c/companion.h.
inline constexpr const char* kCompanionNamespace = "quartet_c_";
bool is_in_companion(const clang::NamedDecl& declaration);

// Declared so by the user. A lambda is constexpr only as long as it can be.
bool must_stay_constexpr(const clang::FunctionDecl& function);

// Every function with a body: templates, their instantiations and lambdas too. Those of system headers are
// left out unless asked for.
std::vector<const clang::FunctionDecl*> defined_functions(const clang::ASTContext& context, bool of_system);

}  // namespace quartet::compiler
