#include "compiler/directives/forall_syntax.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Lex/Lexer.h"
#include "compiler/source/edits.h"
#include "compiler/source/pattern.h"
#include "compiler/source/syntax.h"

namespace quartet::compiler {
namespace {

using clang::dyn_cast;
using clang::isa;

std::string text_of(const clang::Expr& expression, const clang::ASTContext& ast) {
  std::string text;
  llvm::raw_string_ostream out(text);
  expression.printPretty(out, nullptr, ast.getPrintingPolicy());
  return text;
}

// Null for a member or an array section.
const clang::ValueDecl* variable_of(const clang::Stmt* item) {
  const auto* name = dyn_cast<clang::DeclRefExpr>(clang::cast<clang::Expr>(item)->IgnoreParenImpCasts());
  return name && !isa<clang::OMPCapturedExprDecl>(name->getDecl()) ? name->getDecl() : nullptr;
}

bool is_counter(const clang::ValueDecl* variable, const clang::Stmt& loop) {
  const auto* counted = dyn_cast<clang::ForStmt>(&loop);
  const auto* start = counted ? clang::dyn_cast_or_null<clang::BinaryOperator>(counted->getInit()) : nullptr;
  return start && variable_of(start->getLHS()) == variable;
}

// False if the clause cannot be honoured.
bool read_clause(const clang::OMPClause& clause, const clang::ASTContext& ast, ForallSyntax& syntax) {
  OpenMpClauses& openmp = syntax.openmp;
  if (const auto* condition = dyn_cast<clang::OMPIfClause>(&clause)) {
    openmp.condition = text_of(*condition->getCondition(), ast);
  } else if (const auto* threads = dyn_cast<clang::OMPNumThreadsClause>(&clause)) {
    openmp.threads = text_of(*threads->getNumThreads(), ast);
  } else if (const auto* schedule = dyn_cast<clang::OMPScheduleClause>(&clause)) {
    openmp.fixes_owners = schedule->getScheduleKind() == clang::OMPC_SCHEDULE_static;
  } else if (isa<clang::OMPPrivateClause, clang::OMPFirstprivateClause, clang::OMPReductionClause>(clause)) {
    for (const clang::Stmt* item : clause.children()) {
      const clang::ValueDecl* variable = variable_of(item);
      if (!variable || (isa<clang::OMPReductionClause>(clause) && variable->getType()->isArrayType()))
        return false;
      if (!isa<clang::OMPPrivateClause>(clause)) {
        (isa<clang::OMPReductionClause>(clause) ? openmp.must_be_reduced : openmp.must_be_unwritten)
            .push_back(variable);
      } else if (!is_counter(variable, *syntax.loop)) {
        openmp.privates.push_back(variable);
        openmp.private_names.push_back(variable->getNameAsString());
      }
    }
  } else {
    return isa<clang::OMPSharedClause, clang::OMPDefaultClause, clang::OMPNowaitClause,
               clang::OMPProcBindClause, clang::OMPSafelenClause, clang::OMPSimdlenClause,
               clang::OMPAlignedClause, clang::OMPCollapseClause>(clause);
  }
  return true;
}

void read_openmp(const Placed& forall, ForallSyntax& syntax) {
  const auto* directive = dyn_cast<clang::OMPLoopDirective>(forall.statement);
  if (!directive) return;
  syntax.openmp.is_present = true;
  syntax.openmp.has_threads = !isa<clang::OMPSimdDirective>(directive);
  syntax.openmp.is_shared_with_team = isa<clang::OMPForDirective, clang::OMPForSimdDirective>(directive);
  if (!syntax.openmp.is_shared_with_team &&
      !isa<clang::OMPParallelForDirective, clang::OMPParallelForSimdDirective, clang::OMPSimdDirective>(
          directive))
    syntax.as_written = "its OpenMP directive is not one that a forall can take over";
  for (const clang::OMPClause* clause : directive->clauses())
    if (!clause->isImplicit() && !read_clause(*clause, forall.function->getASTContext(), syntax))
      syntax.as_written = "its OpenMP clause '" +
                          llvm::omp::getOpenMPClauseName(clause->getClauseKind()).str() +
                          "' cannot be taken over";
}

// Whether it is, or points to, an array whose length was worked out before the loop.
bool has_outer_length(clang::QualType type, ItemRange loop, const Tokens& tokens) {
  if (type.isNull() || !type.getCanonicalType()->isVariablyModifiedType()) return false;
  const auto* array = dyn_cast<clang::VariableArrayType>(type.getCanonicalType());
  if (array && array->getSizeExpr() &&
      !loop.contains(tokens.find(array->getSizeExpr()->getBeginLoc()).value_or(0)))
    return true;
  return has_outer_length(
      type->isArrayType() ? type->castAsArrayTypeUnsafe()->getElementType() : type->getPointeeType(), loop,
      tokens);
}

// Generated code has the body in a lambda. What no lambda can hold matters even where it is never reached.
Refusal why_no_lambda(const clang::Stmt& node, ItemRange loop, const Tokens& tokens, bool may_jump = false) {
  const auto is_outside = [&](const clang::Decl& declaration) {
    const std::optional<std::size_t> item = tokens.find(declaration.getLocation());
    return !item || !loop.contains(*item);
  };
  const auto* leap = dyn_cast<clang::GotoStmt>(&node);
  const auto* exit = dyn_cast<clang::ReturnStmt>(&node);
  if (!may_jump && ((leap && is_outside(*leap->getLabel())) || (exit && exit->getRetValue()) ||
                    isa<clang::CoreturnStmt, clang::CoroutineSuspendExpr, clang::DependentCoawaitExpr>(node)))
    return {"it has a way out of the row loop", node.getBeginLoc()};

  if (const auto* name = dyn_cast<clang::DeclRefExpr>(&node);
      name && name->getDecl()->getParentFunctionOrMethod() && is_outside(*name->getDecl())) {
    const clang::RecordDecl* record = name->getType()->getAsRecordDecl();
    if (record && record->isAnonymousStructOrUnion()) return "generated code cannot share an anonymous union";
    if (name->refersToBitField()) return "generated code cannot share a structured binding of a bit-field";
  }
  if (const auto* expression = dyn_cast<clang::Expr>(&node);
      expression && has_outer_length(expression->getType(), loop, tokens))
    return "generated code cannot share a variable-length array";
  for (const clang::Stmt* child : children_of(node))
    if (Refusal why = why_no_lambda(*child, loop, tokens, may_jump || isa<clang::LambdaExpr>(node)))
      return why;
  return {};
}

}  // namespace

ForallSyntax read_forall(const Placed& forall, const Tokens& tokens) {
  ForallSyntax syntax;
  syntax.loop = &innermost(*forall.statement);
  read_openmp(forall, syntax);
  const auto item_at = [&](clang::SourceLocation location) {
    return tokens.find(location).value_or(forall.items.first);
  };

  const std::size_t inside = item_at(syntax.loop->getBeginLoc()) + 2;
  std::size_t closing = 0;
  if (const auto* ranged = dyn_cast<clang::CXXForRangeStmt>(syntax.loop)) {
    const std::size_t declaration = item_at(ranged->getLoopVarStmt()->getBeginLoc()),
                      colon = item_at(ranged->getColonLoc());
    closing = item_at(ranged->getRParenLoc());
    syntax.start = {inside, declaration};
    syntax.range_declaration = {declaration, colon};
    syntax.range = {colon + 1, closing};
  } else {
    const auto& counted = clang::cast<clang::ForStmt>(*syntax.loop);
    closing = item_at(counted.getRParenLoc());
    if (counted.getCond())
      syntax.condition = tokens.find(counted.getCond()->getSourceRange()).value_or(ItemRange{});
    syntax.start = {inside, syntax.condition.first};
    if (counted.getConditionVariable()) syntax.as_written = "its condition declares a variable";
  }
  syntax.body = {closing + 1, forall.items.end};
  for (const clang::Stmt* loop : {syntax.loop, &Pattern(*syntax.loop, *forall.function).as_written()})
    if (!syntax.as_written) syntax.as_written = why_no_lambda(*loop, forall.items, tokens);
  if (!Edits(tokens).can_copy(forall.items))
    syntax.as_written = "it contains a #define, an #undef or an #include";
  return syntax;
}

}  // namespace quartet::compiler
