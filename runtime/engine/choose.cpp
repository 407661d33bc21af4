#include "runtime/engine/choose.h"

#include <algorithm>

#include "runtime/mesh/mesh_run.h"
#include "runtime/threads/dense_product.h"
#include "runtime/threads/scatter.h"
#include "runtime/threads/speculation.h"

namespace quartet::detail {
namespace {

using Schedule = Strategy::Schedule;

bool is_permitted(Run& run, const Strategy& strategy) {
  return run.dependences.permits(strategy.reorderings, strategy.partition);
}

bool provide_buffers(Run& run, Partition partition) {
  return provide_scatter_buffers(run.loop, run.dependences.footprint(), partition, run.team, run.work);
}

// Whether its results can be computed in the parts that a mesh makes.
bool suits_mesh(const Loop& loop) {
  return loop.is_product() ||
         (loop.mesh != nullptr ? loop.product.kind == ProductKind::none : loop.takes_any_parts());
}

// Of a strategy that a plan may keep. It must be asked on each run, as the vectors may have moved, and other
// loops may have joined this one.
bool can_run(Run& run, const Strategy& strategy) {
  if (strategy.schedule == Schedule::mesh && !suits_mesh(run.loop)) return false;
  const bool runs_body_by_parts = strategy.copy != nullptr && !run.loop.is_scatter();
  return is_permitted(run, strategy) && (!runs_body_by_parts || provide_buffers(run, strategy.partition));
}

// The packed format that is asked for. Null, with the reason recorded, if it cannot serve the loop.
const formats::Format* pinned_format(Run& run) {
  const formats::Format* const format = run.hints.packed_format();
  const ProductForm& product = run.loop.product;
  if (format == nullptr || (run.loop.is_product() ? format->supports(product.semiring, product.scalar)
                                                  : run.loop.can_be_packed() && format->runs_any_term()))
    return format;
  if (run.loop.site->shape == Shape::sparse)
    run.record.explain(format->name, " cannot serve this loop, which is left on auto");
  return nullptr;
}

std::optional<Strategy> on_mesh(Run& run, const formats::Format* pinned) {
  const Loop& loop = run.loop;
  if (loop.mesh == nullptr && !run.plan) return std::nullopt;
  Plan* const plan = run.site_plan != nullptr ? run.plan.get() : nullptr;
  const std::optional<MeshChoice> choice = choose_mesh(run.job, run.hints, plan);
  if (!choice) return std::nullopt;
  const auto decline = [&](const char* reason) {
    run.record.explain("left on auto, because ", reason);
    return std::nullopt;
  };
  Strategy strategy = {.schedule = Schedule::mesh,
                       .partition = run.job.partition,
                       .reorderings = reorderings_on_mesh(loop, run.is_parallel())};
  if (!suits_mesh(loop) || !can_inspect(loop) || !is_permitted(run, strategy)) {
    return decline(loop.is_product() ? "a row may write what another reads"
                                     : "the order of its rows or entries may matter");
  }
  const std::shared_ptr<const Layout> layout = find_layout(run.job, plan, choice->distribution, pinned);
  if (layout->obstacle != nullptr) return decline(layout->obstacle);
  if (layout->product) strategy.copy = &*layout->product;
  if (!can_run(run, strategy)) return decline("private buffers would cost more than threads gain");
  explain_mesh(run.record, loop, *choice);
  if (plan == nullptr) run.record.explain("dealt out for each run, as no plan keeps the descriptors");
  strategy.layout = layout.get();
  run.unkept = layout;
  return strategy;
}

std::optional<Strategy> from_copy(Run& run, const formats::Format* pinned) {
  if (!run.loop.can_be_packed() || run.hints.wants_no_copy()) return std::nullopt;
  // A clause is obeyed even where no plan keeps the copy.
  const bool packs_each_run =
      run.site_plan == nullptr && pinned != nullptr && run.loop.site->format != nullptr;
  if (!packs_each_run && (!run.plan || !run.plan->may_pack(run.job, pinned))) return std::nullopt;
  // A copy that could not be used is not worth packing.
  Strategy strategy = {Schedule::parts, run.job.partition, {.reads_ahead = true}};
  if (!is_permitted(run, strategy)) return std::nullopt;

  if (packs_each_run) {
    const std::shared_ptr<const PackedProduct> copy = pack_for_one_run(run.job, *pinned);
    strategy.copy = copy.get();
    run.unkept = copy;
  } else {
    strategy.copy = run.plan->product(run.job, pinned);
  }
  if (strategy.copy == nullptr) return std::nullopt;
  // The parts of a scatter's copy are of its targets, which no two share.
  if (!run.loop.is_scatter()) {
    strategy.partition = strategy.copy->partition();
    strategy.reorderings.parallel = part_count(strategy.partition) > 1;
  }
  if (!can_run(run, strategy)) return std::nullopt;
  if (pinned != nullptr) run.record.explain(pinned->name, " was asked for");
  return strategy;
}

std::optional<Strategy> by_levels(Run& run) {
  if (run.site_plan == nullptr || !run.loop.takes_any_parts()) return std::nullopt;
  const Hazards hazards = run.dependences.close_hazards({.parallel = true}, run.job.partition);
  if (hazards.empty() || std::ranges::any_of(hazards, &Hazard::strict)) return std::nullopt;
  // Rows such as those of one colour of a grid need no levels.
  if (run.is_parallel() && run.dependences.permits({.parallel = true}, run.job.partition))
    return std::nullopt;
  const Sweep* const sweep =
      run.plan->sweep(run.job, hazards, run.dependences.footprint(), run.hints.packed_format() != nullptr);
  if (sweep == nullptr) return std::nullopt;
  run.record.explain("dependence levels pay, on ",
                     sweep->copy() != nullptr ? "a copy in their order" : "the arrays in place");
  return Strategy{.schedule = Schedule::levels, .sweep = sweep};
}

// Those that store the matrix anew.
std::optional<Strategy> choose_stored(Run& run) {
  const formats::Format* const pinned = pinned_format(run);
  if (run.loop.is_ordered) return by_levels(run);
  const std::optional<Strategy> dealt = on_mesh(run, pinned);
  return dealt ? dealt : from_copy(run, pinned);
}

// Whether later runs would choose the same. Levels depend on how the vectors alias, so a plan keeps several.
bool is_settled(const Run& run, const Strategy& strategy) {
  return run.site_plan != nullptr && strategy.sweep == nullptr &&
         (strategy.layout != nullptr || (!run.hints.wants_mesh && !has_few_long_rows(run.job)));
}

// Otherwise the loop runs as written.
bool require_permission(Run& run, Strategy& strategy) {
  if (is_permitted(run, strategy)) return true;
  explain_conflict(run.loop, run.dependences.culprit(), run.record);
  strategy.schedule = Schedule::as_written;
  return false;
}

Strategy in_order(Run& run) {
  Strategy strategy = {Schedule::in_order, run.job.partition};
  require_permission(run, strategy);
  return strategy;
}

}  // namespace

Strategy choose(Run& run) {
  if (LoopTeam::is_working()) return in_order(run);
  if (!run.plan && run.hints.format == nullptr && !run.hints.wants_mesh) return choose_in_place(run);

  if (run.site_plan != nullptr && run.site_plan->strategy) {
    const auto& [kept, reason] = *run.site_plan->strategy;
    if (!can_run(run, kept)) return choose_in_place(run);
    run.record.explain(reason);
    return kept;
  }
  std::string earlier = std::exchange(run.record.reason, {});
  const std::optional<Strategy> stored = choose_stored(run);
  const std::string reason = std::exchange(run.record.reason, std::move(earlier));
  run.record.explain(reason);
  if (!stored) return choose_in_place(run);
  if (is_settled(run, *stored)) {
    Strategy& kept = run.site_plan->strategy.emplace(*stored, reason).strategy;
    if (kept.partition.data() == run.job.partition.data()) kept.partition = run.site_plan->partition;
  }
  return *stored;
}

Strategy choose_in_place(Run& run) {
  const Loop& loop = run.loop;
  const bool multiplies_dense =
      has_dense_kernel(loop, run.work) &&
      run.dependences.permits({.parallel = run.is_parallel(), .reads_ahead = true}, run.job.partition);
  if (multiplies_dense) {
    run.record.explain("a kernel multiplies by the dense block");
    return {.schedule = Schedule::parts, .partition = run.job.partition, .has_dense_kernel = true};
  }
  const formats::csr::Kernel kernel = choose_in_place_kernel(loop, run.work);
  if (!run.is_parallel() && !kernel) return in_order(run);
  Strategy strategy = {
      .schedule = Schedule::parts,
      .partition = run.job.partition,
      .reorderings = {.parallel = run.is_parallel(), .reads_ahead = static_cast<bool>(kernel)},
      .kernel = kernel};
  // A sweep would lose the bet.
  if (run.site_plan == nullptr && !loop.is_ordered &&
      can_speculate(loop, strategy.reorderings.reads_ahead, run.arena())) {
    strategy.schedule = Schedule::speculative;
    return strategy;
  }
  if (!require_permission(run, strategy) || provide_buffers(run, strategy.partition)) return strategy;
  run.record.explain("private buffers would cost more than threads gain");
  // Its own OpenMP directive needs none. It would merge a reduction in any order, though.
  return loop.is_declared_parallel && loop.partial_count == 0 ? Strategy() : in_order(run);
}

void explain_conflict(const Loop& loop, const Hazard& hazard, RunRecord& record) {
  const char *const write = loop.accesses[hazard.write].name, *const other = loop.accesses[hazard.other].name;
  record.as_written = true;
  if (!loop.is_ordered) record.reason.clear();
  if (hazard.write == hazard.other) {
    record.explain("different rows may write the same element of '", write, "'");
  } else {
    record.explain("'", write, "' may be written where '", other, "' is used");
  }
}

}  // namespace quartet::detail
