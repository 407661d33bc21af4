#include "runtime/threads/in_place.h"

#include "runtime/threads/scatter.h"

namespace quartet::detail {
namespace {

// A strip's columns should still be in the first-level cache when they are read a second time.
constexpr long kStripWork = 4096;
// For a smaller matrix, which sits in cache, a kernel gains less than handing its results over costs.
constexpr long kLeastKernelWork = 1 << 16;

}  // namespace

InPlaceStrips::InPlaceStrips(const Loop& loop, long work, formats::csr::Kernel kernel, const Checker* checker)
    : loop_(loop),
      kernel_(kernel),
      checker_(checker),
      rows_per_strip_(std::clamp(kStripWork / (work / loop.rows.count() + 1), 1L, kMostRows)) {}

void InPlaceStrips::run_all(const Crew& crew, Cuts cuts) const {
  crew.reset_partials(0, part_count(cuts));
  crew.run([&](const Crew::Worker& worker) {
    worker.for_own_parts(part_count(cuts), [&](int part) {
      clear_scatter_buffers(loop_, part);
      if (kernel_ == nullptr) return worker.run_rows(part, rows_of(cuts, part));
      run(worker, part, rows_of(cuts, part), [](Range /*strip*/) { return true; });
    });
  });
}

formats::csr::Kernel choose_in_place_kernel(const Loop& loop, long work) {
  if (work < kLeastKernelWork || loop.consecutive.kernel == nullptr || loop.walk.object == nullptr)
    return nullptr;
  return formats::csr::find_kernel(loop.csr, loop.product);
}

}  // namespace quartet::detail
