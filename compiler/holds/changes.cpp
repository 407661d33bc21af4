#include "compiler/holds/changes.h"

#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/StmtOpenMP.h"
#include "compiler/holds/lifetimes.h"
#include "compiler/holds/written_extents.h"
#include "compiler/source/syntax.h"

namespace quartet::compiler {
namespace {

using clang::dyn_cast;
using clang::FunctionDecl;
using clang::isa;
using clang::Stmt;

bool declares_hold(const Stmt& statement) {
  const auto* declarations = dyn_cast<clang::DeclStmt>(&statement);
  return declarations && llvm::any_of(declarations->decls(), [](const clang::Decl* declaration) {
           const auto* variable = dyn_cast<clang::VarDecl>(declaration);
           const clang::CXXRecordDecl* record =
               variable ? variable->getType()->getAsCXXRecordDecl() : nullptr;
           return record && record->getQualifiedNameAsString() == "quartet::Hold";
         });
}

class ChangeInserter {
 public:
  ChangeInserter(const CallGraph& calls, const Tokens& tokens, Insertions& insertions)
      : calls_(calls), tokens_(tokens), insertions_(insertions) {}

  // A function that a hold calls, and that runs a forall, may write between two runs: so it is held code too.
  void run(const std::vector<const FunctionDecl*>& functions) {
    for (const FunctionDecl* function : functions) find_held_functions(*function->getBody(), false);
    // Who calls a lambda or a virtual function cannot be told.
    for (const FunctionDecl* function : functions) {
      const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
      if (method && (method->isVirtual() || method->getParent()->isLambda()) &&
          calls_.runs_forall(*function) && held_.insert(function).second)
        find_held_functions(*function->getBody(), true);
    }
    for (const FunctionDecl* function : functions) {
      function_ = function;
      if (calls_.runs_forall(*function)) insert_lifetimes(*function, calls_, tokens_, insertions_);
      visit(*function->getBody(), held_.contains(function));
    }
    consult_unheld_instantiations(functions);
  }

 private:
  // They share the text of a held one, so they must agree with what it needs, but need nothing themselves.
  void consult_unheld_instantiations(const std::vector<const FunctionDecl*>& functions) {
    std::set<clang::SourceLocation> held_text;
    for (const FunctionDecl* function : held_) held_text.insert(function->getBody()->getBeginLoc());
    Insertions opinions = insertions_.blank();
    ChangeInserter consulted(calls_, tokens_, opinions);
    consulted.held_ = held_;
    for (const FunctionDecl* function : functions)
      if (held_text.contains(function->getBody()->getBeginLoc())) consulted.held_.insert(function);
    for (const FunctionDecl* function : consulted.held_) {
      consulted.function_ = function;
      if (!held_.contains(function)) consulted.visit(*function->getBody(), true);
    }
    insertions_.add_where_wanted(opinions);
  }

  void find_held_functions(const Stmt& statement, bool is_held) {
    is_held = is_held || calls_.hold_at(statement);
    if (!is_held) {
      for (const Stmt* child : substatements(statement)) {
        find_held_functions(*child, is_held);
        is_held = is_held || declares_hold(*child);
      }
      return;
    }
    for (const FunctionDecl* runner : calls_.runners_called_by(statement))
      if (held_.insert(runner).second) find_held_functions(*runner->getBody(), true);
  }

  Summary summary_of(const Stmt& statement) const {
    return summarize(statement, *function_,
                     {.is_skipped = [this](const FunctionDecl& callee) { return held_.contains(&callee); }});
  }

  bool has_directive(ItemRange items) const {
    for (std::size_t item = items.first; item < items.end; ++item)
      if (tokens_.is_pragma(item) && tokens_.spelling(item).starts_with("sparse")) return true;
    return false;
  }

  void visit(const Stmt& statement, bool is_held) {
    if (calls_.forall_at(statement)) return;
    is_held = is_held || calls_.hold_at(statement);
    const std::optional<ItemRange> items =
        is_held ? tokens_.find_statement(full_range(statement)) : std::nullopt;
    const std::vector<const Stmt*> inner = substatements(statement);
    if (items && (inner.empty() || is_guarded_whole(statement, *items)) &&
        guard(statement, *items, !inner.empty()))
      return;
    if (items) guard_header(statement, inner, *items);
    if (is_held) insert_lifetime_of_element(*function_, statement, tokens_, insertions_);
    for (const Stmt* child : inner) {
      if (is_held && isa<clang::DeclStmt>(child) && can_take_guards(statement))
        insert_lifetime(*function_, *child, tokens_, insertions_);
      visit(*child, is_held);
      is_held = is_held || declares_hold(*child);
    }
  }

  // Whether one guard around the statement could do. Nothing may come between an OpenMP directive and its
  // loop.
  bool is_guarded_whole(const Stmt& statement, ItemRange items) const {
    if (isa<clang::CompoundStmt, clang::SwitchCase, clang::LabelStmt, clang::CXXCatchStmt>(statement))
      return false;
    const bool is_other_openmp = isa<clang::OMPExecutableDirective>(statement) &&
                                 !isa<clang::OMPLoopDirective>(statement) &&
                                 !isa<clang::OMPAtomicDirective>(statement);
    return !is_other_openmp && !has_directive(items) && !calls_.runs_forall(statement);
  }

  // False if the statement's parts had better be guarded one by one.
  bool guard(const Stmt& statement, ItemRange items, bool has_parts) {
    const Summary summary = summary_of(statement);
    const WrittenExtents written = find_written_extents(summary);
    const bool may_run_forall = std::ranges::any_of(summary.obstacles, [](const Obstacle& obstacle) {
      return obstacle.kind == Obstacle::Kind::unseen_call && !obstacle.touches_only_arguments;
    });
    const bool is_openmp = isa<clang::OMPExecutableDirective>(statement);
    if (has_parts && !is_openmp && (may_run_forall || written.is_anywhere())) return false;

    const std::vector<std::string> extents = may_run_forall && makes_temporary_matrix(statement, *function_)
                                                 ? std::vector<std::string>{kAnywhere}
                                                 : written.extents;
    if (!extents.empty())
      insertions_.add(*function_, {isa<clang::DeclStmt>(statement) ? Insertion::Kind::beside_declaration
                                                                   : Insertion::Kind::around_statement,
                                   items, extents});
    return true;
  }

  // A condition or a loop's clauses may write too.
  void guard_header(const Stmt& statement, const std::vector<const Stmt*>& inner, ItemRange whole) {
    if (const auto* ranged = dyn_cast<clang::CXXForRangeStmt>(&statement);
        ranged && makes_temporary_matrix(*ranged->getRangeStmt(), *function_))
      insertions_.add(*function_, {Insertion::Kind::around_statement, whole, {kAnywhere}});
    if (!isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::IfStmt, clang::SwitchStmt>(statement))
      return;
    for (const Stmt* part : children_of(statement)) {
      if (llvm::is_contained(inner, part)) continue;
      const WrittenExtents written = find_written_extents(summary_of(*part));
      const std::optional<ItemRange> items = tokens_.find(part->getSourceRange());
      const auto* choice = dyn_cast<clang::IfStmt>(&statement);
      if (written.extents.empty() || !items ||
          (choice && choice->hasVarStorage() && part == choice->getCond()))
        continue;
      if (isa<clang::Expr>(part))
        insertions_.add(*function_, {Insertion::Kind::around_expression, *items, written.extents});
      else
        insertions_.add(*function_, {Insertion::Kind::around_statement, whole, written.extents});
    }
  }

  const CallGraph& calls_;
  const Tokens& tokens_;
  Insertions& insertions_;
  std::set<const FunctionDecl*> held_;
  const FunctionDecl* function_ = nullptr;
};

}  // namespace

void insert_changes(const std::vector<const FunctionDecl*>& functions, const CallGraph& calls,
                    const Tokens& tokens, Insertions& insertions) {
  ChangeInserter(calls, tokens, insertions).run(functions);
}

}  // namespace quartet::compiler
