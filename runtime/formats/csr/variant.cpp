#include "runtime/formats/csr/variant.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/formats/format.h"

namespace quartet::formats::csr {
namespace {

// Each sample costs a cache miss or a few.
constexpr long kSamples = 32;
// A matrix with fewer entries is taken to stay in cache, where the count of instructions decides.
constexpr long kCachedEntries = 1 << 21;
// A column is at hand if one of so many entries before it has a column this close.
constexpr long kRecentEntries = 128, kNearColumns = 8;
// In a shorter row, a group's spare lanes cost more than the vector gains.
constexpr long kShortRow = 6;
// In a longer row, one mispredicted branch hardly counts.
constexpr long kLongRow = 24;

// Of the samples, in [0, items).
template <class Predicate>
long count_samples(long items, const Predicate& holds) {
  long count = 0;
  for (long sample = 0; sample < kSamples; ++sample)
    count += holds(items * (2 * sample + 1) / (2 * kSamples));
  return count;
}

// Whether most rows are as long as their neighbours.
bool has_even_rows(const detail::CsrArrays& matrix, long rows) {
  const auto length = [&](long row) { return bound_of(matrix, row + 1) - bound_of(matrix, row); };
  return rows > 1 && 4 * count_samples(rows - 1, [&](long row) { return length(row) == length(row + 1); }) >=
                         3 * kSamples;
}

}  // namespace

bool has_scattered_columns(const detail::CsrArrays& matrix, long rows) {
  const long first = bound_of(matrix, 0), entries = bound_of(matrix, rows) - first;
  if (entries <= kRecentEntries) return false;
  const long fresh = visit_wide_index(matrix.columns, [&]<class Column>(Column /*zero*/) {
    return count_samples(entries - kRecentEntries, [&](long sample) {
      const Column* const recent = static_cast<const Column*>(matrix.columns.data) + first + sample;
      const long column = recent[kRecentEntries];
      return std::none_of(recent, recent + kRecentEntries,
                          [&](long other) { return std::labs(other - column) <= kNearColumns; });
    });
  });
  return 8 * fresh > kSamples;
}

std::optional<KernelVariant> choose_variant(const detail::CsrArrays& matrix, long rows) {
  const long entries = bound_of(matrix, rows) - bound_of(matrix, 0);
  if (entries < kCachedEntries) {
    if (entries < kShortRow * rows && has_even_rows(matrix, rows)) return std::nullopt;
    return KernelVariant::grouped;
  }
  const bool is_predictable = entries >= kLongRow * rows || has_even_rows(matrix, rows);
  return is_predictable && !has_scattered_columns(matrix, rows) ? KernelVariant::streamed
                                                                : KernelVariant::staged;
}

}  // namespace quartet::formats::csr

// It keeps no copy, and is the unit of every Cost.
quartet::formats::Format quartet::formats::csr_format() {
  return {.estimate = [](const MatrixView& /*matrix*/, int /*threads*/) { return Cost(); }};
}
