#include "runtime/ranks/inspection.h"

#include <array>

#include "quartet/generated.h"
#include "runtime/dependence/dependence_test.h"
#include "runtime/loop/work.h"
#include "runtime/plans/plan_table.h"
#include "runtime/ranks/agreement.h"
#include "runtime/ranks/journal.h"
#include "runtime/ranks/kept_schedule.h"
#include "runtime/ranks/mesh_exchange.h"
#include "runtime/ranks/partition.h"
#include "runtime/ranks/placements.h"
#include "runtime/ranks/storage.h"
#include "runtime/residency/residency.h"

namespace quartet::detail::ranks {
namespace {

// What a rank may have to say before a schedule is used.
enum Doubt : unsigned { kMissing = 1, kUnkept = 2, kUnsafeInspector = 4, kNeedsHulls = 8 };

// The inspector, or partitioning, reads it.
bool is_inspected_first(const Access& access) {
  return access.role == Role::pattern || access.role == Role::selection ||
         (access.feeds_control && access.role == Role::none);
}

// What a rank has found out about its own rows.
struct Verdict {
  long conflict = -1;  // the accesses of a hazard that rules splitting out
  long has_doubts = 0;
  std::uint64_t unsure = 0;
  AccessSet flowing_writes = 0, flowing_reads = 0;  // of the conflicts that a pipeline resolves
};

class Inspector {
 public:
  Inspector(const Loop& loop, bool stays, RunRecord& record)
      : loop_(loop),
        stays_(stays),
        record_(record),
        inspected_(inspected_accesses(loop)),
        unsure_(accesses_where(loop, [](const Access& access) { return access.is_unsure; })) {}

  Inspection run() && {
    open_vectors();
    find_kept_schedule();
    fetch_inspected();
    check_kept_schedule();
    const bool is_routine = inspected_ == 0 || is_confirmed();
    if (inspected_ == 0) found_.schedule = std::make_shared<Schedule>(loop_, Partition());
    note_samples(loop_,
                 is_routine || !row_partition_.empty() || !can_inspect(loop_) ? ~inspected_ : ~AccessSet{0});
    if (!is_routine && !negotiate()) return {};
    found_.writes = Writes(loop_, *found_.schedule);
    if (!can_split()) return {};
    return std::move(found_);
  }

 private:
  // Inside a region all are opened, as a sealed one costs a rendezvous for each loop.
  void open_vectors() const {
    std::vector<Extent> anchors;
    bool is_known = !stays_;
    for (const Access& access : loop_.all_accesses()) {
      if (access.is_unsure || (access.kind == Access::Kind::indirect && !Storage::at(access.base))) {
        is_known = false;
      } else {
        anchors.emplace_back(access.base, access.base + 1);
      }
    }
    if (!is_known) open_spread_vectors();
    open_vectors_at(anchors);
    const auto reads_anywhere = [](const Access& access) {
      return is_baseless(access) && access.role == Role::none;
    };
    if (loop_.on_ranks.has_unlisted_reads || std::ranges::any_of(loop_.all_accesses(), reads_anywhere))
      make_everything_whole();
  }

  void find_kept_schedule() {
    const std::array whole = {0L, loop_.rows.count};
    RunRecord unused;
    hints_ = find_hints({loop_, whole, Team(), 0, unused});
    found_.is_held = hints_.is_held();
    if (inspected_ != 0 && can_have_plan(loop_) && can_inspect(loop_))
      kept_ = &KeptSchedule::of(loop_, hints_);
  }

  void check_kept_schedule() {
    if (kept_ == nullptr) return;
    const bool was_confirmed = is_confirmed();
    kept_->check(loop_.caller.team, hints_.is_held());
    found_.schedule = kept_->schedule();
    found_.is_kept = is_confirmed();
    if (was_confirmed && !is_confirmed()) fetch_inspected();
  }

  bool is_confirmed() const { return kept_ != nullptr && kept_->is_confirmed(); }

  bool may_hold(const Shards& shards, const Access& access) const {
    const bool has_extent = access.kind != Access::Kind::indirect && !access.is_unsure;
    if (has_extent) return shards.bytes().overlaps(described_extent(loop_, access));
    return !access.is_unsure && Storage::at(shards.bytes().begin)
               ? shards.bytes().overlaps({access.base, access.base + 1})
               : !is_confirmed() && shards.is_floating() == access.is_floating;
  }

  // The arrays of a quartet::Matrix are already with the rows that they belong to.
  void fetch_inspected() {
    for (const Access& access : loop_.all_accesses()) {
      for (Shards* const shards : placed_shards()) {
        if (shards->is_whole() || !may_hold(*shards, access)) continue;
        if (!shards->dealt.row_partition.empty()) {
          row_partition_ = shards->dealt.row_partition;
        } else if (is_inspected_first(access)) {
          shards->make_whole();
        }
      }
    }
    if (!row_partition_.empty()) fetch_dealt();
  }

  // The inspector may try entries that turn out to be another rank's, as they read as zeros. But a wrong
  // offset could lead it anywhere, and it does not report what it reads by the counter.
  void fetch_dealt() const {
    std::optional<Schedule> planned;
    if (!row_partition_.empty() && follows_indices(loop_)) planned.emplace(loop_, row_partition_);
    for (Shards* const shards : placed_shards()) {
      if (shards->dealt.row_partition.empty()) continue;
      const AccessSet held =
          accesses_where(loop_, [&](const Access& access) { return may_hold(*shards, access); });
      const AccessSet steering = held & accesses_where(loop_, is_inspected_first);
      bool is_served = true;
      for_each_access(steering != 0 && shards->dealt.are_offsets ? held : steering, [&](int id) {
        const Access& access = loop_.accesses[id];
        if (access.kind == Access::Kind::strided) {
          is_served &= planned && !access.is_unsure && shards->owners().serves(planned->extents(loop_, id));
        } else {
          is_served &= !shards->dealt.are_offsets || access.is_also_strided;
        }
      });
      if (!is_served) shards->make_whole();
    }
  }

  // False if the inspector cannot be trusted.
  bool negotiate() {
    const bool is_wanted = kept_ != nullptr && kept_->is_wanted(stays_ || hints_.is_held());
    const bool needs_hulls = !placed_shards().empty() || !hazards().empty() || loop_.mesh != nullptr ||
                             (inspected_ & accesses_where(loop_, writes)) != 0;
    const unsigned doubts =
        on_any_rank((found_.schedule ? 0U : kMissing) | (is_wanted ? 0U : kUnkept) |
                    (can_inspect(loop_) ? 0U : kUnsafeInspector) | (needs_hulls ? kNeedsHulls : 0U));
    found_.is_kept = (doubts & kUnkept) == 0;
    const bool is_missing = (doubts & (kMissing | kUnkept)) != 0;
    if (kept_ != nullptr && is_missing) kept_->drop();
    if ((doubts & kUnsafeInspector) != 0) {
      record_.explain("it writes what feeds its addresses or control");
      return false;
    }
    is_measured_ = found_.is_kept || (doubts & kNeedsHulls) != 0;
    if (is_missing) {
      build();
    } else if (std::ranges::none_of(loop_.all_accesses(), [](const Access& access) {
                 return access.role == Role::selection || is_baseless(access);
               })) {
      kept_->confirm();
    }
    return true;
  }

  void build() {
    const auto busy_seconds = [] {
      return reporting() ? report_clock() - Charge::present()->waiting_seconds : 0;
    };
    const double start = busy_seconds();
    if (std::ranges::any_of(loop_.all_accesses(), is_baseless)) make_everything_whole();
    measure();
    if (is_measured_ && fetch_strayed()) measure();
    Schedule& schedule = *found_.schedule;
    const bool is_whole = found_.is_kept && matrix_is_whole();
    if (is_whole) note_matrix(loop_);
    if (is_measured_)
      schedule.mesh = MeshExchange::choose(loop_, schedule, hints_, stays_ && found_.is_kept, record_);
    if (found_.is_kept) kept_->keep(loop_, found_.schedule, is_whole);
    record_.pack_seconds += busy_seconds() - start;
  }

  void measure() {
    found_.schedule = std::make_shared<Schedule>(loop_, row_partition_);
    const Partition partition = found_.schedule->partition();
    note(loop_.site, "its matrix", hash_bytes(partition.data(), partition.size_bytes()));
    if (is_measured_) found_.schedule->measure(loop_);
  }

  // Whether the inspector has read what was out of date, which is then made whole.
  bool fetch_strayed() {
    bool has_strayed = false;
    for_each_access(accesses_where(loop_, is_inspected_first) & inspected_ & ~unsure_, [&](int access) {
      const std::vector<Extent> read = found_.schedule->extents(loop_, access);
      for (Shards* const shards : placed_shards()) {
        if (shards->owners().serves(read)) continue;
        shards->make_whole();
        has_strayed = true;
      }
    });
    if (!has_strayed) return false;
    row_partition_.clear();
    fetch_dealt();
    return true;
  }

  bool matrix_is_whole() const {
    bool is_whole = true;
    for_each_access(accesses_where(loop_, in_matrix), [&](int access) {
      for (const Shards* const shards : placed_shards())
        is_whole &= shards->is_whole() || !shards->bytes().overlaps(found_.schedule->hull(loop_, access));
    });
    return is_whole;
  }

  Hazards hazards() const {
    const bool is_on_mesh = found_.schedule && found_.schedule->mesh;
    return find_hazards(loop_, {.parallel = true, .reads_ahead = is_on_mesh},
                        std::pmr::new_delete_resource());
  }

  // Which Shards the unsure accesses reach. Past the ends of their arrays, that may differ between ranks.
  std::uint64_t unsure_signature() const {
    std::uint64_t hash = 0;
    for_each_access(unsure_, [&](int access) {
      const Extent hull = found_.schedule->hull(loop_, access);
      for (const Shards* const shards : placed_shards()) {
        const Address offset = shards->bytes().overlaps(hull) ? shards->bytes().begin - hull.begin : 1;
        hash = hash_bytes(&offset, sizeof offset, hash);
      }
    });
    return hash;
  }

  Verdict judge(const Hazards& doubtful) const {
    Verdict verdict = {.has_doubts = doubtful.empty() ? 0 : 1, .unsure = unsure_signature()};
    for (const Hazard& hazard : doubtful) {
      if (!remembered_verdict(&found_.schedule->dependences, loop_, {&hazard, 1}, {},
                              [&] { return found_.writes.conflict(hazard); }))
        continue;
      if (!found_.writes.can_flow(hazard)) return {.conflict = hazard.write * kMaxAccesses + hazard.other};
      verdict.flowing_writes |= only(hazard.write);
      verdict.flowing_reads |= only(hazard.other);
    }
    return verdict;
  }

  bool can_split() {
    if (const char* const obstacle = found_.writes.obstacle()) {
      record_.explain(obstacle);
      return false;
    }
    Hazards doubtful = hazards();
    std::erase_if(doubtful, [&](const Hazard& hazard) {
      return !found_.schedule->hull(loop_, hazard.write).overlaps(found_.schedule->hull(loop_, hazard.other));
    });
    if (doubtful.empty() && unsure_ == 0) return true;

    const Verdict own = judge(doubtful);
    AccessSet flowing_writes = 0, flowing_reads = 0;
    bool reach_differs = false;
    for (const Verdict& verdict : all_gather(own)) {
      if (verdict.conflict >= 0) {
        record_.explain("'", loop_.accesses[verdict.conflict / kMaxAccesses].name,
                        "' may be written where another rank uses '",
                        loop_.accesses[verdict.conflict % kMaxAccesses].name, "'");
        return false;
      }
      found_.rows_may_meet |= verdict.has_doubts != 0;
      flowing_writes |= verdict.flowing_writes;
      flowing_reads |= verdict.flowing_reads;
      reach_differs |= verdict.unsure != own.unsure;
    }
    found_.flows = found_.writes.flows(flowing_writes, flowing_reads);
    if (reach_differs) make_everything_whole();
    return true;
  }

  const Loop& loop_;
  bool stays_;
  RunRecord& record_;
  AccessSet inspected_, unsure_;
  Hints hints_;
  KeptSchedule* kept_ = nullptr;  // null if the loop can have none
  bool is_measured_ = false;
  std::vector<long> row_partition_;
  Inspection found_;
};

}  // namespace

Inspection inspect(const Loop& loop, bool stays, RunRecord& record) {
  if (Residency::present()->take_interruption()) KeptSchedule::distrust_all();
  return Inspector(loop, stays, record).run();
}

}  // namespace quartet::detail::ranks
