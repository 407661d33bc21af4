#include "runtime/plans/plan.h"

#include <algorithm>
#include <new>

#include "runtime/support/fatal.h"

namespace quartet::detail {
namespace {

// A matrix that has been used n times is expected to be used this many times n more. A higher figure packs
// sooner, and loses more when the hold then ends.
constexpr long kOptimism = 2;
// Looking at a matrix costs a few runs, so it waits until this many more are expected.
constexpr long kRunsWorthALook = 8;
// Inspecting a matrix again and refreshing its copy, in in-place runs.
constexpr double kRefreshCost = 4;
// The expected runs that repay finding a sweep's levels and packing its copy, and packing the copy again.
constexpr long kRunsWorthLevels = 80;
constexpr long kRunsWorthLevelCopy = 32;
// Ways in which one sweep's arrays may alias, each with levels of its own.
constexpr std::size_t kMostSweeps = 4;
// A selection that keeps changing is left alone for twice as many runs each time, up to 2 to this power.
constexpr int kLongestRest = 12;

constexpr const char* kOutOfMemory = "there was no memory for a packed copy";
constexpr const char* kOverBudget = "a packed copy would exceed QUARTET_PLAN_BYTES";

}  // namespace

Plan::Plan(const Loop& loop, const HoldSite& hold, Ledger& ledger) : hold_(hold), ledger_(ledger) {
  watch_arrays(loop, {});
}

Plan::~Plan() { ledger_ -= bytes_; }

void Plan::begin_run(const Job& job, const Wishes& wishes) {
  if (watch_.take_change()) {
    forget(runs_);
  } else if (inspected_ && !selection_matches(job.team)) {
    const long lasted = runs_ - runs_at_inspection_ + 1;
    fickle_selections_ = lasted < kRunsWorthALook ? std::min(fickle_selections_ + 1, kLongestRest) : 0;
    if (fickle_selections_ > 1) runs_to_sit_out_ = 1L << fickle_selections_;
    forget(lasted);
  } else if (inspected_) {
    verify_sample(job.team);
  }
  if (runs_to_sit_out_ > 0) {
    --runs_to_sit_out_;
    return job.record.explain("the selection of rows keeps changing");
  }
  ++runs_;
  ++pattern_runs_;
  foreseen_runs_ = wishes.foreseen_runs;
  const bool is_on_mesh = job.loop.mesh != nullptr || wishes.distribution.is_given();
  if (!inspected_ && (is_on_mesh || wishes.on_device || inspection_is_due(wishes))) inspect(job);
  job.record.bytes = bytes_;
}

// The present run is among them.
long Plan::expected_runs() const {
  if (previous_runs_ == 0) return std::max(foreseen_runs_ - runs_ + 1, kOptimism * runs_);
  return runs_ <= previous_runs_ ? previous_runs_ - runs_ + 1 : kOptimism * (runs_ - previous_runs_);
}

bool Plan::inspection_is_due(const Wishes& wishes) const {
  if (wishes.format != nullptr || settings().check || expected_runs() >= kRunsWorthALook) return true;
  // The user's promise is checked from the second run on; a hold with one run relies on it for nothing.
  return !false && previous_runs_ == 0 && runs_ > 1;
}

void Plan::inspect(const Job& job) {
  const PackTimer timer(job.record);
  const Loop& loop = job.loop;
  const AccessSet wanted =
      accesses_where(loop, [](const Access& access) { return access.role != Role::none; });
  std::vector<Cover> found = find_covers(loop, wanted, job.cuts, job.team, job.work);
  std::vector<std::shared_ptr<const Cover>> covers(found.size());
  arrays_.clear();
  for_each_access(wanted, [&](int id) {
    const Access& access = loop.accesses[id];
    covers[id] = std::make_shared<const Cover>(std::move(found[id]));
    if (false && access.role != Role::selection) return;
    arrays_.push_back({access.name, access.role, Fingerprint(covers[id], access.base == 0, job.team)});
  });
  watch_arrays(loop, covers);
  forget_sites_unless_pattern_is_same();
  loop_location_ = location(loop.site->file, loop.site->line);
  team_ = loop.team;
  runs_at_inspection_ = runs_;
  inspected_ = true;
  ++inspections_;
  update_ledger();
}

void Plan::watch_arrays(const Loop& loop, const std::vector<std::shared_ptr<const Cover>>& covers) {
  std::vector<Watch::Array> watched;
  for_each_access(accesses_where(loop, in_matrix), [&](int id) {
    const Access& access = loop.accesses[id];
    Watch::Array array = {access.role, access.base, {}, covers.empty() ? nullptr : covers[id]};
    if (access.kind != Access::Kind::walked) array.hull = described_extent(loop, access);
    if (array.cover) array.hull.add(array.cover->hull());
    watched.push_back(std::move(array));
  });
  watch_.set(std::move(watched));
}

// What the loops touch does not depend on the values. An automatic hold has no fingerprints to tell by.
void Plan::forget_sites_unless_pattern_is_same() {
  std::uint64_t pattern = 0;
  for (const Array& array : arrays_) {
    if (array.role != Role::values) pattern = array.fingerprint.hash(pattern);
  }
  if (std::exchange(sites_pattern_, pattern) != pattern || false) {
    sites_.clear();
    borrowed_columns_.reset();
  }
}

void Plan::forget(long runs_before) {
  previous_runs_ = std::max(runs_before, 1L);
  runs_ = 0;
  inspected_ = pattern_is_current_ = product_is_current_ = false;
  arrays_.clear();
  for (auto& [site, memory] : sites_) {
    for (auto& [aliasing, sweep] : memory.sweeps) sweep.drop_copy();
    memory.layout.reset();
    memory.layout_bytes = 0;
  }
  obstacle_.clear();
  update_ledger();
}

Plan::SiteMemory* Plan::memory_of(const Site& site) { return inspected_ ? &sites_[&site] : nullptr; }

void Plan::keep_layout(const Site& site, std::shared_ptr<Layout> layout, std::size_t bytes) {
  sites_[&site].layout = std::move(layout);
  sites_[&site].layout_bytes = bytes;
  update_ledger();
}

std::size_t Plan::bytes_left() const {
  return settings().plan_bytes - std::min<std::size_t>(ledger_, settings().plan_bytes);
}

bool Plan::selection_matches(const Team& team) const {
  return std::ranges::all_of(arrays_, [&](const Array& array) {
    return array.role != Role::selection || array.fingerprint.matches(team, false);
  });
}

void Plan::verify_sample(const Team& team) {
  for (Array& array : arrays_) {
    if (array.role == Role::selection) continue;
    const bool same =
        settings().check ? array.fingerprint.matches(team, true) : array.fingerprint.sample_matches();
    if (!same) report_broken_promise(array);
  }
}

void Plan::verify_at_end() const {
  if (!is_current()) return;
  for (const Array& array : arrays_) {
    if (array.role != Role::selection && !array.fingerprint.matches(team_, true))
      report_broken_promise(array);
  }
}

void Plan::report_broken_promise(const Array& array) const {
  const std::string hold = hold_.file != nullptr ? "the hold at " + location(hold_.file, hold_.line)
                                                 : "the hold of a quartet::Hold";
  fatal(hold + " is broken: '" + array.name + "', which the loop at " + loop_location_ +
        " reads, was changed or freed. Announce that with '#pragma sparse changed', or end the hold first");
}

bool Plan::may_pack(const Job& job, const formats::Format* pinned) const {
  if (inspected_ && product_is_current_) return true;
  if (!obstacle_.empty()) {
    job.record.explain(obstacle_);
  } else if (inspected_ && (pinned != nullptr ||
                            (pattern_is_current_ ? copy_pays() : expected_runs() >= kRunsWorthALook))) {
    return true;
  } else if (pattern_is_current_ && choice_ && choice_->format == nullptr) {
    job.record.explain(choice_->reason);
  } else {
    job.record.explain(previous_runs_ > 0 ? "the matrix changes too often to repay a packed copy"
                                          : "too few runs so far to repay a packed copy");
  }
  return false;
}

bool Plan::copy_pays() const {
  if (!choice_ || choice_->format == nullptr) return false;
  const double saved = static_cast<double>(expected_runs()) * choice_->saving();
  if (saved >= (product_ ? kRefreshCost : choice_->cost.pack)) return true;
  if (product_ || previous_runs_ == 0) return false;
  // Where only the values change, one packing serves all the stretches between changes.
  const double net_saving = choice_->saving() - kRefreshCost / static_cast<double>(previous_runs_);
  return static_cast<double>(kOptimism * pattern_runs_) * net_saving >= choice_->cost.pack;
}

const PackedProduct* Plan::product(const Job& job, const formats::Format* pinned) {
  if (!product_is_current_) {
    const PackTimer timer(job.record);
    try {
      update_copy(job, pinned);
    } catch (const std::bad_alloc&) {
      obstacle_ = kOutOfMemory;
    }
    if (!obstacle_.empty()) product_.reset();
    update_ledger();
  }
  job.record.bytes = bytes_;
  if (!product_is_current_) {
    may_pack(job, pinned);
    return nullptr;
  }
  if (pinned == nullptr) job.record.explain(choice_->reason);
  return product_.get();
}

void Plan::update_copy(const Job& job, const formats::Format* pinned) {
  InspectedMatrix matrix(job.loop, job.cuts, job.team, borrowed_columns_);
  if (matrix.obstacle() != nullptr) {
    obstacle_ = matrix.obstacle();
    return;
  }
  if (!pattern_is_current_) {
    // The fingerprints have just hashed the arrays that such a view borrows.
    borrowed_columns_ = false ? std::nullopt : matrix.borrowed_columns();
    const std::uint64_t hash = borrowed_columns_ ? sites_pattern_ : matrix.pattern_hash(job.team);
    if (std::exchange(pattern_hash_, hash) != hash) {
      product_.reset();
      choice_.reset();
      pattern_runs_ = runs_;
    }
    pattern_is_current_ = true;
  }
  if (pinned == nullptr) {
    if (!choice_) choice_ = choose_format(matrix.view(), job.team.threads());
    if (!copy_pays()) return;
  }
  if (product_ && product_->refresh(matrix, job.team)) {
    ++job.record.refreshes;
    product_is_current_ = true;
    return;
  }
  product_.reset();
  update_ledger();
  if (fits_budget(pinned == nullptr ? choice_->cost.bytes : 0)) {
    product_ = std::make_unique<PackedProduct>(
        pinned != nullptr ? *pinned : *choice_->format, std::move(matrix), job.loop.product,
        pinned != nullptr ? job.team : job.team.at_most(choice_->threads));
    ++job.record.packs;
    product_is_current_ = fits_budget(product_->bytes());
  }
  if (!product_is_current_) obstacle_ = kOverBudget;
}

const Sweep* Plan::sweep(const Job& job, const Hazards& hazards, const Footprint& footprint, bool hurried) {
  auto& sweeps = memory_of(*job.loop.site)->sweeps;
  const Digest aliasing = Sweep::aliasing_of(job.loop, hazards);
  auto known = std::ranges::find(sweeps, aliasing, &std::pair<Digest, Sweep>::first);
  const bool is_new = known == sweeps.end();
  if (is_new || known->second.needs_packing()) {
    const bool repaid = hurried || expected_runs() >= (is_new ? kRunsWorthLevels : kRunsWorthLevelCopy);
    if (!repaid || !obstacle_.empty() || (is_new && sweeps.size() == kMostSweeps)) {
      job.record.explain(obstacle_.empty() ? "too few runs so far to repay finding dependence levels"
                                           : obstacle_);
      return nullptr;
    }
    const PackTimer timer(job.record);
    try {
      if (is_new) known = sweeps.emplace(known, aliasing, Sweep::plan(job, hazards, footprint));
      if (known->second.needs_packing()) known->second.pack(job);
    } catch (const std::bad_alloc&) {
      obstacle_ = kOutOfMemory;
    }
    update_ledger();
    if (!fits_budget(0)) obstacle_ = kOverBudget;
    if (!obstacle_.empty()) {
      sweeps.clear();
      update_ledger();
      return nullptr;
    }
  }
  job.record.bytes = bytes_;
  if (!known->second.pays()) job.record.explain("dependence levels would not pay");
  return known->second.pays() ? &known->second : nullptr;
}

bool Plan::fits_budget(std::size_t more_bytes) const { return ledger_ + more_bytes < settings().plan_bytes; }

void Plan::update_ledger() {
  std::size_t bytes = product_ ? product_->bytes() : 0;
  for (const Array& array : arrays_) bytes += array.fingerprint.bytes();
  for (const auto& [site, memory] : sites_) {
    for (const auto& [aliasing, sweep] : memory.sweeps) bytes += sweep.bytes();
    bytes += memory.layout_bytes;
  }
  ledger_ += bytes - std::exchange(bytes_, bytes);
}

std::unique_ptr<PackedProduct> pack_for_one_run(const Job& job, const formats::Format& format) {
  const PackTimer timer(job.record);
  try {
    InspectedMatrix matrix(job.loop, job.cuts, job.team);
    if (matrix.obstacle() != nullptr) {
      job.record.explain(matrix.obstacle());
      return nullptr;
    }
    auto product = std::make_unique<PackedProduct>(format, std::move(matrix), job.loop.product, job.team);
    ++job.record.packs;
    job.record.bytes = product->bytes();
    job.record.explain("packed for each run, as no hold keeps the copy");
    return product;
  } catch (const std::bad_alloc&) {
    job.record.explain(kOutOfMemory);
    return nullptr;
  }
}

}  // namespace quartet::detail
