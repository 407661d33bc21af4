#include "runtime/threads/block_run.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "runtime/formats/csr/block_kernel.h"
#include "runtime/formats/csr/gait.h"
#include "runtime/plans/check.h"
#include "runtime/support/settings.h"
#include "runtime/threads/output.h"

namespace quartet::detail {
namespace {

namespace csr = formats::csr;

// For less work, in entries, testing the overlap costs more than the kernel gains.
constexpr long kLeastWork = 1024;
// A row's sums lie on the stack. The user's own loop over a wider block is well vectorised.
constexpr long kMostWidth = 1024;
// The sums of one strip. With few, the stores of one strip overlap the loads of the next; with more, calls
// are saved.
constexpr long kStripSums = 256;
// A source with fewer elements in use is taken to stay in the nearer caches.
constexpr long kCachedSource = 1 << 17;

template <class T>
class BlockRunner {
 public:
  BlockRunner(const Crew::Worker& worker, bool fetches_source)
      : worker_(worker),
        loop_(worker.loop()),
        form_(loop_.block),
        kernel_(csr::find_block_kernel(loop_)),
        fetches_source_(fetches_source),
        is_contiguous_(form_.output.spacing == form_.width &&
                       (!form_.has_addend || form_.addend.spacing == form_.width)),
        is_plain_(is_contiguous_ && !form_.has_addend && form_.options.starts_at_zero &&
                  form_.options.alpha == 1),
        output_(address_of(row_of(form_.output, 0)), form_.scalar, loop_.rows.count() * form_.width) {}

  void run(int part, Range rows) {
    const long rows_per_strip = std::max(kStripSums / form_.width, 1L),
               readable = csr::bound_of(loop_.csr, rows.end);
    for (long first = rows.first; first < rows.end; first += rows_per_strip) {
      const Range strip = {first, std::min(rows.end, first + rows_per_strip)};
      const std::span bounds(bounds_.data(), strip.size() + 1);
      csr::read_bounds(loop_.csr, first, bounds);
      kernel_(loop_, {bounds, readable, fetches_source_, sums_.data()});
      if (settings().check) {
        check(part, strip);
      } else if (is_plain_) {
        output_.store({strip.first * form_.width, strip.end * form_.width}, sums_.data());
      } else {
        blend(strip);
      }
    }
    output_.flush();
  }

 private:
  T* row_of(Block<void> block, long row) const {
    return const_cast<T*>(at(static_cast<const T*>(block.first), loop_.rows.counter(row) * block.spacing));
  }

  // As many rows at a time as lie side by side.
  void blend(Range strip) const {
    const auto is_written = [&](long k) {
      return !form_.options.skips_empty_rows || bounds_[k] < bounds_[k + 1];
    };
    for (long k = 0, end = 1; k < strip.size(); k = end++) {
      if (!is_written(k)) continue;
      while (is_contiguous_ && end < strip.size() && is_written(end)) ++end;
      csr::blend(form_, &sums_[k * form_.width], row_of(form_.addend, strip.first + k),
                 row_of(form_.output, strip.first + k), (end - k) * form_.width);
    }
  }

  // The user's own statements write the output, and the kernel must agree with them.
  void check(int part, Range strip) {
    for (long k = 0; k < strip.size(); ++k) {
      const long row = strip.first + k;
      if (form_.options.skips_empty_rows && bounds_[k] >= bounds_[k + 1]) continue;
      T* const by_kernel = &sums_[k * form_.width];
      std::array<T, kMostWidth> addend;
      std::fill_n(addend.begin(), form_.width, T());
      if (form_.has_addend) std::copy_n(row_of(form_.addend, row), form_.width, addend.begin());
      csr::blend(form_, by_kernel, addend.data(), by_kernel, form_.width);
      worker_.run_rows(part, {row, row + 1});
      for (long lane = 0; lane < form_.width; ++lane) {
        const double as_written = row_of(form_.output, row)[lane];
        const Rounding rounding = {std::max(bounds_[k + 1] - bounds_[k], 0L) + 1,
                                   magnitude(k, lane) + std::abs(form_.beta * addend[lane]),
                                   std::is_same_v<T, float>};
        if (!rounding.explains(std::abs(by_kernel[lane] - as_written)))
          report_disagreement(*loop_.site, "row " + std::to_string(loop_.rows.counter(row)), by_kernel[lane],
                              as_written);
      }
    }
  }

  // Of the terms of one lane in the strip's k-th row. A small alpha does not undo an overflow.
  double magnitude(long k, long lane) const {
    double total = 0;
    for (long entry = bounds_[k]; entry < bounds_[k + 1]; ++entry) {
      const double value = loop_.csr.value_size != 0 ? static_cast<const T*>(loop_.csr.values)[entry] : 1;
      const long column = csr::index_at(loop_.csr.columns, entry);
      total += std::abs(value *
                        *at(static_cast<const T*>(form_.source.first), column * form_.source.spacing + lane));
    }
    return total * std::abs(form_.options.scale) * std::max(std::abs(form_.options.alpha), 1.0);
  }

  const Crew::Worker& worker_;
  const Loop& loop_;
  const BlockForm& form_;
  csr::BlockKernel kernel_;
  bool fetches_source_;
  bool is_contiguous_;  // the rows of the output, and of the addend, follow one another
  bool is_plain_;       // and the sums are only stored
  Output output_;
  std::array<long, kStripSums + 1> bounds_;
  alignas(simd::kCacheLine) std::array<T, kMostWidth> sums_;
};

}  // namespace

bool has_block_kernel(const Loop& loop, long work) {
  const BlockForm& form = loop.block;
  return form.width > 0 && form.width <= kMostWidth && std::labs(form.output.spacing) >= form.width &&
         work >= kLeastWork && csr::find_block_kernel(loop) != nullptr;
}

void run_block_product(const Crew& crew, Cuts cuts) {
  const Loop& loop = crew.loop();
  const long rows = loop.rows.count();
  const bool fetches_source =
      rows * loop.block.width > kCachedSource && csr::has_scattered_columns(loop.csr, rows);
  crew.run([&](const Crew::Worker& worker) {
    const auto run_as = [&]<class T>(T /*zero*/) {
      BlockRunner<T> runner(worker, fetches_source);
      worker.for_own_parts(part_count(cuts), [&](int part) { runner.run(part, rows_of(cuts, part)); });
    };
    loop.block.scalar == Scalar::float32 ? run_as(0.0F) : run_as(0.0);
  });
}

}  // namespace quartet::detail
