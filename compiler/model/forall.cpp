#include "compiler/model/forall.h"

#include "compiler/model/steps.h"

namespace quartet::compiler {
namespace {

LoopModel build_model(const Forall& forall) {
  LoopDescription model;
  model.speculation = Speculation(forall.summary);
  model.as_written = forall.syntax.as_written;
  for (const Obstacle& obstacle : forall.summary.obstacles)
    if (obstacle.kind == Obstacle::Kind::serial) model.as_written = {obstacle.reason, obstacle.where};
  if (!forall.unit.options.as_written.empty()) model.as_written = forall.unit.options.as_written;
  model.has_opaque_calls = !forall.summary.obstacles.empty();

  const Analysis analysis{forall, model};
  for (const auto check : {count_rows, classify_variables, classify_writes, check_openmp})
    if (!model.as_written) model.as_written = check(analysis);
  if (!model.as_written)
    model.matrix = MatrixLoads(forall.summary, !model.scatters.empty() || model.is_ordered);
  // A product needs to know which results outlive their row, and which reads are its matrix.
  for (const auto find : {find_hot_scalars, measure_stack, find_product, find_csr, find_dense_product})
    if (!model.as_written) find(analysis);
  invariant(!model.product || !model.dense_product, "a loop has one product at most");
  return std::move(static_cast<LoopModel&>(model));
}

// A mesh and a device each need the entry loop's own text, and give it one result. Colours take rows
// out of a copy's order.
void drop_unfit_product(const Summary& summary, const Purpose& purpose, LoopModel& model) {
  if (!model.has_gather()) return;
  const bool needs_plain = purpose.wants_nest || purpose.for_device;
  if (needs_plain && summary.loops[model.product->loop].is_in_helper)
    model.drop_product("its entry loop is in another function");
  else if (needs_plain && model.product->pick())
    model.drop_product("its entry loop has two results");
  else if (needs_plain && model.product->general)
    model.drop_product("only the host's threads run its own terms from a copy");
  else if (purpose.on_ranks && model.product->general && model.product->general->skips_reads)
    model.drop_product("ranks would exchange elements that it does not read");
  else if (purpose.for_device && !model.scatters.empty())
    model.drop_product("it also scatters");
  if (!model.product) model.speculation = Speculation(summary);
}

LoopDescription build_description(const Forall& forall, const Purpose& purpose) {
  LoopDescription model{forall.model};
  if ((purpose.on_ranks || purpose.for_device) &&
      has(model.reductions, Combine::compensation, &Reduction::combine))
    model.as_written = "only the host's threads keep a sum compensated";
  if (model.as_written) return model;
  const Analysis analysis{forall, model, purpose};
  drop_unfit_product(forall.summary, purpose, model);
  if (purpose.wants_nest) find_nest(analysis);
  if (!purpose.wants_nest && !purpose.for_device && !purpose.on_ranks) find_row_pick(analysis);
  model.as_written = trace_footprint(analysis);
  if (model.as_written) return model;
  find_key(analysis);
  find_plain_csr(analysis);
  find_lanes(analysis);
  find_feature_loops(analysis);
  if (purpose.on_ranks) find_rank_facts(analysis);

  invariant(!model.product || model.inspector.has_key, "a product's plan has a key");
  for (const Touch& touch : model.inspector.touches)
    invariant(touch.array < std::ssize(model.arrays), "what is touched is listed for the dependence test");
  for (const Scatter& scatter : model.scatters)
    invariant(scatter.array < std::ssize(model.arrays),
              "a scatter's target is listed for the dependence test");
  return model;
}

}  // namespace

Forall::Forall(const Placed& placed, const Unit& unit, bool places_captures)
    : placed(placed),
      unit(unit),
      syntax(read_forall(placed, tokens)),
      summary(summarize(*syntax.loop, *placed.function,
                        {.privates = syntax.openmp.privates, .places_captures = places_captures})),
      model(build_model(*this)) {}

const LoopDescription& Forall::description(const Purpose& purpose) const {
  const WorkingOn here(tokens.sources(), directive.location);
  if (!descriptions_.contains(purpose)) descriptions_.emplace(purpose, build_description(*this, purpose));
  return descriptions_.at(purpose);
}

const Forall& Forall::on_device() const {
  if (summary.has_closure && !on_device_) on_device_ = std::make_unique<Forall>(placed, unit, true);
  return on_device_ ? *on_device_ : *this;
}

Foralls model_foralls(const Unit& unit) {
  Foralls foralls;
  for (const Placed& each : unit.placed) {
    const WorkingOn here(unit.tokens.sources(), each.directive->location);
    if (each.directive->kind == Directive::Kind::forall) foralls.try_emplace(&each, each, unit);
  }
  return foralls;
}

}  // namespace quartet::compiler
