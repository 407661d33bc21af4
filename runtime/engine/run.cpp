#include "runtime/engine/run.h"

#include <algorithm>
#include <array>
#include <optional>

#include "runtime/mesh/mesh_run.h"
#include "runtime/overlap/referee.h"
#include "runtime/plans/plan_table.h"
#include "runtime/threads/block_run.h"
#include "runtime/threads/packed_run.h"
#include "runtime/threads/partition.h"
#include "runtime/threads/scatter.h"
#include "runtime/threads/speculation.h"
#include "runtime/threads/sweep_run.h"

namespace quartet::detail {
namespace {

// Enough for the tables of a run on a few threads, which then allocates nothing.
constexpr std::size_t kArenaBytes = 4096;

bool partials_take_any_order(const Loop& loop) {
  for (const Partial* partial = loop.partials; partial != nullptr; partial = partial->next) {
    if (partial->kind != Partial::Kind::any_order) return false;
  }
  return true;
}

class Run {
 public:
  Run(Loop& loop, const Crew& crew, RunRecord& record)
      : loop_(loop),
        record_(record),
        nested_(Crew::is_working()),
        work_(estimate_work(loop)),
        crew_(crew.at_most(nested_ ? 1 : useful_threads(work_, crew.team().threads()))),
        cuts_(all_in_first_part()),
        job_{loop, cuts_, crew_.team(), work_, record},
        // Inside another loop's body, plans and scratch memory may be in use.
        hints_(nested_ ? Hints() : find_hints(job_)),
        plan_(nested_ ? nullptr : borrow_plan(job_, hints_)),
        memory_(begin_plan()),
        referee_(loop, work_, memory_ != nullptr ? &memory_->overlap : nullptr, &arena_) {}

  bool execute() {
    if (nested_) return run_in_order();
    return run_distributed() || run_packed() || run_by_levels() || run_block() || run_in_place();
  }

 private:
  const Team& team() const { return crew_.team(); }
  bool parallel() const { return part_count(cuts_) > 1; }

  std::pmr::vector<long> all_in_first_part() {
    std::pmr::vector<long> cuts(team().threads() + 1, loop_.rows.count(), &arena_);
    cuts.front() = 0;
    return cuts;
  }

  // Also cuts the rows. That reads their bounds here and there, so a plan remembers the result.
  Plan::SiteMemory* begin_plan() {
    if (plan_) plan_->begin_run(job_, hints_);
    const bool is_cut = plan_ && plan_->is_inspected() && !plan_->memory_of(*loop_.site).cuts.empty();
    if (!is_cut && parallel()) std::ranges::copy(cut_rows(loop_, team().threads(), &arena_), cuts_.begin());
    Plan::SiteMemory* const memory = plan_ ? plan_->memory_for(job_) : nullptr;
    if (is_cut) {
      std::ranges::copy(memory->cuts, cuts_.begin());
    } else if (memory != nullptr) {
      memory->cuts.assign(cuts_.begin(), cuts_.end());
    }
    return memory;
  }

  Plan* inspected_plan() const { return memory_ != nullptr ? plan_.get() : nullptr; }

  bool is_product() const {
    const ProductForm::Kind kind = loop_.product.kind;
    return loop_.walk.object != nullptr && !loop_.ordered &&
           (kind == ProductForm::Kind::transposed ||
            (kind == ProductForm::Kind::gather && loop_.consecutive.kernel != nullptr));
  }

  // Null, with the reason recorded, if that format cannot serve the loop.
  const formats::Format* serving_format(std::string_view name) {
    const formats::Format* const format = find_format(name);
    if (format != nullptr && is_product() && format->supports(loop_.product.semiring, loop_.product.scalar)) {
      return format;
    }
    if (loop_.site->shape == Shape::sparse)
      record_.explain(name, " cannot serve this loop, which is left on auto");
    return nullptr;
  }

  bool run_distributed() {
    if ((loop_.mesh == nullptr && !plan_) || loop_.ordered) return false;
    const bool is_gather = is_product() && loop_.product.kind == ProductForm::Kind::gather;
    const std::optional<MeshChoice> choice = choose_mesh(job_, hints_, inspected_plan(), is_gather);
    if (!choice) return false;
    if (is_gather && !admits({.parallel = parallel(), .reads_ahead = true}, cuts_)) {
      record_.explain("left on auto, because a row may write what another reads");
      return false;
    }
    const char* const asked = hints_.format;
    const bool packs = is_gather && asked != nullptr && std::string_view(asked) != "csr";
    return run_on_mesh({job_, crew_, inspected_plan(), referee_, packs ? serving_format(asked) : nullptr,
                        is_gather ? checker() : nullptr},
                       *choice);
  }

  bool run_packed() {
    const char* const asked = hints_.format;
    if (asked != nullptr && std::string_view(asked) == "csr") return false;
    const formats::Format* const pinned = asked != nullptr ? serving_format(asked) : nullptr;
    if (!is_product()) return false;
    // A clause is obeyed even where no plan keeps the copy.
    const bool packs_each_run = memory_ == nullptr && pinned != nullptr && loop_.site->format != nullptr;
    if (!packs_each_run && (!plan_ || !plan_->may_pack(job_, pinned))) return false;
    // A copy that could not be used is not worth packing.
    if (!admits({.parallel = false, .reads_ahead = true}, cuts_)) return false;

    std::unique_ptr<PackedProduct> unkept;
    if (packs_each_run) unkept = pack_for_one_run(job_, *pinned);
    const PackedProduct* const product = packs_each_run ? unkept.get() : plan_->product(job_, pinned);
    if (product == nullptr || !run_from(*product)) return false;
    if (pinned != nullptr) record_.explain(pinned->name, " was asked for");
    record_.format = product->format_name();
    record_.threads = std::min(team().threads(), part_count(product->cuts()));
    return true;
  }

  bool run_from(const PackedProduct& product) {
    const Cuts cuts = product.cuts();
    const Crew crew = crew_.at_most(part_count(cuts));
    if (loop_.product.kind == ProductForm::Kind::transposed) {
      if (run_transposed(crew, product, checker())) return true;
      record_.explain("a NaN or a zero makes the order of terms matter");
      return false;
    }
    if (part_count(cuts) > 1 && !admits({.parallel = true, .reads_ahead = true}, cuts)) return false;
    if (!provide_scatter_buffers(loop_, referee_.footprint(), cuts, team(), work_)) return false;
    run_gather(crew, product, checker());
    return true;
  }

  bool run_by_levels() {
    if (!loop_.ordered || memory_ == nullptr || !partials_take_any_order(loop_)) return false;
    Hazards hazards = find_hazards(loop_, {.parallel = true}, &arena_);
    referee_.drop_disjoint(hazards, cuts_, team());
    if (hazards.empty() || std::ranges::any_of(hazards, &Hazard::strict)) return false;
    // Rows such as those of one colour of a grid need no levels.
    if (parallel() && admits({.parallel = true}, cuts_)) return false;

    const char* const asked = hints_.format;
    const bool hurried = asked != nullptr && find_format(asked) != nullptr;
    const Sweep* const sweep = plan_->sweep(job_, hazards, referee_.footprint(), hurried);
    if (sweep == nullptr) return false;
    run_sweep(crew_, *sweep, sweep->copy() != nullptr ? checker() : nullptr);
    record_.format = "levels";
    record_.threads = sweep->threads();
    record_.explain(sweep->copy() != nullptr ? "dependence levels pay, on a copy in their order"
                                             : "dependence levels pay, on the arrays in place");
    return true;
  }

  bool run_block() {
    if (!has_block_kernel(loop_, work_) || !admits({.parallel = parallel(), .reads_ahead = true}, cuts_))
      return false;
    run_block_product(crew_, cuts_);
    record_.explain("a kernel multiplies by the dense block");
    record_.threads = team().threads();
    return true;
  }

  bool run_in_place() {
    const formats::csr::Kernel kernel = choose_in_place_kernel(loop_, work_);
    if (!parallel() && !kernel) return run_in_order();

    const InPlaceStrips strips(loop_, work_, kernel, kernel ? checker() : nullptr);
    if (memory_ == nullptr) {
      const Hazards hazards =
          find_hazards(loop_, {.parallel = true, .reads_ahead = strips.has_kernel()}, &arena_);
      if (!hazards.empty() && can_speculate(loop_, hazards)) return run_speculatively(hazards, strips);
    }
    if (!admits({.parallel = parallel(), .reads_ahead = strips.has_kernel()}, cuts_))
      return refuse(referee_.culprit());
    if (!provide_scatter_buffers(loop_, referee_.footprint(), cuts_, team(), work_)) {
      record_.explain("private buffers would cost more than threads gain");
      return run_in_order();
    }
    strips.run_all(crew_, cuts_);
    record_.threads = team().threads();
    return true;
  }

  bool run_speculatively(const Hazards& hazards, const InPlaceStrips& strips) {
    Hazard culprit = {};
    const Speculation outcome = speculate(crew_, cuts_, hazards, strips, culprit);
    if (outcome == Speculation::held) {
      record_.threads = team().threads();
    } else {
      refuse(culprit);
    }
    return outcome != Speculation::undone;
  }

  bool run_in_order() {
    if (!admits({}, cuts_)) return refuse(referee_.culprit());
    crew_.reset_partials(0, 1);
    crew_.at_most(1).run([&](const Crew::Worker& worker) { worker.run_rows(0, {0, loop_.rows.count()}); });
    return true;
  }

  bool admits(Liberties liberties, Cuts cuts) {
    return referee_.passes(find_hazards(loop_, liberties, &arena_), cuts, team());
  }

  bool refuse(const Hazard& hazard) {
    const Access& write = loop_.accesses[hazard.write];
    const Access& other = loop_.accesses[hazard.other];
    record_.as_written = true;
    if (!loop_.ordered) record_.reason.clear();
    if (hazard.write == hazard.other) {
      record_.explain("different rows may write the same element of '", write.name, "'");
    } else {
      record_.explain("'", write.name, "' may be written where '", other.name, "' is used");
    }
    return false;
  }

  const Checker* checker() {
    if (!settings().check || loop_.has_opaque_calls || !walk_is_safe(loop_)) return nullptr;
    if (!checker_) checker_.emplace(loop_, cuts_, team());
    return &*checker_;
  }

  Loop& loop_;
  RunRecord& record_;
  std::array<std::byte, kArenaBytes> arena_bytes_;
  std::pmr::monotonic_buffer_resource arena_{arena_bytes_.data(), kArenaBytes,
                                             std::pmr::new_delete_resource()};
  bool nested_;
  long work_;
  Crew crew_;
  std::pmr::vector<long> cuts_;
  Job job_;
  Hints hints_;
  BorrowedPlan plan_;
  Plan::SiteMemory* memory_;
  Referee referee_;
  std::optional<Checker> checker_;
};

}  // namespace

bool execute(Loop& loop, const Crew& crew, RunRecord& record) { return Run(loop, crew, record).execute(); }

}  // namespace quartet::detail
