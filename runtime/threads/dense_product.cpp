#include "runtime/threads/dense_product.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "runtime/formats/csr/block_kernel.h"
#include "runtime/formats/csr/variant.h"
#include "runtime/formats/read_ahead.h"
#include "runtime/formats/survey.h"
#include "runtime/plans/check.h"
#include "runtime/support/settings.h"
#include "runtime/threads/output.h"

namespace quartet::detail {
namespace {

namespace csr = formats::csr;

// For less work, in entries, testing the overlap costs more than the kernel gains.
constexpr long kLeastWork = 1024;
// The user's own loop over a wider block is well vectorised.
constexpr long kMostWidth = 1024;
// A strip may be gone through more than once, so it should stay in cache.
constexpr long kMostStripRows = 256, kStripElements = 8192;
// Fetching a smaller source ahead costs more than it gains. That takes more where a row of it is under a
// line.
constexpr std::size_t kLeastFetchedBytes = 1 << 20, kLeastFetchedNarrowBytes = 1 << 22;

template <class T>
class DenseProductRunner {
 public:
  DenseProductRunner(const LoopTeam::Worker& worker, const csr::BlockStrip& manner)
      : worker_(worker),
        loop_(worker.loop()),
        form_(loop_.dense),
        kernel_(csr::find_block_kernel(loop_)),
        strip_(manner) {}

  void run(int part, Range rows) {
    const long rows_per_strip = settings().check ? 1 : std::min(kStripElements / form_.width, kMostStripRows);
    strip_.readable = csr::bound_of(loop_.csr, rows.end);
    formats::ReadAhead later_bounds(loop_.csr.starts.data, loop_.csr.starts.size,
                                    rows.first + rows_per_strip);
    for (long first = rows.first; first < rows.end; first += rows_per_strip) {
      const std::span bounds(bounds_.data(), std::min(rows.end - first, rows_per_strip) + 1);
      csr::read_bounds(loop_.csr, first, bounds);
      later_bounds.advance(rows_per_strip);
      strip_.bounds = bounds;
      strip_.output = {row_of(form_.output, first), form_.output.spacing};
      strip_.addend = {row_of(form_.addend, first), form_.addend.spacing};
      settings().check ? check(part, first) : kernel_(loop_, strip_);
    }
    if (strip_.streams) csr::flush_streams();
  }

 private:
  const T* row_of(QuartetDenseMatrix block, long row) const {
    return at(static_cast<const T*>(block.first), loop_.rows.counter(row) * block.spacing);
  }

  // The user's own statements write the row, and the kernel must agree with them.
  void check(int part, long row) {
    if (form_.options.skips_empty_rows && bounds_[0] >= bounds_[1]) return;
    std::array<T, kMostWidth> by_kernel, addend = {};
    if (form_.has_addend) std::copy_n(row_of(form_.addend, row), form_.width, addend.begin());
    strip_.output.first = by_kernel.data();
    kernel_(loop_, strip_);
    worker_.run_rows(part, {row, row + 1});
    for (long lane = 0; lane < form_.width; ++lane) {
      const double as_written = row_of(form_.output, row)[lane];
      const Rounding rounding = {std::max(bounds_[1] - bounds_[0], 0L) + 1,
                                 magnitude(lane) + std::abs(form_.beta * addend[lane]),
                                 std::is_same_v<T, float>};
      if (!rounding.explains(std::abs(by_kernel[lane] - as_written)))
        report_disagreement(*loop_.site, "row " + std::to_string(loop_.rows.counter(row)), by_kernel[lane],
                            as_written);
    }
  }

  // Of the terms of one lane in the strip's only row. A small alpha does not undo an overflow.
  double magnitude(long lane) const {
    double total = 0;
    for (long entry = bounds_[0]; entry < bounds_[1]; ++entry) {
      const double value = loop_.csr.value_size != 0 ? static_cast<const T*>(loop_.csr.values)[entry] : 1;
      const long column = csr::index_at(loop_.csr.columns, entry);
      total += std::abs(value *
                        *at(static_cast<const T*>(form_.source.first), column * form_.source.spacing + lane));
    }
    return total * std::abs(form_.options.scale) * std::max(std::abs(form_.options.alpha), 1.0);
  }

  const LoopTeam::Worker& worker_;
  const Loop& loop_;
  const QuartetDenseProduct& form_;
  csr::BlockKernel kernel_;
  csr::BlockStrip strip_;
  std::array<long, kMostStripRows + 1> bounds_;
};

}  // namespace

bool has_dense_kernel(const Loop& loop, long work) {
  const QuartetDenseProduct& form = loop.dense;
  return form.width > 0 && form.width <= kMostWidth && std::labs(form.output.spacing) >= form.width &&
         work >= kLeastWork && csr::find_block_kernel(loop) != nullptr;
}

void run_dense_product(const LoopTeam& team, Partition partition) {
  const Loop& loop = team.loop();
  const QuartetDenseProduct& form = loop.dense;
  const long rows = loop.rows.count;
  // The source is taken to be as large as the output.
  const std::size_t row_bytes = form.width * formats::scalar_bytes(form.scalar), bytes = rows * row_bytes;
  const csr::BlockStrip manner = {
      .bounds = {},
      .fetches_source =
          bytes > (row_bytes < simd::kCacheLine ? kLeastFetchedNarrowBytes : kLeastFetchedBytes) &&
          csr::has_scattered_columns(loop.csr, rows),
      // Streaming is slow where a cache line must wait for further rows.
      .streams = !form.has_addend && row_bytes >= simd::kCacheLine && form.output.spacing == form.width &&
                 outgrows_cache(bytes)};
  team.run_body([&](const LoopTeam::Worker& worker) {
    const auto run_as = [&]<class T>(T /*zero*/) {
      DenseProductRunner<T> runner(worker, manner);
      worker.for_own_parts(part_count(partition),
                           [&](int part) { runner.run(part, rows_of(partition, part)); });
    };
    form.scalar == Scalar::float32 ? run_as(0.0F) : run_as(0.0);
  });
}

}  // namespace quartet::detail
