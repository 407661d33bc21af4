#include "runtime/plans/sweep.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <thread>

namespace quartet::detail {
namespace {

// Times, as multiples of one entry of the loop as written.
constexpr double kChainTime = 3;          // more for a row that waits for the result of the row before
constexpr double kLevelTime = 14;         // the least that a level of a copy takes
constexpr double kRowTime = 4;            // the statements of a row, in a level
constexpr double kNearEntryTime = 0.7;    // an entry of the copy, in a level
constexpr double kFarEntryTime = 0.5;     // an entry in a kernel
constexpr double kListedEntryTime = 1.1;  // an entry in the user's arrays, in narrow levels
constexpr double kStepTime = 40;          // the calls of one step
constexpr double kSignalTime = 200;  // from one thread's finishing a step to another's having its results
constexpr double kWakeTime = 2000;   // starting the team
// Forecasts are rough, so levels must promise to take at most this share of the time, and so must more
// threads.
constexpr double kConvincingShare = 0.85;

// Finding levels takes so many runs as written, and this much more for each row.
constexpr double kLevelsCost = 5, kLevelsTimePerRow = 90;
// Few pipelines keep more than this many busy.
constexpr int kLikelyThreads = 4;

// How a run would take the entries.
struct Manner {
  double entries_per_touch, row_time_in_place;  // the second is without the row's entries
  bool has_copy, is_split;
};

// Plays the pipeline through.
double forecast(const Levels& levels, int threads, Manner manner) {
  std::vector<double> done(levels.steps.size(), 0);  // by step number plus one
  std::vector<double> clocks(threads, 0);
  const auto rows_in = [&](long step) { return static_cast<double>(levels.rows_of_step(step).size()); };
  const auto entries_in = [&](long step) {
    return manner.entries_per_touch * static_cast<double>(levels.steps[step].touches);
  };
  const auto near_in = [&](long step) {
    const double entries = entries_in(step);
    return manner.is_split ? std::min(entries, static_cast<double>(levels.steps[step].links)) : entries;
  };
  for (long block = 0; block < levels.block_count(); ++block) {
    double& clock = clocks[block % threads];
    const Range steps = levels.steps_of(block);
    for (long step = steps.first; step < steps.end; ++step)
      clock += kFarEntryTime * (entries_in(step) - near_in(step));
    for (long step = steps.first; step < steps.end; ++step) {
      const Levels::Step& own = levels.steps[step];
      const double ready = std::max(done[own.wait], done[levels.blocks[own.far_wait].first_step]);
      if (threads > 1) clock = std::max(clock, ready + kSignalTime);
      const double from_copy = kRowTime * rows_in(step) + kNearEntryTime * near_in(step);
      const double in_place =
          kListedEntryTime * (entries_in(step) + manner.row_time_in_place * rows_in(step));
      clock += kStepTime + (manner.has_copy ? std::max(from_copy, kLevelTime * own.depth) : in_place);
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
    return !other.is_in_source || std::strcmp(loop.accesses[hazard.write].name, other.name) == 0;
  });
}

double entries_per_row(const Job& job) {
  return std::max(static_cast<double>(job.work) / static_cast<double>(job.loop.rows.count) - kRowWork, 1.0);
}

// Threads wait by spinning, so each needs a processor.
int most_threads(const Job& job) {
  static const auto processors = static_cast<int>(std::thread::hardware_concurrency());
  return std::clamp(processors, 1, job.team.threads());
}

}  // namespace

bool Sweep::may_pay(const Job& job, bool with_copy) {
  return job.loop.takes_any_parts() && (with_copy ? LevelCopy::can_serve(job.loop) : most_threads(job) > 1);
}

double Sweep::likely_share(const Job& job, bool with_copy, bool is_one_chain) {
  const double entries = entries_per_row(job), as_written = entries + kRowWork + kChainTime;
  const double share = with_copy ? (kRowTime + kFarEntryTime * entries) / as_written : kListedEntryTime;
  const double chain_share = with_copy ? kLevelTime / as_written : 1;
  return std::max(share / std::min(most_threads(job), kLikelyThreads), is_one_chain ? chain_share : 0);
}

double Sweep::cost_of_levels(const Job& job) {
  return kLevelsCost +
         kLevelsTimePerRow * static_cast<double>(job.loop.rows.count) / static_cast<double>(job.work);
}

Digest Sweep::aliasing_of(const Loop& loop, const Hazards& hazards) {
  std::vector<std::uint64_t> words;
  for (const Hazard& hazard : hazards) {
    const Access& write = loop.accesses[hazard.write];
    const Access& other = loop.accesses[hazard.other];
    words.insert(words.end(), {only(hazard.write), only(hazard.other), other.base - write.base});
    for (const Access* access : {&write, &other}) {
      if (!needs_inspector(loop, *access))
        words.insert(words.end(), {access->last - access->base, access->width});
    }
  }
  return digest_of(words);
}

Sweep Sweep::plan(const Job& job, const Hazards& hazards, const Footprint& footprint, bool with_copy,
                  bool is_asked_for) {
  if (with_copy && !source_is_written_by_name(job.loop, hazards)) return {};
  const std::optional<Writers> writers =
      with_copy && LevelCopy::can_split(job.loop) ? Writers::of(job.loop, hazards) : std::nullopt;
  if (with_copy && job.loop.writes_source_early && !writers) return {};
  std::optional<Levels> levels =
      find_levels(job.loop, hazards, footprint, job.work, with_copy ? LevelShape::wide : LevelShape::narrow,
                  job.team.at_most(most_threads(job)));
  if (!levels) return {};

  const auto work = static_cast<double>(job.work), rows = static_cast<double>(job.loop.rows.count);
  const double as_written = work + kChainTime * static_cast<double>(levels->chained_rows);
  // Rows may be of very different lengths, as in a Cholesky factor, whose longest form one chain.
  double touches = 1;
  for (const Levels::Step& step : levels->steps) touches += static_cast<double>(step.touches);
  const double entries = entries_per_row(job) * rows;
  const Manner manner = {entries / touches, std::max(as_written - entries, 0.0) / rows, with_copy,
                         writers.has_value()};
  double best_time = with_copy && is_asked_for ? std::numeric_limits<double>::infinity() : as_written;
  int best_threads = 0;
  const int most = most_threads(job);
  for (int doubled = 1; doubled < 2 * most; doubled *= 2) {
    const int threads = std::min(doubled, most);
    const double time = forecast(*levels, threads, manner);
    if (time > kConvincingShare * best_time) continue;
    best_time = time;
    best_threads = threads;
  }
  if (best_threads == 0) return {};
  return {std::move(*levels), best_threads, with_copy, writers, best_time / as_written};
}

void Sweep::pack(const Job& job) {
  const InspectedMatrix matrix(job.loop, job.partition, job.team);
  if (!LevelCopy::can_hold(matrix, *levels_) ||
      (job.loop.writes_source_early && writers_->meet_own_entries(matrix, job.team)))
    return levels_.reset();
  copy_ = std::make_unique<LevelCopy>(matrix, *levels_, writers_, threads_, job.team);
  ++(std::exchange(was_packed_, true) ? job.record.refreshes : job.record.packs);
}

}  // namespace quartet::detail
