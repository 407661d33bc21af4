#include "runtime/plans/inspected_matrix.h"

#include <algorithm>
#include <atomic>
#include <limits>
#include <utility>
#include <vector>

#include "quartet/sweep_strip.h"
#include "runtime/dependence/touches.h"
#include "runtime/formats/csr/kernels.h"
#include "runtime/formats/csr/spans.h"
#include "runtime/formats/survey.h"
#include "runtime/simd/hash.h"

namespace quartet::detail {
namespace {

// A buffer with an element for each index in a span may have this many for each entry, plus a fixed
// allowance.
constexpr unsigned long kSpanPerEntry = 16;
constexpr unsigned long kFreeSpan = 1 << 20;

// One less than the number of indices in the span.
unsigned long width_of(Span span) {
  return static_cast<unsigned long>(span.high) - static_cast<unsigned long>(span.low);
}

bool fits_32_bits(Span span) { return width_of(span) < std::numeric_limits<std::uint32_t>::max(); }

bool worth_a_buffer(Span span, std::int64_t entries) {
  return width_of(span) < kFreeSpan + kSpanPerEntry * static_cast<unsigned long>(entries);
}

void inspect_parts(const Loop& loop, Partition partition, const Team& team,
                   std::span<EntryVisitor> visitors) {
  team.for_each(part_count(partition), [&](std::int64_t part) {
    loop.inspect({partition[part], partition[part + 1]}, visitors[part]);
  });
}

// False unless the bounds never fall.
template <class Bound>
bool copy_offsets(const void* data, std::span<std::int64_t> offsets, const Team& team) {
  const auto* const bounds = static_cast<const Bound*>(data);
  std::atomic<bool> rising = true;
  offsets[0] = 0;
  for_each_share(team, std::ssize(offsets) - 1, [&](Range rows) {
    bool falls = false;
    for (long row = rows.first; row < rows.end; ++row) {
      offsets[row + 1] = static_cast<std::int64_t>(bounds[row + 1]) - static_cast<std::int64_t>(bounds[0]);
      falls |= bounds[row + 1] < bounds[row];
    }
    if (falls) rising = false;
  });
  return rising;
}

template <class Column>
void copy_columns(const void* data, long base, std::span<std::uint32_t> columns, const Team& team) {
  const auto* const given = static_cast<const Column*>(data);
  for_each_share(team, std::ssize(columns), [&](Range own) {
    std::transform(given + own.first, given + own.end, columns.data() + own.first,
                   [base](Column column) { return static_cast<std::uint32_t>(column - base); });
  });
}

}  // namespace

InspectedMatrix::InspectedMatrix(const Loop& loop, Partition partition, const Team& team,
                                 std::optional<Span> known_columns, std::size_t budget)
    : rows_(loop.rows) {
  view_.rows = loop.rows.count;
  view_.scalar = loop.product.scalar;
  view_.semiring = loop.product.semiring;
  view_.term = loop.product.term;
  if (loop.product.kind != ProductForm::Kind::scatter) offsets_ = simd::Buffer<std::int64_t>(view_.rows + 1);
  if (!borrow(loop, team, known_columns)) gather(loop, partition, team, budget);
  view_.offsets = offsets_.span();
}

formats::MatrixView InspectedMatrix::spendable_view() {
  formats::MatrixView view = view_;
  view.has_spare_values = values_.size() > 0;
  return view;
}

// In the view's numbers, or 0 if that is too far for any row to meet the view's columns from there.
std::int64_t InspectedMatrix::near_column(long column) const {
  long distance = 0;
  const bool overflows = __builtin_sub_overflow(column, column_base_, &distance);
  return !overflows && distance > -view_.rows && distance < view_.columns ? distance : 0;
}

bool InspectedMatrix::place_columns(const Loop& loop, Span columns, std::int64_t entries) {
  if (entries == 0) {
    obstacle_ = "the matrix has no entries";
  } else if (!fits_32_bits(columns)) {
    obstacle_ = "the columns span more than 32 bits";
  } else if (loop.product.evaluate != nullptr && !worth_a_buffer(columns, entries)) {
    obstacle_ = "too few of the columns are in use";
  } else {
    // Keeping the user's numbers lets the view borrow them.
    const bool near_zero = columns.low >= 0 && columns.low <= std::max<long>(columns.high / 2, entries) &&
                           fits_32_bits({0, columns.high});
    column_base_ = near_zero ? 0 : columns.low;
    view_.columns = columns.high - column_base_ + 1;
    // A square matrix may count its columns from 1, and a section may leave out its first rows.
    const bool is_square = columns.high - columns.low + 1 == view_.rows;
    view_.diagonal = near_column(is_square ? columns.low : loop.rows.first);
  }
  return obstacle_ == nullptr;
}

bool InspectedMatrix::is_plain(const Loop& loop) {
  const CsrArrays& csr = loop.csr;
  return (loop.product.kind == ProductForm::Kind::gather || loop.product.term != nullptr) &&
         formats::csr::has_shared_bounds(csr) && csr.columns.size >= 4 && csr.starts.size >= 4 &&
         !csr.options.negated && formats::csr::has_values_of(csr, loop.product.scalar);
}

bool InspectedMatrix::borrow(const Loop& loop, const Team& team, std::optional<Span> known_columns) {
  if (!is_plain(loop)) return false;
  const CsrArrays& csr = loop.csr;
  const auto copy_bounds = csr.starts.size == 8   ? copy_offsets<std::int64_t>
                           : csr.starts.is_signed ? copy_offsets<std::int32_t>
                                                  : copy_offsets<std::uint32_t>;
  if (!copy_bounds(csr.starts.data, offsets_.span(), team)) return false;

  const long first = formats::csr::index_span(csr.starts, 0, 1).low - csr.options.entry_base;
  const long entries = offsets_[view_.rows];
  const Span columns =
      known_columns ? *known_columns : formats::span_of(csr.columns, {first, first + entries}, team);
  if (!place_columns(loop, columns, entries)) return true;
  if (columns.low < 0) return false;

  const bool is_narrow = csr.columns.size == sizeof(std::uint32_t);
  const void* const given = at(static_cast<const std::byte*>(csr.columns.data), first * csr.columns.size);
  if (is_narrow && column_base_ == 0) {
    view_.column = {static_cast<const std::uint32_t*>(given), static_cast<std::size_t>(entries)};
    borrowed_columns_ = columns;
  } else {
    // Wide columns, and rows far down a matrix such as most ranks have, need no copy of the values.
    columns_ = simd::Buffer<std::uint32_t>(entries);
    (is_narrow ? copy_columns<std::uint32_t> : copy_columns<std::uint64_t>)(given, column_base_,
                                                                            columns_.span(), team);
    view_.column = columns_.span();
  }
  if (csr.value_size != 0)
    view_.values = at(static_cast<const std::byte*>(csr.values), first * csr.value_size);
  return true;
}

bool InspectedMatrix::place_targets(const EntryVisitor& all) {
  if (!fits_32_bits(all.target_span) || !worth_a_buffer(all.target_span, all.count)) {
    obstacle_ = "too few of the targets are in use";
    return false;
  }
  target_base_ = all.target_span.low;
  view_.rows = all.target_span.high - target_base_ + 1;
  view_.diagonal = near_column(target_base_);
  return true;
}

void InspectedMatrix::gather(const Loop& loop, Partition partition, const Team& team, std::size_t budget) {
  const bool is_scatter = loop.product.kind == ProductForm::Kind::scatter;
  const std::size_t value_size = formats::scalar_bytes(view_.scalar);
  EntryVisitor counter;
  if (!is_scatter) counter.row_ends = offsets_.data() + 1;
  std::vector visitors(part_count(partition), counter);
  inspect_parts(loop, partition, team, visitors);
  EntryVisitor all;
  for (EntryVisitor& visitor : visitors) {
    if (visitor.count > 0) {
      all.given_columns.join(visitor.given_columns, all.count * sizeof(std::uint32_t));
      all.given_values.join(visitor.given_values, all.count * value_size);
    }
    all.count += std::exchange(visitor.count, all.count);
    all.has_values |= visitor.has_values;
    all.has_picks |= visitor.has_picks;
    formats::join(all.column_span, visitor.column_span);
    formats::join(all.target_span, visitor.target_span);
  }
  if (!place_columns(loop, all.column_span, all.count) || (is_scatter && !place_targets(all))) return;

  // Rows often point into one array, and then that will do.
  const void* const columns = !is_scatter && column_base_ == 0 ? all.given_columns.array() : nullptr;
  const void* const values = !is_scatter ? all.given_values.array() : nullptr;
  const std::size_t column_count = columns == nullptr ? all.count : 0;
  const std::size_t planes = view_.term != nullptr ? view_.term->values : 1;
  const std::size_t value_bytes = all.has_values && values == nullptr ? planes * all.count * value_size : 0;
  if (column_count * sizeof(std::uint32_t) + value_bytes > budget) {
    obstacle_ = "gathering its entries would exceed QUARTET_PLAN_BYTES";
    return;
  }
  if (column_count > 0) columns_ = simd::Buffer<std::uint32_t>(column_count);
  if (value_bytes > 0) values_ = simd::Buffer<std::byte>(value_bytes);
  view_.column = {columns != nullptr ? static_cast<const std::uint32_t*>(columns) : columns_.data(),
                  static_cast<std::size_t>(all.count)};
  view_.values = values != nullptr ? values : values_.data();
  EntryVisitor storer;
  storer.columns = columns_.data();
  storer.values = values_.data();
  storer.plane_size = all.count;
  storer.column_base = column_base_;
  storer.target_base = target_base_;
  storer.scalar = view_.scalar;
  storer.neutral_value = view_.semiring == Semiring::min_plus ? -0.0 : 1.0;
  if (is_scatter) return sort_by_target(loop, partition, team, storer);

  offsets_[0] = 0;
  if (column_count == 0 && value_bytes == 0 && !all.has_picks) {
    return team.for_each(part_count(partition), [&](std::int64_t part) {
      for (long row = partition[part]; row < partition[part + 1]; ++row)
        offsets_[row + 1] += visitors[part].count;
    });
  }
  storer.row_ends = offsets_.data() + 1;
  if (all.has_picks) picks_ = simd::Buffer<std::byte>(view_.rows * value_size);
  std::ranges::fill(picks_.span(), std::byte{kNoPick});
  storer.picks = picks_.data();
  for (int part = 0; part < part_count(partition); ++part) {
    storer.count = visitors[part].count;
    storer.present_row = partition[part];
    visitors[part] = storer;
  }
  inspect_parts(loop, partition, team, visitors);
}

// A stable counting sort, with no copy of the entries in their first order. Each visitor has a counter for
// every target, so there are only as many visitors as a target has entries.
void InspectedMatrix::sort_by_target(const Loop& loop, Partition partition, const Team& team,
                                     const EntryVisitor& storer) {
  const long count = std::clamp<long>(std::ssize(view_.column) / view_.rows, 1, part_count(partition));
  std::vector<long> joined = {partition.front()};
  for (long k = 0; k < count; ++k) joined.push_back(partition[share_of(part_count(partition), k, count).end]);
  const simd::Buffer<std::int64_t> counters(count * view_.rows);
  const auto counters_of = [&](long k) { return counters.span().subspan(k * view_.rows, view_.rows); };
  team.for_each(count, [&](long k) { std::ranges::fill(counters_of(k), 0); });
  const auto inspect_as = [&](const EntryVisitor& model) {
    std::vector visitors(count, model);
    for (long k = 0; k < count; ++k) visitors[k].next_of_target = counters_of(k).data();
    inspect_parts(loop, joined, team, visitors);
  };
  EntryVisitor counter;
  counter.target_base = target_base_;
  inspect_as(counter);

  offsets_ = simd::Buffer<std::int64_t>(view_.rows + 1);
  std::int64_t next = offsets_[0] = 0;
  for (std::int64_t target = 0; target < view_.rows; ++target) {
    for (long k = 0; k < count; ++k) next += std::exchange(counters_of(k)[target], next);
    offsets_[target + 1] = next;
  }
  inspect_as(storer);
}

std::uint64_t InspectedMatrix::pattern_hash(const Team& team) const {
  std::vector<std::uint64_t> hashes(team.threads());
  team.for_each(team.threads(), [&](std::int64_t share) {
    const auto hash_share = [&](auto array, std::uint64_t seed) {
      const Range own = share_of(std::ssize(array), share, team.threads());
      return hash_bytes(array.data() + own.first, own.size() * sizeof(array[0]), seed);
    };
    hashes[share] = hash_share(view_.column, hash_share(view_.offsets, 0));
  });
  hashes.insert(hashes.end(), {static_cast<std::uint64_t>(column_base_),
                               static_cast<std::uint64_t>(target_base_), view_.values != nullptr ? 1U : 0U});
  return digest_of(hashes).low;
}

}  // namespace quartet::detail
