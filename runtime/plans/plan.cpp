#include "runtime/plans/plan.h"

#include <algorithm>
#include <bit>
#include <new>

#include "runtime/plans/plan_table.h"

namespace quartet::detail {
namespace {

// However small the matrix, inspecting it takes some system calls. This much expected work repays them.
constexpr double kWorkWorthAnInspection = 1 << 20;
// In in-place runs: fingerprinting a matrix; and fingerprinting new values and refreshing the copy.
constexpr double kFingerprintCost = 2, kRefreshCost = 4;
// Before any format sees them: narrowing 64-bit columns, and gathering entries that are not plain CSR.
constexpr double kNarrowingCost = 2, kGatherCost = 4;
// A copy is forecast from one of so many sections of the rows, unless that would have less than this work.
constexpr long kSections = 16, kLeastSectionWork = 1 << 16;
// For a matrix that a section says nothing of, or nothing good.
constexpr double kRunsWorthACloserLook = 12;
// A plan that only spares the dependence test may take this long to check, in nanoseconds for each unit of
// work.
constexpr double kDependenceTestTime = 0.03;
// Packing a sweep's copy, in runs as written.
constexpr double kLevelCopyCost = 14;
// Ways in which one sweep's arrays may alias, each with levels of its own.
constexpr std::size_t kMostSweeps = 4;

constexpr const char* kOutOfMemory = "there was no memory for a packed copy";
constexpr const char* kOverBudget = "a packed copy would exceed QUARTET_PLAN_BYTES";

double gather_cost(const Loop& loop) {
  if (!InspectedMatrix::is_plain(loop)) return kGatherCost;
  return loop.csr.columns.size == sizeof(std::uint32_t) ? 0 : kNarrowingCost;
}

// For much less than a fingerprint costs.
double forecast_runs_worth_packing(const Job& job) {
  const double gathering = gather_cost(job.loop);
  if (job.loop.is_scatter()) return kRunsWorthACloserLook;
  const long sections =
      gathering == 0 ? 1
                     : std::clamp(job.work / kLeastSectionWork, 1L, std::min(kSections, job.loop.rows.count));
  const Subloop section(job.loop, share_of(job.loop.rows.count, sections / 2, sections));
  const std::pmr::vector<long> partition =
      partition_rows(section, job.team.threads(), std::pmr::get_default_resource(), false);
  const InspectedMatrix matrix(section, partition, job.team, {}, settings().plan_bytes);
  formats::MatrixView view = matrix.view();
  view.share = 1 / static_cast<double>(sections);
  const Choice choice = matrix.obstacle() == nullptr ? choose_format(view, job.team.threads()) : Choice();
  if (choice.format == nullptr) return gathering == 0 ? 0 : kRunsWorthACloserLook;
  return (kFingerprintCost + gathering + choice.cost.pack) / choice.saving();
}

}  // namespace

Plan::~Plan() { book_plan_bytes(bytes_, 0); }

void Plan::begin_run(const Job& job, const Hints& hints, bool is_untouched) {
  hints_ = hints;
  if (pattern_ && !was_asked_for_ && !repays_checking(job)) {
    product_.reset();
    forget_pattern();
    pattern_history_.rest();
    awaits_lasting_values_ = expected_runs() < kRunsWorthAFingerprint;
  }
  if (!is_untouched || !values_) take_up_changes(job);
  history_.count_run();
  pattern_history_.count_run();
  if (values_ && history_.is_at_usual_end()) values_->expect_change();
  if (pattern_ && pattern_history_.is_at_usual_end()) pattern_->expect_change();
  // Others may have given memory back.
  if (obstacle_ == kOverBudget && std::has_single_bit(static_cast<unsigned long>(history_.runs())))
    obstacle_ = nullptr;
}

void Plan::take_up_changes(const Job& job) {
  const Change change =
      pattern_ ? Fingerprint::find_change(*pattern_, values_, job.team, hints_.is_held()) : Change::none;
  if (values_ && change == Change::none) return;

  const RowSample last = std::exchange(sample_, RowSample(job.loop));
  const bool is_first_run = history_.runs() == 0;
  const bool shows_new_pattern = !is_first_run && sample_.pattern != last.pattern;
  const bool shows_change = shows_new_pattern || (!is_first_run && sample_.values != last.values);
  if (change == Change::pattern || shows_new_pattern) glance_ = {};
  if (change == Change::pattern) {
    pattern_history_.note_mismatch(shows_new_pattern);
  } else if (shows_new_pattern) {
    pattern_history_.note_change();
  }
  if (change != Change::none) {
    history_.note_mismatch(shows_change);
    change == Change::pattern ? forget_pattern() : forget_values();
  } else if (shows_change) {
    history_.note_change();
  }
}

Plan::SitePlan* Plan::for_site(const Job& job, bool on_device) {
  const bool is_asked = is_asked_for(job, on_device);
  was_asked_for_ |= is_asked;
  is_on_device_ |= on_device;
  const bool values_have_settled = awaits_lasting_values_ && expected_runs() >= 2 * kRunsWorthAFingerprint;
  const bool is_resting =
      pattern_history_.is_resting() && (!(is_asked || values_have_settled) || pattern_history_.is_fickle());
  if (!pattern_ && !is_resting && (is_asked || inspection_is_due(job))) inspect(job);
  if (pattern_ && on_device) fingerprint_values(job, true);
  describe(job.record);
  return pattern_ ? &of_site(*job.loop.site) : nullptr;
}

// QUARTET_FORMAT alone does not pack a matrix that may never be used again.
bool Plan::is_asked_for(const Job& job, bool on_device) const {
  if (on_device || hints_.wants_mesh) return true;
  const bool is_reused = pattern_history_.runs() > 1 || pattern_history_.previous_runs() > 1;
  return hints_.packed_format() != nullptr &&
         (hints_.is_held() || job.loop.site->format != nullptr || is_reused);
}

// Only for something that a fingerprint could bring: levels, a copy, or the end of a test that inspects.
bool Plan::inspection_is_due(const Job& job) {
  const Loop& loop = job.loop;
  const long runs = pattern_history_.expected_runs(hints_.foreseen_runs);
  if (runs < kRunsWorthAFingerprint ||
      static_cast<double>(runs) * static_cast<double>(job.work) < kWorkWorthAnInspection)
    return false;
  if (loop.is_ordered &&
      (levels_are_due(job, true, 1) || (!awaits_level_copy(job) && levels_are_due(job, false, 1))))
    return true;
  // A sweep's first run usually proves a conflict.
  if (last_conflict(*loop.site).is_proven || (loop.is_ordered && pattern_history_.runs() == 1)) return false;
  if (loop.can_be_packed() && packing_is_near(job)) return true;
  if (!std::has_single_bit(static_cast<unsigned long>(pattern_history_.runs()))) return false;
  const bool is_parallel = job.team.threads() > 1;
  return (is_parallel && loop.scatter_count > 0) ||
         !find_hazards(loop, {.parallel = is_parallel, .reads_ahead = loop.dense.width > 0},
                       std::pmr::get_default_resource())
              .empty();
}

// They depend on the pattern alone, but their copy must also last. `rival` is the share that a run takes
// without them.
bool Plan::levels_are_due(const Job& job, bool with_copy, double rival) {
  const auto repay = [&](bool is_one_chain) {
    const double saving = rival - Sweep::likely_share(job, with_copy, is_one_chain);
    const double cost = kFingerprintCost + Sweep::cost_of_levels(job) + (with_copy ? kLevelCopyCost : 0);
    return static_cast<double>(pattern_history_.assured_runs(hints_.foreseen_runs)) * saving >= cost &&
           (!with_copy || level_copy_pays(saving));
  };
  if (!Sweep::may_pay(job, with_copy) || !repay(false)) return false;
  if (!glance_.is_one_chain) glance_.is_one_chain = seems_one_chain(job.loop);
  return repay(*glance_.is_one_chain);
}

// Levels in place would be due a little sooner, but the copy would then have little left to save.
bool Plan::awaits_level_copy(const Job& job) const {
  return history_.previous_runs() == 0 && Sweep::may_pay(job, true) &&
         Sweep::likely_share(job, true, false) < Sweep::likely_share(job, false, false);
}

bool Plan::packing_is_near(const Job& job) {
  if (choice_) return true;
  if (!glance_.runs_worth_packing) {
    const PackTimer timer(job.record);
    glance_.runs_worth_packing = forecast_runs_worth_packing(job);
  }
  return static_cast<double>(pattern_history_.assured_runs(hints_.foreseen_runs)) >=
         *glance_.runs_worth_packing;
}

bool Plan::level_copy_pays(double saving) const {
  return static_cast<double>(history_.assured_runs(hints_.foreseen_runs)) * saving >= kLevelCopyCost;
}

bool Plan::repays_checking(const Job& job) const {
  bool spares_dependence_test = false;
  for (const auto& [site, own] : sites_) {
    if (own.layout || std::ranges::any_of(own.sweeps, &Sweeps::may_serve)) return true;
    spares_dependence_test |= own.dependences.measured != 0;
  }
  return (obstacle_ == nullptr && net_saving(job) > 0) ||
         (spares_dependence_test && check_time(job) < kDependenceTestTime * static_cast<double>(job.work));
}

void Plan::inspect(const Job& job) {
  const PackTimer timer(job.record);
  covers_ = MatrixCovers(job.loop, job.partition, job.team, job.work);
  pattern_.emplace(covers_.pattern, job.team, !pattern_history_.is_at_usual_end());
  blindness_ = blindness();
  awaits_lasting_values_ = false;
  pattern_history_.note_fingerprint();
  history_.note_fingerprint();
  if (const std::uint64_t digest = pattern_->digest(); std::exchange(pattern_digest_, digest) != digest) {
    sites_.clear();
    borrowed_columns_.reset();
  }
  book_bytes();
  make_room(0);
}

// Before anything copies the values. False if they must first be seen to last for a run.
bool Plan::fingerprint_values(const Job& job, bool is_pinned) {
  if (values_) return true;
  if (!is_pinned && history_.is_resting()) return false;
  const PackTimer timer(job.record);
  values_.emplace(covers_.values, job.team, !history_.is_at_usual_end());
  values_check_time_ = values_->time(job.team.threads(), hints_.is_held());
  blindness_ = blindness();
  history_.note_fingerprint();
  ++version_;
  book_bytes();
  describe(job.record);
  return is_pinned || !history_.is_fickle();
}

void Plan::forget_pattern() {
  pattern_.reset();
  covers_ = {};
  choice_is_current_ = was_asked_for_ = false;
  forget_values();
}

void Plan::forget_values() {
  values_.reset();
  product_is_current_ = false;
  for (auto& [site, own] : sites_) {
    for (Sweeps& sweeps : own.sweeps)
      if (sweeps.with_copy) sweeps.with_copy->drop_copy();
    own.layout.reset();
    own.layout_bytes = 0;
    own.strategy.reset();
  }
  obstacle_ = nullptr;
  book_bytes();
}

void Plan::release() {
  product_.reset();
  on_device_.reset();
  is_on_device_ = false;
  sites_.clear();
  forget_pattern();
}

Plan::SitePlan& Plan::of_site(Site& site) { return sites_[number_of(site)]; }

LastConflict& Plan::last_conflict(Site& site) { return conflicts_[number_of(site)]; }

void Plan::keep_layout(const Job& job, std::shared_ptr<Layout> layout, std::size_t bytes) {
  fingerprint_values(job, true);
  SitePlan& own = of_site(*job.loop.site);
  own.layout = std::move(layout);
  own.layout_bytes = bytes;
  book_bytes();
}

const char* Plan::blindness() const {
  const char* const of_pattern = pattern_->blindness(hints_.is_held());
  return of_pattern == nullptr && values_ ? values_->blindness(hints_.is_held()) : of_pattern;
}

double Plan::check_time(const Job& job) const {
  return pattern_->time(job.team.threads(), hints_.is_held()) + (values_ ? values_check_time_ : 0);
}

// The time that a packed run saves, in in-place runs.
double Plan::net_saving(const Job& job) const {
  if (!choice_ || choice_->format == nullptr) return 0;
  const double checks = pattern_->time(job.team.threads(), hints_.is_held()) + values_check_time_;
  return choice_->saving() - checks / choice_->in_place_time;
}

bool Plan::copy_pays(const Job& job) const {
  const double saving = net_saving(job);
  if (saving <= 0 || (history_.is_resting() && !values_)) return false;
  const double refresh = kRefreshCost + gather_cost(job.loop), pack = kFingerprintCost + choice_->cost.pack;
  const long runs = product_ ? expected_runs() : history_.assured_runs(hints_.foreseen_runs);
  if (static_cast<double>(runs) * saving >= (product_ ? refresh : pack)) return true;
  if (product_ || history_.previous_runs() == 0) return false;
  // Where only the values change, one packing serves all the stretches between changes.
  const double after_refreshes = saving - refresh / static_cast<double>(history_.previous_runs());
  return static_cast<double>(pattern_history_.assured_runs(0)) * after_refreshes >= pack;
}

bool Plan::may_pack(const Job& job, const formats::Format* pinned) {
  if (product_is_current_) return true;
  if (obstacle_ != nullptr) {
    job.record.explain(obstacle_);
  } else if (pattern_ &&
             (pinned != nullptr ||
              (choice_is_current_ ? copy_pays(job)
                                  : expected_runs() >= kRunsWorthAFingerprint && packing_is_near(job)))) {
    return true;
  } else if (choice_ && choice_->format == nullptr) {
    job.record.explain(choice_->reason);
  } else if (history_.previous_runs() > 0 && expected_runs() < 2 * history_.previous_runs()) {
    job.record.explain("the matrix changes too often to repay a packed copy");
  } else if (choice_ && (!pattern_ || net_saving(job) <= 0)) {
    job.record.explain("a packed copy would not repay ",
                       blindness_ != nullptr ? "comparing every byte on each run, which is needed because "
                                             : "checking on each run that so small a matrix is unchanged",
                       blindness_ != nullptr ? blindness_ : "");
  } else {
    job.record.explain("too few runs so far to repay a packed copy");
  }
  return false;
}

const PackedProduct* Plan::product(const Job& job, const formats::Format* pinned) {
  if (!product_is_current_) {
    try {
      update_copy(job, pinned);
    } catch (const std::bad_alloc&) {
      obstacle_ = kOutOfMemory;
    }
    if (obstacle_ != nullptr) product_.reset();
    book_bytes();
  }
  job.record.bytes = bytes_;
  if (!product_is_current_) {
    may_pack(job, pinned);
    return nullptr;
  }
  if (pinned == nullptr) job.record.explain(choice_->reason);
  if (blindness_ != nullptr) job.record.explain("every byte is compared on each run, because ", blindness_);
  return product_.get();
}

void Plan::update_copy(const Job& job, const formats::Format* pinned) {
  const PackTimer timer(job.record);
  InspectedMatrix matrix(job.loop, job.partition, job.team, borrowed_columns_, settings().plan_bytes);
  obstacle_ = matrix.obstacle();
  if (obstacle_ != nullptr) return;
  if (!choice_is_current_) {
    // The fingerprint has just hashed the arrays that such a view borrows.
    borrowed_columns_ = matrix.borrowed_columns();
    const std::uint64_t hash = borrowed_columns_ ? pattern_digest_ : matrix.pattern_hash(job.team);
    if (std::exchange(view_hash_, hash) != hash) {
      product_.reset();
      choice_.reset();
    }
  }
  if (pinned == nullptr && !choice_) choice_ = choose_format(matrix.view(), job.team.threads());
  choice_is_current_ = true;
  const auto pays = [&] { return pinned != nullptr || copy_pays(job); };
  // Only their fingerprint tells what checking the values will take.
  if (!pays() || !fingerprint_values(job, pinned != nullptr) || !pays()) return;

  if (product_ && product_->refresh(matrix, job.team)) {
    ++job.record.refreshes;
    product_is_current_ = true;
    return;
  }
  product_.reset();
  book_bytes();
  const std::size_t forecast = pinned == nullptr ? choice_->cost.bytes : 0;
  if (forecast < make_room(forecast)) {
    product_ = std::make_unique<PackedProduct>(
        pinned != nullptr ? *pinned : *choice_->format, std::move(matrix), job.loop.product,
        pinned != nullptr ? job.team : job.team.at_most(choice_->threads));
    ++job.record.packs;
    product_is_current_ = product_->bytes() < make_room(product_->bytes());
  }
  if (!product_is_current_) obstacle_ = kOverBudget;
}

const Sweep* Plan::sweep(const Job& job, const Hazards& hazards, const Footprint& footprint, bool hurried) {
  std::vector<Sweeps>& all = of_site(*job.loop.site).sweeps;
  const Digest aliasing = Sweep::aliasing_of(job.loop, hazards);
  auto own = std::ranges::find(all, aliasing, &Sweeps::aliasing);
  if (own == all.end() && all.size() == kMostSweeps) {
    job.record.explain("its arrays overlap in too many ways");
    return nullptr;
  }
  if (own == all.end()) own = all.insert(own, {aliasing});
  if (obstacle_ == nullptr) {
    try {
      update_sweeps(job, hazards, footprint, hurried, *own);
    } catch (const std::bad_alloc&) {
      obstacle_ = kOutOfMemory;
    }
    if (obstacle_ != nullptr) *own = {aliasing};
    book_bytes();
  }
  job.record.bytes = bytes_;
  const Sweep* const best = own->best();
  if (best != nullptr) return best;
  job.record.explain(obstacle_ != nullptr ? obstacle_
                     : !own->in_place && !own->with_copy
                         ? "too few runs so far to repay finding dependence levels"
                     : own->may_serve() ? "the values change too often to repay a copy"
                                        : "dependence levels would not pay");
  return nullptr;
}

// The rival of a copy is the sweep in place, which is sought only while no copy serves.
void Plan::update_sweeps(const Job& job, const Hazards& hazards, const Footprint& footprint, bool hurried,
                         Sweeps& own) {
  const auto spend = [&](const auto& work) {
    const PackTimer timer(job.record);
    work();
    book_bytes();
    if (make_room(0) == 0) obstacle_ = kOverBudget;
  };
  const auto seek = [&](std::optional<Sweep>& sweep, bool with_copy, double rival) {
    if (!sweep && (hurried ? Sweep::may_pay(job, with_copy) : levels_are_due(job, with_copy, rival)))
      spend([&] { sweep = Sweep::plan(job, hazards, footprint, with_copy, hurried); });
  };
  const double rival = own.in_place ? own.in_place->share() : 1;
  seek(own.with_copy, true, rival);
  if (own.with_copy && own.with_copy->needs_packing() &&
      (hurried || level_copy_pays(rival - own.with_copy->share()))) {
    spend([&] {
      if (fingerprint_values(job, hurried)) own.with_copy->pack(job);
    });
  }
  if (own.best() == nullptr && (own.with_copy || !awaits_level_copy(job))) seek(own.in_place, false, 1);
}

void Plan::describe(RunRecord& record) const {
  record.bytes = bytes_;
  if (pattern_ && reporting())
    record.tracking = blindness_ != nullptr ? "comparison" : pattern_->tracking(hints_.is_held());
}

void Plan::book_bytes() {
  std::size_t bytes = product_ ? product_->bytes() : 0;
  for (const std::optional<Fingerprint>* fingerprint : {&pattern_, &values_})
    bytes += *fingerprint ? (*fingerprint)->bytes() : 0;
  // A copy on the device is about as large as the arrays, and must be freed like any other.
  if (is_on_device_) for_each_cover([&](const Cover& cover) { bytes += cover.size(); });
  for (const auto& [site, own] : sites_) {
    for (const Sweeps& sweeps : own.sweeps) bytes += sweeps.bytes();
    bytes += sizeof own + own.layout_bytes;
  }
  book_plan_bytes(std::exchange(bytes_, bytes), bytes);
}

std::unique_ptr<PackedProduct> pack_for_one_run(const Job& job, const formats::Format& format) {
  const PackTimer timer(job.record);
  try {
    InspectedMatrix matrix(job.loop, job.partition, job.team);
    if (matrix.obstacle() != nullptr) {
      job.record.explain(matrix.obstacle());
      return nullptr;
    }
    auto product = std::make_unique<PackedProduct>(format, std::move(matrix), job.loop.product, job.team);
    ++job.record.packs;
    job.record.bytes = product->bytes();
    job.record.explain("packed for each run, as no plan keeps the copy");
    return product;
  } catch (const std::bad_alloc&) {
    job.record.explain(kOutOfMemory);
    return nullptr;
  }
}

}  // namespace quartet::detail
