#include "runtime/threads/in_place.h"

#include <utility>

#include "runtime/formats/csr/variant.h"
#include "runtime/formats/read_ahead.h"
#include "runtime/formats/survey.h"
#include "runtime/threads/scatter.h"

namespace quartet::detail {
namespace {

// A strip's columns should still be in cache if they are read a second time. Shorter strips cost more calls.
constexpr long kStripWork = 8192;
// For a smaller matrix, which sits in cache, a kernel gains less than handing its results over costs.
constexpr long kLeastKernelWork = 1 << 16;
// A smaller matrix stays in cache.
constexpr long kLeastReadAheadWork = 1 << 20;
// The body is interrupted to prefetch after this many entries. A longer burst would have to wait for memory.
constexpr long kEntriesPerBurst = 192;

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
      rows_per_strip_(std::clamp(kStripWork / (work / loop.rows.count + 1), 1L, kMostRows)),
      reads_ahead_(work >= kLeastReadAheadWork && formats::csr::has_wide_indices(loop.csr)) {
  const std::span accesses = loop.all_accesses();
  const auto written = std::ranges::find_if(accesses, [](const Access& access) {
    return access.use == Use::write && access.kind == Access::Kind::strided;
  });
  if (written != accesses.end()) output_ = {written->base, stride_of(loop, *written)};
}

Span InPlaceStrips::multiply(Range strip, void* results) const {
  return kernel_.multiply(strip.first, static_cast<int>(strip.size()), results,
                          {output_.first + strip.first * output_.stride, output_.stride});
}

void InPlaceStrips::run_reading_ahead(const LoopTeam::Worker& worker, int part, Range strip,
                                      long end_row) const {
  if (!reads_ahead_) return worker.run_rows(part, strip);
  const CsrArrays& csr = loop_.csr;
  const long next_end = std::min(end_row, strip.end + rows_per_strip_);
  const long first = formats::csr::bound_of(csr, strip.end);
  const long entries = std::clamp(formats::csr::bound_of(csr, next_end) - first, 1L, 2 * kStripWork);
  const long burst_rows = std::max(strip.size() * kEntriesPerBurst / entries, 1L);
  const long burst_entries = std::min(entries * burst_rows / strip.size() + 1, entries);
  const bool is_dense = output_.stride > 0 && std::cmp_less(output_.stride, simd::kCacheLine);
  formats::ReadAhead columns(csr.columns.data, csr.columns.size, first);
  formats::ReadAhead bounds(csr.starts.data, csr.starts.size, strip.end);
  formats::ReadAhead output(pointer_to<void>(output_.first), is_dense ? output_.stride : 0, strip.end);
  for (long row = strip.first; row < strip.end; row += burst_rows) {
    const Range rows = {row, std::min(row + burst_rows, strip.end)};
    columns.advance(burst_entries);
    bounds.advance(rows.size());
    output.advance(rows.size());
    worker.run_strip(part, rows, nullptr, nullptr);
  }
}

void InPlaceStrips::store_sums(Range rows) const {
  for (long first = rows.first; first < rows.end; first += rows_per_strip_) {
    const long count = std::min(rows.end - first, rows_per_strip_);
    const Address output = loop_.product.output + first * formats::scalar_bytes(loop_.product.scalar);
    kernel_.multiply(first, static_cast<int>(count), pointer_to<void>(output), {}, true);
  }
}

void InPlaceStrips::run_all(const LoopTeam& team, Partition partition) const {
  team.reset_partials(0, part_count(partition));
  team.run_body([&](const LoopTeam::Worker& worker) {
    worker.for_own_parts(part_count(partition), [&](int part) {
      clear_scatter_buffers(loop_, part);
      if (!kernel_) return worker.run_rows(part, rows_of(partition, part));
      if (loop_.product.output != 0 && checker_ == nullptr) return store_sums(rows_of(partition, part));
      OpenGate gate;
      run(worker, part, rows_of(partition, part), gate);
    });
  });
}

formats::csr::Kernel choose_in_place_kernel(const Loop& loop, long work) {
  if (work < kLeastKernelWork || !loop.is_gather()) return {};
  // Masked lanes multiply too, which could trap.
  if (!formats::csr::has_wide_indices(loop.csr) || loop.caller.modes.traps()) return {};
  const std::optional<formats::csr::KernelVariant> variant =
      formats::csr::choose_variant(loop.csr, loop.rows.count);
  // Looking out for NaNs costs a minimum or maximum more than vectors gain it.
  if (!variant ||
      (loop.product.semiring != Semiring::plus_times && variant != formats::csr::KernelVariant::staged))
    return {};
  return {loop.csr, loop.product, loop.rows.count, *variant};
}

}  // namespace quartet::detail
