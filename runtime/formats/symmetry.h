// One triangle of a symmetric matrix, without atomics.
//
// Two entries are a *symmetric pair*, and each other's *partners*, if each is the other's mirror image, their
// values have the same bits, and their rows are in one part. A format may keep the upper one alone, which is
// then *mirrored*: it also adds a term to its partner's row. That row comes later, so the term waits in the
// part's *partial-sum buffer*, which has a running total for each row within *reach* of the strip in hand.
#pragma once

#include "runtime/formats/format.h"

namespace quartet::formats {

// The partial-sum buffer must stay in the last cache.
inline constexpr std::int64_t kLongestReach = 1 << 18;

// Whether entries between these rows could be a pair, where the parts have equal shares of the entries.
bool may_be_pair(const MatrixView& matrix, int parts, std::int64_t row, std::int64_t other);

// The share of entries that have partners, from a small sample.
double paired_share(const MatrixView& matrix, int parts);

}  // namespace quartet::formats
