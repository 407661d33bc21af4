#include "runtime/threads/in_place.h"

#include "runtime/threads/scatter.h"

namespace quartet::detail {
namespace {

// A strip's columns should still be in cache if they are read a second time. Shorter strips cost more calls.
constexpr long kStripWork = 8192;
// For a smaller matrix, which sits in cache, a kernel gains less than handing its results over costs.
constexpr long kLeastKernelWork = 1 << 16;

// A kernel works on eight entries at a time. On shorter rows it gains only by sparing mispredicted branches.
constexpr long kShortRow = 6;
constexpr long kRhythmSamples = 32;

// Whether rows are short, and mostly as long as their neighbours.
bool has_short_even_rows(const Loop& loop) {
  if (loop.offsets.call == nullptr || loop.rows.count() < 3) return false;
  const auto start = [&](long row) { return loop.offsets.call(loop.offsets.object, loop.rows.counter(row)); };
  long even = 0;
  for (long sample = 0; sample < kRhythmSamples; ++sample) {
    const long row = (loop.rows.count() - 3) * (2 * sample + 1) / (2 * kRhythmSamples);
    const long length = start(row + 1) - start(row);
    even += length < kShortRow && start(row + 2) - start(row + 1) == length;
  }
  return 4 * even >= 3 * kRhythmSamples;
}

struct OpenGate {
  static bool before_kernel(Range /*strip*/) { return true; }
  static bool before_body(Range /*strip*/, Span /*columns_read*/) { return true; }
};

}  // namespace

InPlaceStrips::InPlaceStrips(const Loop& loop, long work, const formats::csr::Kernel& kernel,
                             const Checker* checker)
    : loop_(loop),
      kernel_(kernel),
      checker_(checker),
      rows_per_strip_(std::clamp(kStripWork / (work / loop.rows.count() + 1), 1L, kMostRows)) {
  const std::span accesses(loop.accesses, loop.access_count);
  const auto written = std::ranges::find_if(accesses, [](const Access& access) {
    return access.use == Use::write && access.kind == Access::Kind::strided;
  });
  if (kernel && written != accesses.end()) output_ = {written->base, stride_of(loop, *written)};
}

Span InPlaceStrips::multiply(Range strip, void* results) const {
  return kernel_.multiply(strip.first, static_cast<int>(strip.size()), results,
                          {output_.first + strip.first * output_.stride, output_.stride});
}

void InPlaceStrips::run_all(const Crew& crew, Cuts cuts) const {
  crew.reset_partials(0, part_count(cuts));
  crew.run([&](const Crew::Worker& worker) {
    worker.for_own_parts(part_count(cuts), [&](int part) {
      clear_scatter_buffers(loop_, part);
      if (!kernel_) return worker.run_rows(part, rows_of(cuts, part));
      OpenGate gate;
      run(worker, part, rows_of(cuts, part), gate);
    });
  });
}

formats::csr::Kernel choose_in_place_kernel(const Loop& loop, long work) {
  if (work < kLeastKernelWork || loop.consecutive.kernel == nullptr || loop.walk.object == nullptr) return {};
  // Looking out for NaNs costs a minimum or maximum more than vectors gain it.
  if (loop.product.semiring != Semiring::plus_times || has_short_even_rows(loop)) return {};
  return {loop.csr, loop.product};
}

}  // namespace quartet::detail
