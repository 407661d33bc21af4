#include "runtime/threads/packed_run.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "runtime/formats/read_ahead.h"
#include "runtime/simd/semiring.h"
#include "runtime/threads/output.h"
#include "runtime/threads/scatter.h"

namespace quartet::detail {
namespace {

// A short strip gives the hardware no time to learn that its targets are read in order.
constexpr long kTargetsAhead = 128;

// Calls `use(worker, part, rows, results)` for each strip.
template <class Use>
void multiply(const LoopTeam& team, const StoredProduct& product, const Use& use) {
  const Loop& loop = team.loop();
  team.run_body([&product, &loop, use, form = loop.product, modes = loop.caller.modes,
                 has_scatters = loop.scatter_count > 0](const LoopTeam::Worker& worker) {
    product.prepare(worker.loop(), worker.processor(), worker.count());
    worker.for_own_parts(part_count(product.partition()), [&](int part) {
      if (has_scatters) clear_scatter_buffers(loop, part);
      const simd::MaskedTraps masked(modes);
      const auto use_strip = [&](Range rows, const void* results) { use(worker, part, rows, results); };
      product.multiply(form, part, std::cref(use_strip));
    });
  });
}

// Whether the entry loop has entries, and surely does not trap on them.
template <class T>
bool settles_row(T result) {
  return std::isfinite(result) && !adds_nothing(result);
}

// Padding may raise any exception, so kernels run with traps masked. A row that could trap is then left to
// the user's entry loop.
template <class T>
void gather_under_traps(const LoopTeam& team, const StoredProduct& product, const Checker* checker) {
  const simd::FloatModes trapping = team.loop().caller.modes, masked = trapping.without_traps();
  multiply(team, product, [&](const LoopTeam::Worker& worker, int part, Range rows, const void* strip) {
    const simd::ScopedFloatModes callers(trapping, masked);
    const auto* const results = static_cast<const T*>(strip);
    for (long first = 0, end = 0; first < rows.size(); first = end) {
      const bool is_settled = settles_row(results[first]);
      end = std::find_if(results + first, results + rows.size(),
                         [&](T result) { return settles_row(result) != is_settled; }) -
            results;
      worker.run_strip(part, {rows.first + first, rows.first + end}, is_settled ? results + first : nullptr,
                       checker);
    }
  });
}

template <class Op, class T>
void fold_rows(T* target, Range rows, const T* results) {
  for (long row = rows.first; row < rows.end; ++row) fold_result<Op>(target[row], results[row - rows.first]);
}

template <class Op, class T>
bool all_would_fold(const T* target, Range rows, const T* results) {
  for (long row = rows.first; row < rows.end; ++row) {
    T total = target[row];
    if (!fold_result<Op>(total, results[row - rows.first])) return false;
  }
  return true;
}

template <class Op, class T>
bool combine_into(T* target, const LoopTeam& team, const StoredProduct& product, const Checker* checker) {
  constexpr bool kAlwaysFolds = std::is_same_v<Op, Sum> && !kIsComplex<T>;
  const long targets = product.partition().back();
  T* const pending = kAlwaysFolds ? nullptr : reinterpret_cast<T*>(scratch_memory(targets * sizeof(T)));
  std::atomic<bool> folds = true;
  multiply(team, product,
           [&](const LoopTeam::Worker& /*worker*/, int /*part*/, Range rows, const void* strip) {
             const auto* const results = static_cast<const T*>(strip);
             for (long row = rows.first; checker != nullptr && row < rows.end; ++row) {
               checker->compare(row, results[row - rows.first]);
             }
             if constexpr (kAlwaysFolds) {
               fold_rows<Op>(target, rows, results);
               if (rows.size() <= kTargetsAhead)
                 formats::ReadAhead(target, sizeof(T), rows.end + kTargetsAhead).advance(rows.size());
             } else {
               if (!all_would_fold<Op>(target, rows, results)) folds = false;
               std::copy_n(results, rows.size(), pending + rows.first);
             }
           });
  if (kAlwaysFolds) return true;
  if (!product.folds_everywhere(folds)) return false;
  for_each_share(team, targets, [&](Range rows) { fold_rows<Op>(target, rows, pending + rows.first); });
  return true;
}

}  // namespace

void run_gather(const LoopTeam& team, const StoredProduct& product, const Checker* checker) {
  if (team.loop().product.output != 0 && checker == nullptr && !team.loop().caller.modes.traps()) {
    const Output output(team.loop(), product.bytes());
    return multiply(
        team, product,
        [output, &product](const LoopTeam::Worker& /*worker*/, int part, Range rows, const void* results) {
          output.store(rows, results);
          if (rows.end == product.partition()[part + 1]) output.flush();
        });
  }
  team.reset_partials(0, part_count(product.partition()));
  if (team.loop().caller.modes.traps()) {
    const bool is_single = team.loop().product.scalar == Scalar::float32;
    return (is_single ? gather_under_traps<float> : gather_under_traps<double>)(team, product, checker);
  }
  multiply(team, product,
           [checker](const LoopTeam::Worker& worker, int part, Range rows, const void* results) {
             worker.run_strip(part, rows, results, checker);
           });
}

bool run_scatter(const LoopTeam& team, const StoredProduct& product, const Checker* checker) {
  const ProductForm& form = team.loop().product;
  return simd::visit_scalar(form.scalar, [&]<class T>(T /*zero*/) {
    T* const target = pointer_to<T>(form.target + static_cast<Address>(product.target_base()) * sizeof(T));
    if constexpr (!kIsComplex<T>) {
      if (form.semiring == Semiring::min_plus) return combine_into<Min>(target, team, product, checker);
      if (form.semiring == Semiring::max_times) return combine_into<Max>(target, team, product, checker);
    }
    return combine_into<Sum>(target, team, product, checker);
  });
}

}  // namespace quartet::detail
