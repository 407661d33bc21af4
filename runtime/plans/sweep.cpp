#include "runtime/plans/sweep.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <thread>

namespace quartet::detail {
namespace {

// Times, as multiples of one entry of the loop as written.
constexpr double kChainTime = 3;           // more for a row that waits for the result of the row before
constexpr double kPackedEntryTime = 0.75;  // an entry in the kernel
constexpr double kCachedEntryTime = 2.5;   // the same, where the loop as written finds its matrix in cache
constexpr double kListedEntryTime = 3.5;   // an entry in the user's arrays, which are then read out of order
constexpr double kStepTime = 40;           // the calls of one step
constexpr double kSignalTime = 80;         // from one thread's finishing a step to another's seeing it
constexpr double kWakeTime = 2000;         // starting the team
// A matrix of this much work, in entries, is taken to stay in cache.
constexpr long kCachedWork = 1 << 21;
// Forecasts are rough, so levels must promise to take at most this share of the time, and so must more
// threads.
constexpr double kConvincingShare = 0.85;

// Plays the pipeline through.
double forecast(const Levels& levels, int threads, double row_time) {
  std::vector<double> done(levels.steps.size(), 0);  // by step number plus one
  std::vector<double> clocks(threads, 0);
  for (long block = 0; block < levels.block_count(); ++block) {
    double& clock = clocks[block % threads];
    for (long step = levels.steps_of(block).first; step < levels.steps_of(block).end; ++step) {
      const Levels::Step& own = levels.steps[step];
      const double ready = std::max(done[own.wait], done[levels.blocks[own.far_wait].first_step]);
      if (threads > 1) clock = std::max(clock, ready + kSignalTime);
      clock += kStepTime + row_time * static_cast<double>(levels.rows_of_step(step).size());
      done[step + 1] = clock;
    }
  }
  return done.back() + (threads > 1 ? kWakeTime : 0);
}

// The translator has checked that no row writes the source before reading it, but only under the source's own
// name.
bool source_is_written_by_name(const Loop& loop, const Hazards& hazards) {
  return std::ranges::all_of(hazards, [&](const Hazard& hazard) {
    const Access& other = loop.accesses[hazard.other];
    return !other.is(Access::kPerColumn) || std::strcmp(loop.accesses[hazard.write].name, other.name) == 0;
  });
}

}  // namespace

Digest Sweep::aliasing_of(const Loop& loop, const Hazards& hazards) {
  std::vector<std::uint64_t> words;
  for (const Hazard& hazard : hazards) {
    const Access& write = loop.accesses[hazard.write];
    const Access& other = loop.accesses[hazard.other];
    words.insert(words.end(), {only(hazard.write), only(hazard.other), other.base - write.base});
    for (const Access* access : {&write, &other}) {
      if (!is_walked(loop, *access)) words.insert(words.end(), {access->last - access->base, access->width});
    }
  }
  return digest_of(words);
}

Sweep Sweep::plan(const Job& job, const Hazards& hazards, const Footprint& footprint) {
  const bool wants_copy = LevelCopy::can_serve(job.loop) && source_is_written_by_name(job.loop, hazards);
  const double packed_time = job.work > kCachedWork ? kPackedEntryTime : kCachedEntryTime;
  const double entry_time = wants_copy ? packed_time : kListedEntryTime;
  // Threads wait by spinning, so each needs a processor.
  const int most = std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, job.team.threads());
  if (entry_time > kConvincingShare * most) return {};
  std::optional<Levels> levels = find_levels(job.loop, hazards, footprint, job.work);
  if (!levels) return {};

  const auto work = static_cast<double>(job.work);
  const double row_time = entry_time * work / static_cast<double>(job.loop.rows.count());
  double best_time = work + kChainTime * static_cast<double>(levels->chained_rows);
  int best_threads = 0;
  for (int doubled = 1; doubled < 2 * most; doubled *= 2) {
    const int threads = std::min(doubled, most);
    const double time = forecast(*levels, threads, row_time);
    if (time > kConvincingShare * best_time) continue;
    best_time = time;
    best_threads = threads;
  }
  return best_threads > 0 ? Sweep(std::move(*levels), best_threads, wants_copy) : Sweep();
}

void Sweep::pack(const Job& job) {
  const InspectedMatrix matrix(job.loop, job.cuts, job.team);
  if (matrix.obstacle() != nullptr || matrix.view().columns > std::numeric_limits<std::int32_t>::max()) {
    return levels_.reset();
  }
  copy_ = std::make_unique<LevelCopy>(matrix, *levels_);
  ++(std::exchange(was_packed_, true) ? job.record.refreshes : job.record.packs);
}

}  // namespace quartet::detail
