// The strip of a sweep. Its rows may depend on one another, so a kernel can sum beforehand only their *far*
// terms, whose sources are settled. The *near* terms are added when the row's turn comes.
#pragma once

#include <cstdint>

#include "quartet/semiring.h"
#include "quartet/strip.h"

namespace quartet::detail {

// What a sweep passes as StripData::results.
struct SweepTerms {
  // A row's far sum is far[far_step * its number in listed_rows].
  const void* far;
  long far_step;
  // The near entries of the k-th row are those from bounds[k] up to bounds[k + 1].
  const std::uint32_t* bounds;
  const std::int32_t* columns;
  const void* values;  // null if a term is just source[column]
  const void* source;
  const void* picks;  // one for each row; null if no row has any
};

// Each byte of a row's pick if it has none. The row then runs its own entry loop, as it does if that is its
// value.
inline constexpr unsigned char kNoPick = 0xFF;

template <class Result>
class KernelStrip<Result, true> : public Strip<true> {
 public:
  explicit KernelStrip(const StripData& data)
      : Strip<true>(data), terms_(*static_cast<const SweepTerms*>(data.results)) {}

  template <class Op, class Total>
  bool fold(Op op, Total& total, int k) const {
    return fold_result<Op>(total, result(op, k));
  }

  template <class Op>
  bool fold(Op op, Result& total, int k, Result& variable) const {
    if (terms_.picks == nullptr) return false;
    const Result& pick = picked(k, variable);
    constexpr unsigned char kNone[] = {kNoPick, kNoPick, kNoPick, kNoPick};
    if (__builtin_memcmp(&pick, kNone, sizeof kNone) == 0 || !fold(op, total, k)) return false;
    variable = pick;
    return true;
  }

  const Result& picked(int k, const Result& /*in_place*/) const {
    return static_cast<const Result*>(terms_.picks)[k];
  }

  template <class Op>
  Result result(Op /*op*/, int k) const {
    using Ring = AlgebraFoldedBy<Op>;
    const auto* const values = static_cast<const Result*>(terms_.values);
    const auto* const source = static_cast<const Result*>(terms_.source);
    Result sum = static_cast<const Result*>(terms_.far)[terms_.far_step * data().listed_rows[k]];
    long entry = terms_.bounds[k];
    const long end = terms_.bounds[k + 1];
    if (values == nullptr) {
      for (; entry < end; ++entry) sum = Ring::add(sum, source[terms_.columns[entry]]);
    } else {
      for (; entry < end; ++entry)
        sum = Ring::add(sum, Ring::term(values[entry], source[terms_.columns[entry]]));
    }
    return sum;
  }

 private:
  SweepTerms terms_;
};

}  // namespace quartet::detail
