#include "compiler/fusion/step.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/Expr.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Basic/SourceManager.h"
#include "compiler/source/syntax.h"
#include "compiler/summary/access_path.h"

namespace quartet::compiler {
namespace {

using clang::FunctionDecl;
using clang::Stmt;

// What a statement does first, if all that comes after may as well come after the group.
const Stmt* opening_of(const Stmt& statement) {
  if (const auto* exit = clang::dyn_cast<clang::ReturnStmt>(&statement)) return exit->getRetValue();
  const auto* choice = clang::dyn_cast<clang::IfStmt>(&statement);
  return choice && !choice->getInit() && !choice->hasVarStorage() ? choice->getCond() : nullptr;
}

// In a lambda, GCC takes no captured variable as an OpenMP loop's counter.
bool borrows_counter(const Stmt& node) {
  const auto* directive = clang::dyn_cast<clang::OMPLoopDirective>(&node);
  const auto* loop = directive ? clang::dyn_cast<clang::ForStmt>(&innermost(node)) : nullptr;
  return loop &&
         (directive->getLoopsNumber() > 1 || !clang::isa_and_nonnull<clang::DeclStmt>(loop->getInit()));
}

// Or of a manipulator, such as std::endl.
bool is_of_stream(const Access& access) {
  const Type* type = access.address->type->element;
  return access.is_guess && type && (type->is_stream || (type->bytes == 0 && access.address->variable));
}

class StepReader {
 public:
  StepReader(const Stmt& statement, const FunctionDecl& function, const FusionScope& scope)
      : function_(function), scope_(scope) {
    step_.statement = &statement;
    step_.location = statement.getBeginLoc();
  }

  Step run() {
    const Stmt& statement = *step_.statement;
    const Stmt* opening = opening_of(statement);
    if (calls_.hold_at(statement))
      step_.is_fixed = "it opens a hold";
    else if (const Placed* forall = calls_.forall_at(statement))
      read_own_forall(*forall);
    else if (opening && calls_.runs_forall(*opening))
      read_other(*opening);
    else if (clang::isa<clang::Expr, clang::DeclStmt>(statement) || !calls_.runs_forall(statement))
      read_other(statement);
    else
      step_.is_fixed = "it has foralls of its own";
    if (!step_.is_fixed && !step_.forall && opening && calls_.runs_forall(*opening))
      step_.is_fixed = "it may jump";
    if (!step_.is_fixed && step_.forall) read_model(scope_.foralls.at(step_.forall));
    if (!step_.is_fixed && step_.forall) find_loop();
    if (!step_.is_fixed && step_.forall && !step_.cannot_wait) step_.cannot_wait = obstacle_to_waiting();
    return std::move(step_);
  }

 private:
  void read_own_forall(const Placed& forall) {
    step_.forall = &forall;
    step_.location = forall.directive->location;
    step_.summary = scope_.foralls.at(&forall).summary;
  }

  void read_other(const Stmt& code) {
    step_.summary = summarize(code, function_);
    std::set<const Placed*> reached;
    int foralls = 0;
    for (int id = 0; id < std::ssize(step_.summary.loops); ++id)
      foralls += calls_.forall_around(step_.summary, id) == &step_.summary.loops[id];
    if (foralls > 0) {
      const auto note = [&](const Stmt& node) {
        if (const Placed* forall = calls_.forall_at(node)) reached.insert(forall);
        if (calls_.hold_at(node)) step_.is_fixed = "it opens a hold";
      };
      for_each_node(code, note);
      for (const FunctionDecl* runner : calls_.runners_under(code)) for_each_node(*runner->getBody(), note);
      const Replaceable replaceable = calls_.replaceable_runners(code);
      step_.to_inline = replaceable.to_inline;
      if (replaceable.other)
        step_.cannot_follow =
            "the linker may replace '" + replaceable.other->getNameAsString() + "' with an untranslated copy";
    }
    if (foralls > 1 || (foralls == 1 && reached.size() != 1))
      step_.is_fixed = "it does not run just one forall, by direct calls";
    if (foralls == 1 && reached.size() == 1) step_.forall = *reached.begin();
    for (const Obstacle& obstacle : step_.summary.obstacles)
      if (!step_.forall || obstacle.where.getBegin() != step_.forall->statement->getBeginLoc())
        read_obstacle(obstacle);
    step_.summary.accesses = accesses_and_loans(step_.summary);
    std::erase_if(step_.summary.accesses, is_of_stream);
  }

  // A loop may be postponed past output or a timer, but those keep their own order.
  void read_obstacle(const Obstacle& obstacle) {
    const auto leads_further = [&](const Access& access) {
      const Type* type = access.address->type->element;
      if (is_of_stream(access)) return unit_.has_own_stream_buffer();
      return access.is_guess && !(type && (type->is_number() || type->is_all_numbers));
    };
    if (obstacle.kind == Obstacle::Kind::unseen_call && obstacle.touches_only_arguments &&
        std::ranges::none_of(accesses_and_loans(step_.summary), leads_further))
      step_.cannot_wait = "it has output or a timer";
    else
      step_.is_fixed = obstacle.kind == Obstacle::Kind::jump ? "it may jump" : obstacle.reason;
  }

  void find_loop() {
    const std::vector<Loop>& loops = step_.summary.loops;
    const auto loop = std::ranges::find(loops, innermost(*step_.forall->statement).getBeginLoc(),
                                        [](const Loop& each) { return each.range.getBegin(); });
    step_.loop = static_cast<int>(loop - loops.begin());
    if (loop == loops.end() || loop->depth > 1)
      step_.is_fixed = "it does not run its forall just once";
    else if (!loop->context.guard.empty())
      step_.cannot_follow = "it may not reach its forall";
  }

  void read_model(const Forall& forall) {
    if (scope_.on_device.contains(&forall.placed)) {
      step_.is_fixed = "it may run on the device";
      return;
    }
    const OpenMpClauses& openmp = forall.syntax.openmp;
    const LoopDescription& model = forall.description({.may_fuse = true});
    if (model.as_written)
      step_.is_fixed = "it runs as written";
    else if (step_.forall->directive->mapping.is_given() ||
             (model.is_sparse && unit_.options.mapping.is_given()))
      step_.is_fixed = "it runs on a mesh";
    else if (openmp.is_shared_with_team || !openmp.threads.empty() || !openmp.condition.empty())
      step_.is_fixed = "OpenMP chooses its threads";
    else if (!model.may_fuse)
      step_.is_fixed = model.no_fusion;
    if (step_.is_fixed) return;

    if (!model.inspector.touches.empty()) step_.cannot_follow = "only a dense loop can join another's pass";
    for (const Private& each : model.privates)
      if (!each.needs_copy) step_.privates.insert(each.variable->declaration);
    for (const Advancing& each : model.advancing)
      for (const Carried& cell : forall.summary.loops[model.row_loop].carried)
        if (each.is_counter && cell.cell->variable == each.variable && cell.is_set_by_start)
          step_.counter = each.variable->declaration;
  }

  // It waits inside a lambda.
  std::string obstacle_to_waiting() const {
    if (!calls_.forall_at(*step_.statement) && !clang::isa<clang::Expr>(step_.statement))
      return "only a forall or an expression can wait for the next loop";
    for (const Variable& variable : step_.summary.terms->variables())
      if (!variable.is_local && variable.is_shadowable && (variable.is_binding || variable.name.empty()))
        return "it uses a variable that a lambda cannot capture";
    std::string obstacle;
    for_each_node(*step_.statement, [&](const Stmt& node) {
      if (clang::isa<clang::PredefinedExpr, clang::SourceLocExpr>(node) &&
          !unit_.tokens.sources().isInSystemMacro(node.getBeginLoc()))
        obstacle = "it asks for its function's name";
      if (borrows_counter(node)) obstacle = "an OpenMP loop in it does not declare its counter";
      // GCC would want a captured `this` listed.
      const auto* directive = clang::dyn_cast<clang::OMPExecutableDirective>(&node);
      if (directive && directive->hasClausesOfKind<clang::OMPDefaultClause>())
        obstacle = "it has a default clause";
    });
    return obstacle;
  }

  const FunctionDecl& function_;
  const FusionScope& scope_;
  const Unit& unit_ = scope_.unit;
  const CallGraph& calls_ = unit_.calls;
  Step step_;
};

}  // namespace

Step read_step(const Stmt& statement, const FunctionDecl& function, const FusionScope& scope) {
  return StepReader(statement, function, scope).run();
}

}  // namespace quartet::compiler
