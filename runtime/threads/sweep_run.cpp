#include "runtime/threads/sweep_run.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <thread>
#include <vector>

namespace quartet::detail {
namespace {

constexpr long kMostRows = formats::csr::Kernel::kMostRows;
// A wait is usually over in a moment. One that is not may be for a thread that has lost its processor.
constexpr int kSpinsBeforeYield = 4096;

// How many steps, counted through all blocks, lie behind one thread.
struct alignas(simd::kCacheLine) Progress {
  std::atomic<std::int32_t> steps = 0;
};

// Steps visit the vectors out of order, which defeats the processor's prefetching. So a thread fetches what
// its next block will use, a little with each step of the present one.
class Lookahead {
 public:
  Lookahead(const Loop& loop, const Sweep& sweep, long next_block, long steps) {
    if (next_block >= sweep.levels().block_count()) return;
    const Range rows = sweep.levels().rows_of_block(next_block);
    for (const Access& access : std::span(loop.accesses, loop.access_count)) {
      if (access.kind == Access::Kind::strided) add(described_extent(loop, access, rows), steps);
    }
    if (sweep.copy() == nullptr) return;
    // Of the source, the two ends of the stretch that is read: those between were used lately.
    const Span columns = sweep.copy()->columns_of(next_block);
    if (columns.low > columns.high) return;
    add(source_extent(loop, {columns.low, std::min(columns.high, columns.low + rows.size())}), steps);
    add(source_extent(loop, {std::max(columns.low, columns.high - rows.size()), columns.high}), steps);
  }

  void advance() {
    for (Stream& stream : std::span(streams_.data(), count_)) {
      const Address end = std::min(stream.rest.end, stream.rest.begin + stream.bytes_per_step);
      for (; stream.rest.begin < end; stream.rest.begin += simd::kCacheLine) {
        __builtin_prefetch(pointer_to<void>(stream.rest.begin), 0, /*second-level cache*/ 2);
      }
    }
  }

 private:
  struct Stream {
    Extent rest;
    std::size_t bytes_per_step = 0;
  };

  // Larger extents have wide strides, and would mostly fetch what is not used.
  static constexpr std::size_t kMostBytes = 1 << 17;

  void add(Extent extent, long steps) {
    const auto begins_alike = [&](const Stream& stream) { return stream.rest.begin == extent.begin; };
    if (count_ == streams_.size() || extent.bytes() > kMostBytes ||
        std::ranges::any_of(streams_, begins_alike))
      return;
    streams_[count_++] = {extent, extent.bytes() / steps + 1};
  }

  std::array<Stream, 8> streams_;
  std::size_t count_ = 0;
};

class Sweeper {
 public:
  Sweeper(const Loop& loop, const Sweep& sweep, const Checker* checker)
      : loop_(loop), sweep_(sweep), levels_(sweep.levels()), checker_(checker), progress_(sweep.threads()) {}

  void work(const Crew::Worker& worker) {
    // A team that came out too small leaves all the blocks to its first thread.
    const int threads = worker.count() >= sweep_.threads() ? sweep_.threads() : 1;
    if (worker.processor() >= threads) return;
    for (long block = worker.processor(); block < levels_.block_count(); block += threads) {
      run_block(worker, block, block + threads);
    }
  }

 private:
  Progress& progress_of(long block) { return progress_[block % sweep_.threads()]; }

  // Returns the progress that it then sees.
  std::int32_t await(long block, std::int32_t steps) {
    const std::atomic<std::int32_t>& done = progress_of(block).steps;
    for (int spins = 0;; spins = std::min(spins + 1, kSpinsBeforeYield)) {
      if (const std::int32_t seen = done.load(std::memory_order_acquire); seen >= steps) return seen;
      if (spins == kSpinsBeforeYield) std::this_thread::yield();
    }
  }

  void run_block(const Crew::Worker& worker, long block, long next_block) {
    const Range steps = levels_.steps_of(block);
    const auto part = static_cast<int>(block % sweep_.threads());
    Lookahead lookahead(loop_, sweep_, next_block, steps.size());
    std::int32_t seen_steps = 0, seen_blocks = 0;
    for (long step = steps.first; step < steps.end; ++step) {
      const Levels::Step& own = levels_.steps[step];
      if (own.wait > seen_steps) seen_steps = await(block - 1, own.wait);
      if (own.far_wait > seen_blocks) {
        seen_blocks = own.far_wait;
        await(seen_blocks - 1, levels_.blocks[seen_blocks].first_step);
      }
      lookahead.advance();
      run_step(worker, part, step);
      progress_[part].steps.store(static_cast<std::int32_t>(step + 1), std::memory_order_release);
    }
  }

  void run_step(const Crew::Worker& worker, int part, long step) const {
    const std::span rows = levels_.rows_of_step(step);
    if (sweep_.copy() == nullptr) return worker.run_listed(part, rows, nullptr, nullptr);
    alignas(simd::kCacheLine) std::array<double, kMostRows> results;
    for (long first = 0; first < std::ssize(rows); first += kMostRows) {
      const Range strip = {first, std::min(std::ssize(rows), first + kMostRows)};
      sweep_.copy()->multiply(loop_.product, step, strip, results.data());
      worker.run_listed(part, rows.subspan(first, strip.size()), results.data(), checker_);
    }
  }

  const Loop& loop_;
  const Sweep& sweep_;
  const Levels& levels_;
  const Checker* checker_;
  std::vector<Progress> progress_;
};

}  // namespace

void run_sweep(const Crew& crew, const Sweep& sweep, const Checker* checker) {
  Sweeper sweeper(crew.loop(), sweep, checker);
  crew.reset_partials(0, sweep.threads());
  crew.at_most(sweep.threads()).run([&](const Crew::Worker& worker) { sweeper.work(worker); });
}

}  // namespace quartet::detail
