#include "runtime/plans/inspector.h"

#include <algorithm>
#include <atomic>
#include <limits>
#include <numeric>
#include <vector>

#include "runtime/formats/csr/kernels.h"
#include "runtime/formats/spans.h"
#include "runtime/formats/survey.h"
#include "runtime/overlap/touches.h"
#include "runtime/simd/hash.h"
#include "runtime/simd/semiring.h"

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

}  // namespace

InspectedMatrix::InspectedMatrix(const Loop& loop, Cuts cuts, const Team& team,
                                 std::optional<Span> known_columns) {
  view_.rows = loop.rows.count();
  view_.scalar = loop.product.scalar;
  view_.semiring = loop.product.semiring;
  if (loop.product.kind == ProductForm::Kind::gather) offsets_ = simd::Buffer<std::int64_t>(view_.rows + 1);
  if (!borrow(loop, team, known_columns)) copy(loop, cuts, team);
  view_.offsets = offsets_.span();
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
    view_.diagonal = near_column(is_square ? columns.low : loop.rows.first());
  }
  return obstacle_ == nullptr;
}

bool InspectedMatrix::borrow(const Loop& loop, const Team& team, std::optional<Span> known_columns) {
  const CsrArrays& csr = loop.csr;
  if (loop.product.kind != ProductForm::Kind::gather || !formats::csr::has_shared_bounds(csr) ||
      csr.columns.size != sizeof(std::uint32_t) || csr.starts.size < 4 || csr.options.negated ||
      !formats::csr::has_values_of(csr, view_.scalar)) {
    return false;
  }
  const auto copy_bounds = csr.starts.size == 8   ? copy_offsets<std::int64_t>
                           : csr.starts.is_signed ? copy_offsets<std::int32_t>
                                                  : copy_offsets<std::uint32_t>;
  if (!copy_bounds(csr.starts.data, offsets_.span(), team)) return false;

  const long first = formats::csr::index_span(csr.starts, 0, 1).low - csr.options.entry_base;
  const long entries = offsets_[view_.rows];
  const Span columns =
      known_columns ? *known_columns : formats::span_of(csr.columns, {first, first + entries}, team);
  if (!place_columns(loop, columns, entries)) return true;
  if (column_base_ != 0) return false;

  borrowed_columns_ = columns;
  view_.column = {static_cast<const std::uint32_t*>(csr.columns.data) + first,
                  static_cast<std::size_t>(entries)};
  if (csr.value_size != 0)
    view_.values = at(static_cast<const std::byte*>(csr.values), first * csr.value_size);
  return true;
}

void InspectedMatrix::copy(const Loop& loop, Cuts cuts, const Team& team) {
  std::vector<EntryWalker> walkers(part_count(cuts));
  const auto walk_all = [&] {
    team.for_each(part_count(cuts), [&](std::int64_t part) {
      loop.walk.entries(loop.walk.object, loop.rows, cuts[part], cuts[part + 1], walkers[part]);
    });
  };
  walk_all();
  EntryWalker all;
  for (EntryWalker& walker : walkers) {
    all.count += std::exchange(walker.count, all.count);
    all.has_values |= walker.has_values;
    formats::join(all.column_span, walker.column_span);
    formats::join(all.target_span, walker.target_span);
  }
  if (!place_columns(loop, all.column_span, all.count)) return;

  const bool transposed = loop.product.kind == ProductForm::Kind::transposed;
  simd::Buffer<std::uint32_t> targets;
  if (transposed) {
    if (!fits_32_bits(all.target_span) || !worth_a_buffer(all.target_span, all.count)) {
      obstacle_ = "too few of the targets are in use";
      return;
    }
    target_base_ = all.target_span.low;
    view_.rows = all.target_span.high - target_base_ + 1;
    view_.diagonal = near_column(target_base_);
    targets = simd::Buffer<std::uint32_t>(all.count);
  } else {
    offsets_[0] = 0;
  }
  columns_ = simd::Buffer<std::uint32_t>(all.count);
  if (all.has_values) values_ = simd::Buffer<std::byte>(all.count * formats::scalar_bytes(view_.scalar));
  for (EntryWalker& walker : walkers) {
    walker.row_ends = transposed ? nullptr : offsets_.data() + 1;
    walker.columns = columns_.data();
    walker.targets = targets.data();
    walker.values = values_.data();
    walker.column_base = column_base_;
    walker.target_base = target_base_;
    walker.scalar = view_.scalar;
    walker.neutral_value = view_.semiring == Semiring::min_plus ? -0.0 : 1.0;
  }
  walk_all();
  if (transposed) transpose(targets, team);
  view_.column = columns_.span();
  view_.values = values_.data();
}

// A stable counting sort. Each thread reads all the targets, and moves the entries of its own range of them.
void InspectedMatrix::transpose(const simd::Buffer<std::uint32_t>& targets, const Team& team) {
  const auto for_each_entry = [&](const auto& visit) {
    for_each_share(team, view_.rows, [&](Range own) {
      for (std::size_t entry = 0; entry < targets.size(); ++entry) {
        if (targets[entry] >= own.first && targets[entry] < own.end) visit(entry, targets[entry]);
      }
    });
  };
  offsets_ = simd::Buffer<std::int64_t>(view_.rows + 1);
  std::ranges::fill(offsets_.span(), 0);
  // next[t] is in turn row t's length, its start, and its end, which is the start of row t + 1.
  const std::span next = offsets_.span().subspan(1);
  for_each_entry([&](std::size_t /*entry*/, std::uint32_t target) { ++next[target]; });
  std::exclusive_scan(next.begin(), next.end(), next.begin(), std::int64_t{0});

  simd::Buffer<std::uint32_t> columns(columns_.size());
  simd::Buffer<std::byte> values;
  if (values_.size() > 0) values = simd::Buffer<std::byte>(values_.size());
  simd::visit_scalar(view_.scalar, [&]<class T>(T /*zero*/) {
    const auto* const from = reinterpret_cast<const T*>(values_.data());
    auto* const to = reinterpret_cast<T*>(values.data());
    for_each_entry([&](std::size_t entry, std::uint32_t target) {
      const std::int64_t place = next[target]++;
      columns[place] = columns_[entry];
      if (to != nullptr) to[place] = from[entry];
    });
  });
  columns_ = std::move(columns);
  values_ = std::move(values);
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
