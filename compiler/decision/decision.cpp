#include "compiler/decision/decision.h"

#include "clang/AST/Decl.h"
#include "clang/AST/ExprCXX.h"
#include "compiler/source/syntax.h"

namespace quartet::compiler {
namespace {

// As a jump does, which the summary shows. An assertion is not meant to fail.
bool ends_loop(const clang::Stmt& node) {
  const clang::FunctionDecl* callee = call_at(node).callee;
  return clang::isa<clang::CXXThrowExpr>(node) ||
         (callee && callee->isNoReturn() && !is_named(*callee, {"__assert_fail"}));
}

HoldDecision decide_hold(const Placed& hold) {
  if (!loop_body(*hold.statement) || any_node(*hold.statement, ends_loop)) return {&hold};
  const auto has_no_result = [](const clang::FunctionDecl& callee) {
    return callee.getReturnType()->isVoidType();
  };
  const Summary summary = summarize(*hold.statement, *hold.function, {.is_skipped = has_no_result});
  const Loop* loop = summary.own_loop();
  const Term count = loop && loop->leaves->is(0) ? trip_count(*loop, *summary.terms) : nullptr;
  return {&hold, count && count->level == 0 && Speculation(summary).is_safe(count, {}) ? count : nullptr,
          summary.terms};
}

// Instantiations that cannot share their text give up the device, and then all translation.
void reconcile(LoopDecisions& instances, const Foralls& foralls,
               const std::function<bool(const LoopDecisions&)>& can_share_text) {
  const Refusal why = "its instantiations need different code, and cannot be told apart";
  const auto has_error = [](const LoopDecision& each) {
    return !each.obstacles().empty() || each.clause.why;
  };
  if (instances.size() == 1 || llvm::any_of(instances, has_error) || can_share_text(instances)) return;
  for (LoopDecision& each : instances)
    if (each.offload) each = run_on_host(foralls.at(&each.forall->placed), false, why);
  if (can_share_text(instances)) return;
  for (LoopDecision& each : instances)
    each = run_as_written(*each.forall, why, each.no_device ? why : Refusal());
}

}  // namespace

bool Decision::has_kernels() const {
  for (const auto& [directive, instances] : foralls)
    for (const LoopDecision& each : instances)
      if (each.offload) return true;
  return false;
}

Decision decide(const Unit& unit, const Foralls& foralls,
                const std::function<bool(const LoopDecisions&)>& can_share_text) {
  Decision decision;
  const Options& options = unit.options;
  for (const Placed& each : unit.placed)
    if (each.directive->kind == Directive::Kind::hold)
      decision.holds[each.directive].push_back(decide_hold(each));
  if (!options.as_written.empty()) {
    for (const auto& [placed, forall] : foralls)
      decision.foralls[placed->directive].push_back(run_as_written(forall, options.as_written, {}));
    return decision;
  }

  // The device comes first, since a kernel runs one forall and so cannot fuse. Fusion comes before the host's
  // strategies, since a loop that may fuse lists more of its arrays.
  std::map<const Placed*, LoopDecision> tried;
  std::set<const Placed*> on_device;
  for (const auto& [placed, forall] : foralls) {
    const WorkingOn here(unit.tokens.sources(), forall.directive.location);
    if (const auto request = device_request(forall.directive, unit))
      tried[placed] = try_device(forall, *request);
    if (tried[placed].offload) on_device.insert(placed);
  }
  decision.fusion = find_groups(unit, foralls, on_device);
  for (const auto& [placed, forall] : foralls) {
    const WorkingOn here(unit.tokens.sources(), forall.directive.location);
    const bool may_fuse = decision.fusion.members.contains(placed->directive);
    decision.foralls[placed->directive].push_back(
        tried[placed].offload ? tried[placed] : run_on_host(forall, may_fuse, tried[placed].no_device));
  }
  for (auto& [directive, instances] : decision.foralls) reconcile(instances, foralls, can_share_text);

  if (options.mpi || unit.has_device()) decision.regions = find_regions(unit, foralls, unit.has_device());
  for (const auto* functions : {&decision.fusion.to_inline, &decision.regions.to_inline})
    for (const clang::FunctionDecl* function : *functions) {
      const std::optional<std::size_t> start = unit.tokens.find(function->getInnerLocStart());
      invariant(start.has_value(), "a function that can be inlined starts with a token");
      decision.inlined.emplace(*start, function->isInlineSpecified());
    }
  return decision;
}

}  // namespace quartet::compiler
