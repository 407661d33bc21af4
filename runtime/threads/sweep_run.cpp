#include "runtime/threads/sweep_run.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <thread>
#include <utility>
#include <vector>

#include "runtime/support/race_detector.h"

namespace quartet::detail {
namespace {

// A wait is usually over in a moment. One that is not may be for a thread that has lost its processor.
constexpr int kSpinsBeforeYield = 4096;

// How many steps, counted through all blocks, lie behind one thread.
struct alignas(simd::kCacheLine) Progress {
  std::atomic<std::int32_t> steps = 0;
};

// Brings memory into the cache. These are real loads, because a processor drops most of a burst of
// prefetches.
void fetch(Extent extent) {
  // A larger extent would push out the rest.
  constexpr std::size_t kMostBytes = 1 << 17;
  if (extent.bytes() > kMostBytes) return;
  for (Address line = extent.begin; line < extent.end; line += simd::kCacheLine)
    static_cast<void>(*pointer_to<const volatile char>(line));
}

class Sweeper {
 public:
  Sweeper(const Sweep& sweep, const Checker* checker)
      : sweep_(sweep),
        levels_(sweep.levels()),
        checker_(checker),
        progress_(sweep.threads()),
        workspace_bytes_(sweep.copy() != nullptr ? sweep.copy()->workspace_bytes() : 0),
        workspaces_(scratch_memory(workspace_bytes_ * sweep.threads())) {}

  void work(const LoopTeam::Worker& worker) {
    // A team that came out too small leaves all the blocks to its first thread.
    const int threads = worker.count() >= sweep_.threads() ? sweep_.threads() : 1;
    if (worker.processor() >= threads) return;
    for (long block = worker.processor(); block < levels_.block_count(); block += threads) {
      run_block(worker, block);
    }
  }

 private:
  Progress& progress_of(long block) { return progress_[block % sweep_.threads()]; }

  // Returns the progress that it then sees.
  std::int32_t await(long block, std::int32_t steps) {
    std::atomic<std::int32_t>& done = progress_of(block).steps;
    for (int spins = 0;; spins = std::min(spins + 1, kSpinsBeforeYield)) {
      if (const std::int32_t seen = done.load(std::memory_order_acquire); seen >= steps) {
        note_acquire(&done);
        return seen;
      }
      if (spins == kSpinsBeforeYield) std::this_thread::yield();
    }
  }

  // What needs no waiting. Wide levels visit the vectors out of order, which defeats the processor's
  // prefetching.
  void prepare(const Loop& loop, long block, std::byte* workspace) const {
    if (sweep_.copy() == nullptr) return;
    sweep_.copy()->multiply_far(loop.product, block, workspace);
    for (const Access& access : loop.all_accesses()) {
      if (access.is_in_every_row && std::cmp_equal(std::labs(stride_of(loop, access)), access.width))
        fetch(described_extent(loop, access, levels_.rows_of_block(block)));
    }
  }

  void run_block(const LoopTeam::Worker& worker, long block) {
    const Range steps = levels_.steps_of(block);
    const auto part = static_cast<int>(block % sweep_.threads());
    std::byte* const workspace = workspaces_ + part * workspace_bytes_;
    prepare(worker.loop(), block, workspace);
    std::int32_t seen_steps = 0, seen_blocks = 0;
    for (long step = steps.first; step < steps.end; ++step) {
      const Levels::Step& own = levels_.steps[step];
      if (own.wait > seen_steps) seen_steps = await(block - 1, own.wait);
      if (own.far_wait > seen_blocks) {
        seen_blocks = own.far_wait;
        await(seen_blocks - 1, levels_.blocks[seen_blocks].first_step);
      }
      run_step(worker, part, block, step, workspace);
      note_release(&progress_[part].steps);
      progress_[part].steps.store(static_cast<std::int32_t>(step + 1), std::memory_order_release);
    }
  }

  void run_step(const LoopTeam::Worker& worker, int part, long block, long step,
                const std::byte* workspace) const {
    const LevelCopy* const copy = sweep_.copy();
    if (copy == nullptr) return worker.run_listed(part, 0, levels_.rows_of_step(step), nullptr, nullptr);
    const SweepTerms terms = copy->terms_of(worker.loop().product, block, step, workspace);
    worker.run_listed(part, levels_.blocks[block].first_row, copy->rows_of_step(step), &terms, checker_);
  }

  const Sweep& sweep_;
  const Levels& levels_;
  const Checker* checker_;
  std::vector<Progress> progress_;
  std::size_t workspace_bytes_;
  std::byte* workspaces_;
};

}  // namespace

void run_sweep(const LoopTeam& team, const Sweep& sweep, const Checker* checker) {
  Sweeper sweeper(sweep, checker);
  team.reset_partials(0, sweep.threads());
  team.at_most(sweep.threads()).run_body([&](const LoopTeam::Worker& worker) { sweeper.work(worker); });
}

}  // namespace quartet::detail
