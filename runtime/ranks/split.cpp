// The executor of --mpi: one run of a forall on all ranks.
#include <sched.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <limits>
#include <optional>

#include "quartet/device/task.h"
#include "quartet/generated.h"
#include "quartet/on_ranks.h"
#include "runtime/device/executor.h"
#include "runtime/ranks/agreement.h"
#include "runtime/ranks/halos.h"
#include "runtime/ranks/inspection.h"
#include "runtime/ranks/journal.h"
#include "runtime/ranks/kept_schedule.h"
#include "runtime/ranks/mesh_exchange.h"
#include "runtime/ranks/replicas.h"
#include "runtime/ranks/storage.h"
#include "runtime/ranks/subloops.h"
#include "runtime/residency/residency.h"

namespace quartet::detail {
namespace ranks {
namespace {

// The interior, and the rows before and after it.
constexpr int kPieces = 3;

const char* obstacle_of(const Loop& loop) {
  if (loop.on_ranks.obstacle != nullptr) return loop.on_ranks.obstacle;
  if (!Results::can_travel(loop)) return "it keeps a value that is not a number";
  const auto is_unplaced = [](const Access& access) {
    return (access.use == Use::write || access.use == Use::scatter) &&
           (access.is_unsure || is_baseless(access));
  };
  return accesses_where(loop, is_unplaced) != 0 ? "ranks cannot tell each other which elements it writes"
                                                : nullptr;
}

// Tells a loop's lines of the report apart, in the same way on all ranks.
std::uint64_t plan_of(const Loop& loop) {
  if (loop.key.count == 0 || !reporting()) return 1;
  const std::array words = {loop.rows.first, loop.rows.step, loop.rows.count};
  return hash_bytes(words.data(), sizeof words);
}

class SplitRun {
 public:
  SplitRun(const Loop& loop, Inspection& inspection, bool stays, RunRecord& record)
      : loop_(loop),
        inspection_(inspection),
        schedule_(*inspection.schedule),
        stays_(stays),
        record_(record),
        halos_(loop, schedule_),
        results_(loop, inspection.flows.empty() ? kPieces : Pipeline::kMostStages) {}

  void execute() {
    inspection_.writes.place();
    if (schedule_.mesh) device_placements()->fetch_for(loop_);
    // Only a gather has statements whose order could show.
    if (schedule_.mesh && !(inspection_.rows_may_meet && loop_.is_gather()) &&
        schedule_.mesh->run(loop_, schedule_, halos_, read_accesses(), record_)) {
      if (schedule_.own_rows().size() > 0) results_.take(0);
    } else {
      run_own_rows();
    }
    inspection_.writes.end();
    for_each_access(accesses_where(loop_, writes),
                    [&](int access) { KeptSchedule::note_write(schedule_.hull(loop_, access)); });
    results_.share(schedule_.is_reversed());
  }

 private:
  AccessSet read_accesses() const {
    return accesses_where(
        loop_, [](const Access& access) { return access.use == Use::read && !is_baseless(access); });
  }

  void run_own_rows() {
    const bool is_kept = inspection_.is_kept;
    const Loop loop = inspection_.writes.begin(is_kept);
    halos_.start(read_accesses(), is_kept);
    if (!inspection_.flows.empty()) return run_pipeline(loop);
    // The pieces do not depend on whether anything is on its way, as each has a packed copy.
    const Range own = schedule_.own_rows();
    const bool overlaps = stays_ && is_kept && schedule_.interior().size() > 0 &&
                          !inspection_.rows_may_meet && !inspection_.writes.scatters() &&
                          loop_.mesh == nullptr && !asks_for_device(loop_);
    const Range interior = overlaps ? schedule_.interior() : own;
    if (!overlaps || !halos_.interior_may_run()) halos_.finish();
    run_piece(loop, 1, interior, true);
    halos_.finish();
    run_piece(loop, 0, {own.first, interior.first});
    run_piece(loop, 2, {interior.end, own.end});
    if (interior.size() < own.size()) record_.explain("the interior runs while the halo is on its way");
  }

  void run_pipeline(const Loop& loop) {
    halos_.finish();
    long most_rows = 0;
    Pipeline::of(loop_, schedule_, inspection_.flows).run(inspection_.flows, [&](int stage, Range rows) {
      run_piece(loop, stage, rows, rows.size() > most_rows);
      most_rows = std::max(most_rows, rows.size());
    });
    record_.explain("the ranks keep the order of the rows, as a pipeline");
  }

  void run_piece(const Loop& loop, int piece, Range rows, bool is_widest = false) {
    if (rows.size() == 0) return;
    Charge::present()->work += work_of(loop, rows);
    run_subloop(Subloop(loop, rows), record_, is_widest);
    results_.take(piece);
  }

  const Loop& loop_;
  Inspection& inspection_;
  Schedule& schedule_;
  bool stays_;
  RunRecord& record_;
  Halos halos_;
  Results results_;
};

bool try_to_split(const Loop& loop, RunRecord& record) {
  if (const char* const obstacle = obstacle_of(loop)) {
    record.explain(obstacle);
    return false;
  }
  // Outside a region the loop is one by itself, at whose end its vectors are made whole.
  const bool stays = Residency::present() != nullptr;
  std::optional<Resident> own_region;
  if (!stays) own_region.emplace();
  Inspection inspection = inspect(loop, stays, record);
  if (!inspection.schedule || !replicas_agree(loop, inspection, record)) return false;
  record.plan = plan_of(loop);
  record.ranks = world.size;
  SplitRun(loop, inspection, stays, record).execute();
  Charge::present()->on_device = record.on_device;
  record.on_every_rank = false;
  if (!stays) record.explain("outside a region");
  return true;
}

// The loop as every rank is to run it whole.
Loop prepare_to_repeat(const Loop& loop) {
  KeptSchedule::distrust_all();
  OnHost().writes(kAnywhere);
  rendezvous();
  // Only equal teams give equal bits.
  Loop alike = loop;
  alike.caller.team = loop.caller.team.at_most(std::ranges::min(all_gather(loop.caller.team.threads())));
  return alike;
}

// Launchers bind a rank to one core unless told otherwise. OpenMP may have bound each thread in turn, so all
// are asked.
void warn_if_crowded(const Team& team) {
  static int most_threads = 1;
  if (world.rank != 0 || team.threads() <= most_threads) return;
  most_threads = team.threads();
  std::vector<cpu_set_t> of_threads(team.threads());
  team.run(
      [&](int thread, int /*threads*/) { sched_getaffinity(0, sizeof(cpu_set_t), &of_threads[thread]); });
  cpu_set_t all = {};
  for (const cpu_set_t& each : of_threads) CPU_OR(&all, &all, &each);
  const int processors = CPU_COUNT(&all);
  if (processors == 0 || processors >= team.threads()) return;
  most_threads = std::numeric_limits<int>::max();
  std::fprintf(stderr,
               "quartet: warning: rank 0 has %d threads, but may run on only %d processor%s. Set "
               "OMP_NUM_THREADS=%d, or "
               "give each rank more: 'mpirun --map-by slot:PE=%d' with Open MPI, 'mpiexec -bind-to core:%d' "
               "with MPICH\n",
               team.threads(), processors, processors == 1 ? "" : "s", processors, team.threads(),
               team.threads());
}

bool run_on_ranks(const LoopTeam& team, RunRecord& record) {
  const Loop& loop = team.loop();
  thread_local const bool is_main_thread = gettid() == getpid();
  const bool is_outermost = is_main_thread && !loop.caller.is_in_team && !LoopTeam::is_working();
  if (is_outermost) warn_if_crowded(loop.caller.team);
  if (world.size == 1) return kDevice.run(team, record);
  record.on_every_rank = true;
  if (!is_outermost) {
    const char* const reason = "it is reached on one of the program's own threads";
    record.explain(reason);
    warn_of_host(loop, reason);
    return run_on_host(team, record);
  }
  std::optional<Loop> repeated;
  try {
    const Charge charge(&account_of(*loop.site, plan_of(loop)));
    rendezvous();
    if (chapter_is_long()) on_any_rank(0);
    note_description(loop);
    if (try_to_split(loop, record)) return true;
    repeated = prepare_to_repeat(loop);
  } catch (const std::bad_alloc&) {
    end_job("rank " + std::to_string(world.rank) + " has run out of memory");
  }
  // One rank's device might decline, and its host give other bits.
  warn_of_host(loop, "it runs whole on every rank");
  return run_on_host(LoopTeam(*repeated), record);
}

}  // namespace
}  // namespace ranks

const Executor kRanks = {ranks::run_on_ranks};

}  // namespace quartet::detail
