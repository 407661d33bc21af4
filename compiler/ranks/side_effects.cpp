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
using Names = std::initializer_list<llvm::StringRef>;

// std::ios_base::out and app, in libstdc++ and libc++ alike.
constexpr long kWritingModes = 0x10 | 0x01;
// How many variables and functions a test of is_root() is followed through.
constexpr int kDeepestTest = 8;

llvm::StringRef name_of(const clang::NamedDecl& declaration) {
  return declaration.getIdentifier() ? declaration.getName() : "";
}

bool is_in(const clang::Decl& declaration, llvm::StringRef space) {
  const auto* scope = dyn_cast<clang::NamespaceDecl>(declaration.getDeclContext());
  while (scope && scope->isInline()) scope = dyn_cast<clang::NamespaceDecl>(scope->getParent());
  return scope && name_of(*scope) == space;
}

// What a variable starts as, or what a function of one statement returns; or null.
const Expr* definition_of(const Expr& expression) {
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(&expression)) {
    const auto* variable = dyn_cast<clang::VarDecl>(name->getDecl());
    return variable && !isa<clang::ParmVarDecl>(variable) ? variable->getAnyInitializer() : nullptr;
  }
  if (const auto* member = dyn_cast<clang::MemberExpr>(&expression)) {
    const auto* field = dyn_cast<clang::FieldDecl>(member->getMemberDecl());
    return field ? field->getInClassInitializer() : nullptr;
  }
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
  const llvm::StringRef name = name_of(callee);
  if (const auto* method = dyn_cast<clang::CXXMethodDecl>(&callee)) {
    const llvm::StringRef stream = name_of(*method->getParent());
    const bool opens = (isa<clang::CXXConstructorDecl>(method) || name == "open") && arguments.size() == 2;
    return opens && method->getParent()->isInStdNamespace() &&
           (stream == "basic_ofstream" ||
            (stream == "basic_fstream" && has_bits(*arguments[1], kWritingModes, ast)));
  }
  if (is_in(callee, "quartet")) return name == "save_matrix";
  if (is_in(callee, "filesystem"))
    return llvm::is_contained(Names{"copy", "copy_file", "remove", "remove_all", "rename", "resize_file"},
                              name);
  if (!callee.isExternC()) return false;
  if (name == "fopen" || name == "freopen") {
    const auto* mode = dyn_cast<clang::StringLiteral>(arguments[1]->IgnoreParenImpCasts());
    return mode && mode->getBytes().find_first_of("wa+") != llvm::StringRef::npos;
  }
  if (name == "open" && arguments.size() > 1) return has_bits(*arguments[1], O_WRONLY | O_RDWR, ast);
  return llvm::is_contained(Names{"creat", "remove", "rename", "truncate", "unlink"}, name);
}

bool writes_file(const Stmt& node) {
  if (const auto* call = dyn_cast<clang::CallExpr>(&node); call && call->getDirectCallee())
    return writes_file(*call->getDirectCallee(), {call->getArgs(), call->getNumArgs()});
  const auto* made = dyn_cast<clang::CXXConstructExpr>(&node);
  return made && writes_file(*made->getConstructor(), {made->getArgs(), made->getNumArgs()});
}

class Checker {
 public:
  Checker(const std::vector<Placed>& placed, Diagnostics& diagnostics) : diagnostics_(diagnostics) {
    for (const Placed& each : placed) {
      if (each.directive->kind == Directive::Kind::forall) foralls_.insert(each.statement);
    }
  }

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
    if (is_on_root && foralls_.contains(&statement)) {
      diagnostics_.error(statement.getBeginLoc(),
                         "under --mpi all ranks run a forall together, but only the root reaches this one",
                         "move it out of what quartet::is_root() guards, or remove the directive");
    }
    if (!is_on_root && writes_file(statement)) {
      diagnostics_.error(statement.getSourceRange(), "under --mpi every rank would write this file",
                         "guard it with 'if (quartet::is_root())', from <quartet/ranks.h>");
    }
    if (const FunctionDecl* callee = is_on_root ? nullptr : callee_of(statement)) check(*callee);
    for (const Stmt* child : children_of(statement)) {
      visit(*child, is_on_root || guards(statement, child));
      is_on_root = is_on_root || (isa<clang::CompoundStmt>(statement) && sends_others_away(*child));
    }
  }

  Diagnostics& diagnostics_;
  std::set<const Stmt*> foralls_;
  std::set<const FunctionDecl*> reached_;
};

}  // namespace

void check_side_effects(const std::vector<const FunctionDecl*>& functions, const std::vector<Placed>& placed,
                        Diagnostics& diagnostics) {
  Checker checker(placed, diagnostics);
  for (const FunctionDecl* function : functions) {
    if (function->isMain()) checker.check(*function);
  }
  for (const Placed& each : placed) {
    if (each.directive->kind == Directive::Kind::forall) checker.check(*each.function);
  }
}

}  // namespace quartet::compiler
