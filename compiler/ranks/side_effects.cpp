#include "compiler/ranks/side_effects.h"

#include <fcntl.h>

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "compiler/regions/root_values.h"
#include "compiler/source/syntax.h"

namespace quartet::compiler {
namespace {

using clang::dyn_cast;
using clang::Expr;
using clang::FunctionDecl;
using clang::isa;
using clang::Stmt;

// std::ios_base::out and app, in libstdc++ and libc++ alike.
constexpr long kWritingModes = 0x10 | 0x01;
// How many variables and functions a test of is_root() is followed through.
constexpr int kDeepestTest = 8;

bool is_in(const clang::Decl& declaration, llvm::StringRef space) {
  const auto* scope = dyn_cast<clang::NamespaceDecl>(declaration.getDeclContext());
  while (scope && scope->isInline()) scope = dyn_cast<clang::NamespaceDecl>(scope->getParent());
  return scope && is_named(*scope, {space});
}

// What a variable starts as, or what a function of one statement returns; or null.
const Expr* definition_of(const Expr& expression) {
  const clang::ValueDecl* named = named_by(expression);
  if (const auto* variable = clang::dyn_cast_or_null<clang::VarDecl>(named))
    return isa<clang::ParmVarDecl>(variable) ? nullptr : variable->getAnyInitializer();
  if (const auto* field = clang::dyn_cast_or_null<clang::FieldDecl>(named))
    return field->getInClassInitializer();
  const FunctionDecl* callee = callee_of(expression);
  const auto* body = callee ? clang::dyn_cast_or_null<clang::CompoundStmt>(callee->getBody()) : nullptr;
  const auto* result = body && body->size() == 1 ? dyn_cast<clang::ReturnStmt>(body->body_front()) : nullptr;
  return result ? result->getRetValue() : nullptr;
}

// Whether only the root can find the condition to have this value.
bool singles_out_root(const Expr* condition, bool value, int depth = 0) {
  if (!condition || depth > kDeepestTest) return false;
  const Expr& bare = *condition->IgnoreUnlessSpelledInSource()->IgnoreParenImpCasts();
  if (const auto* negation = dyn_cast<clang::UnaryOperator>(&bare))
    return negation->getOpcode() == clang::UO_LNot && singles_out_root(negation->getSubExpr(), !value, depth);
  if (const auto* pair = dyn_cast<clang::BinaryOperator>(&bare); pair && pair->isLogicalOp()) {
    const bool left = singles_out_root(pair->getLHS(), value, depth),
               right = singles_out_root(pair->getRHS(), value, depth);
    return (pair->getOpcode() == clang::BO_LAnd) == value ? left || right : left && right;
  }
  const FunctionDecl* callee = callee_of(bare);
  if (callee && is_root_test(*callee)) return value;
  return singles_out_root(definition_of(bare), value, depth + 1);
}

// As in `if (!quartet::is_root()) return;`.
bool sends_others_away(const Stmt& statement) {
  const auto* choice = dyn_cast<clang::IfStmt>(&statement);
  return choice && singles_out_root(choice->getCond(), false) && always_leaves(*choice->getThen());
}

// Whether the statement lets only the root reach this child of its own.
bool guards(const Stmt& statement, const Stmt* child) {
  if (const auto* choice = dyn_cast<clang::IfStmt>(&statement))
    return (child == choice->getThen() || child == choice->getElse()) &&
           singles_out_root(choice->getCond(), child == choice->getThen());
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(&statement))
    return child != choice->getCond() && singles_out_root(choice->getCond(), child == choice->getTrueExpr());
  const auto* pair = dyn_cast<clang::BinaryOperator>(&statement);
  return pair && pair->isLogicalOp() && child == pair->getRHS() &&
         singles_out_root(pair->getLHS(), pair->getOpcode() == clang::BO_LAnd);
}

bool has_bits(const Expr& flags, long bits, const clang::ASTContext& ast) {
  Expr::EvalResult result;
  return !flags.isValueDependent() && flags.EvaluateAsInt(result, ast) &&
         (result.Val.getInt().getExtValue() & bits) != 0;
}

bool writes_file(const FunctionDecl& callee, llvm::ArrayRef<const Expr*> arguments) {
  const clang::ASTContext& ast = callee.getASTContext();
  if (const auto* method = dyn_cast<clang::CXXMethodDecl>(&callee)) {
    const clang::CXXRecordDecl& stream = *method->getParent();
    const bool opens =
        (isa<clang::CXXConstructorDecl>(method) || is_named(callee, {"open"})) && arguments.size() == 2;
    return opens && stream.isInStdNamespace() &&
           (is_named(stream, {"basic_ofstream"}) ||
            (is_named(stream, {"basic_fstream"}) && has_bits(*arguments[1], kWritingModes, ast)));
  }
  if (is_in(callee, "quartet")) return is_named(callee, {"save_matrix"});
  if (is_in(callee, "filesystem"))
    return is_named(callee, {"copy", "copy_file", "remove", "remove_all", "rename", "resize_file"});
  if (!callee.isExternC()) return false;
  if (is_named(callee, {"fopen", "freopen"}) && arguments.size() > 1) {
    const auto* mode = dyn_cast<clang::StringLiteral>(arguments[1]->IgnoreParenImpCasts());
    return mode && mode->getBytes().find_first_of("wa+") != llvm::StringRef::npos;
  }
  if (is_named(callee, {"open"}) && arguments.size() > 1)
    return has_bits(*arguments[1], O_WRONLY | O_RDWR, ast);
  return is_named(callee, {"creat", "remove", "rename", "truncate", "unlink"});
}

// Whether it has found a call to refuse.
bool refuse_start_of_mpi(const Stmt& statement, Diagnostics& diagnostics) {
  const FunctionDecl* callee = call_at(statement).callee;
  if (callee && callee->isExternC() && is_named(*callee, {"MPI_Init", "MPI_Init_thread"})) {
    diagnostics.error(statement.getSourceRange(),
                      "under --mpi the runtime starts MPI, so the program must not",
                      "drop --mpi, which a program with its own MPI does not need");
    return true;
  }
  return llvm::any_of(children_of(statement),
                      [&](const Stmt* child) { return refuse_start_of_mpi(*child, diagnostics); });
}

class Checker {
 public:
  Checker(const CallGraph& calls, Diagnostics& diagnostics) : calls_(calls), diagnostics_(diagnostics) {}

  void check(const FunctionDecl& function) {
    if (function.isDependentContext() || !function.getBody() || !reached_.insert(&function).second) return;
    const clang::SourceManager& sources = function.getASTContext().getSourceManager();
    if (sources.isInSystemHeader(function.getLocation())) return;
    if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&function)) {
      for (const clang::CXXCtorInitializer* member : constructor->inits()) visit(*member->getInit(), false);
    }
    visit(*function.getBody(), false);
  }

 private:
  void visit(const Stmt& statement, bool is_on_root) {
    // Its body runs where it is called.
    if (isa<clang::LambdaExpr>(statement)) return;
    if (is_on_root && calls_.forall_at(statement)) {
      diagnostics_.error(statement.getBeginLoc(),
                         "under --mpi all ranks run a forall together, but only the root reaches this one",
                         "move it out of what quartet::is_root() guards, or remove the directive");
    }
    if (const auto [callee, arguments] = call_at(statement);
        !is_on_root && callee && writes_file(*callee, arguments)) {
      diagnostics_.error(statement.getSourceRange(), "under --mpi every rank would write this file",
                         callee->getLangOpts().CPlusPlus
                             ? "guard it with 'if (quartet::is_root())', from <quartet/ranks.h>"
                             : "guard it with 'if (quartet_is_root())', from <quartet/ranks.h>");
    }
    if (const FunctionDecl* callee = is_on_root ? nullptr : callee_of(statement)) check(*callee);
    for (const Stmt* child : children_of(statement)) {
      visit(*child, is_on_root || guards(statement, child));
      is_on_root = is_on_root || (isa<clang::CompoundStmt>(statement) && sends_others_away(*child));
    }
  }

  const CallGraph& calls_;
  Diagnostics& diagnostics_;
  std::set<const FunctionDecl*> reached_;
};

}  // namespace

void check_side_effects(const Unit& unit, Diagnostics& diagnostics) {
  Checker checker(unit.calls, diagnostics);
  const auto starts_mpi = [&](const FunctionDecl* function) {
    return refuse_start_of_mpi(*function->getBody(), diagnostics);
  };
  // The other errors would not apply to such a program.
  if (llvm::any_of(unit.functions, starts_mpi)) return;
  for (const FunctionDecl* function : unit.functions) {
    if (function->isMain()) checker.check(*function);
  }
  for (const Placed& each : unit.placed) {
    if (each.directive->kind == Directive::Kind::forall) checker.check(*each.function);
  }
}

}  // namespace quartet::compiler
