#include "compiler/decision/loop.h"

namespace quartet::compiler {
namespace {

void choose_format(LoopDecision& decision) {
  const Directive& directive = decision.forall->directive;
  const LoopModel& model = decision.model;
  std::string wanted = directive.format ? directive.format->text : decision.forall->unit.options.format;
  if (decision.mesh && decision.mesh->mapping.enumerate.is_given()) wanted = "csr";
  if (wanted.empty() || wanted == "auto") return;
  if (model.as_written)
    decision.no_format = model.as_written;
  else if (keeps_copy(wanted) && model.has_general_product() && wanted != kFormatForAnyTerm)
    decision.no_format =
        "its terms fit no semiring, and only " + std::string(kFormatForAnyTerm) + " can run them";
  else if (keeps_copy(wanted) ? model.product.has_value() : model.is_sparse)
    decision.format = wanted;
  else
    decision.no_format = model.is_sparse ? model.no_product : "it reads no sparse matrix";
}

// The options fill in what the clauses leave open, and give way where they cannot serve.
void choose_mesh(LoopDecision& decision, Purpose purpose) {
  const Forall& forall = *decision.forall;
  const Directive& directive = forall.directive;
  purpose.wants_nest = true;
  const auto attempt = [&](const Mapping& mapping, Unserved& unserved) {
    // Values that no Data holds are no part of a plan, and may change at no cost.
    purpose.wants_value = !forall.model.product || forall.model.product->general;
    MeshStrategy strategy = choose_mesh_strategy(forall, forall.description(purpose), mapping);
    if (!strategy.runs_on_data() && std::exchange(purpose.wants_value, false))
      strategy = choose_mesh_strategy(forall, forall.description(purpose), mapping);
    unserved = strategy.unserved;
    if (unserved.why) return;
    decision.mesh = strategy;
    decision.model = forall.description(purpose);
  };

  Mapping mapping = forall.unit.options.mapping;
  if (directive.packs()) mapping.enumerate = {};
  if (mapping.is_given() && forall.model.is_sparse &&
      (!directive.packs() || forall.description(purpose).product)) {
    for (const auto clause : {&Mapping::distribute, &Mapping::onto, &Mapping::enumerate})
      if ((directive.mapping.*clause).is_given()) mapping.*clause = directive.mapping.*clause;
    attempt(mapping, decision.option);
  }
  if (!decision.mesh && directive.mapping.is_given()) attempt(directive.mapping, decision.clause);
}

}  // namespace

std::vector<Obstacle> LoopDecision::obstacles() const {
  std::vector<Obstacle> found = forall->summary.obstacles;
  std::erase_if(found, [&](const Obstacle& obstacle) {
    return obstacle.kind == Obstacle::Kind::serial || !forall->unit.options.as_written.empty() ||
           (obstacle.kind == Obstacle::Kind::unseen_call && forall->directive.is_independent);
  });
  return found;
}

LoopDecision try_device(const Forall& forall, device::Request request) {
  const Purpose purpose{.on_ranks = forall.unit.options.mpi, .for_device = true};
  LoopDecision decision{&forall.on_device(), forall.on_device().description(purpose)};
  std::variant<Offload, Refusal> planned = plan_offload(*decision.forall, decision.model, request);
  if (const auto* why = std::get_if<Refusal>(&planned))
    decision.no_device = *why;
  else
    decision.offload = std::get<Offload>(std::move(planned));
  choose_format(decision);
  return decision;
}

LoopDecision run_on_host(const Forall& forall, bool may_fuse, Refusal no_device) {
  const Purpose purpose{.may_fuse = may_fuse, .on_ranks = forall.unit.options.mpi};
  LoopDecision decision{.forall = &forall, .model = {}, .no_device = std::move(no_device)};
  choose_mesh(decision, purpose);
  if (!decision.mesh) decision.model = forall.description(purpose);
  choose_format(decision);
  return decision;
}

LoopDecision run_as_written(const Forall& forall, Refusal why, Refusal no_device) {
  LoopDecision decision{.forall = &forall, .model = {}, .no_device = std::move(no_device)};
  decision.model.as_written = std::move(why);
  if (forall.unit.options.as_written.empty()) choose_format(decision);
  return decision;
}

}  // namespace quartet::compiler
