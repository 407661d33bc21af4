#include "runtime/formats/column_order.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "runtime/support/parts.h"

namespace quartet::formats {
namespace {

// Reordering the source costs about as much for a column as the product does for an entry.
constexpr std::int64_t kLeastMeanDegree = 3;
// It pays when one column in kHotFraction holds kLeastHotShare of the entries.
constexpr std::int64_t kHotFraction = 8;
constexpr double kLeastHotShare = 0.45;

// A column's *heat* is the bit width of its degree: 0 if it is not in use.
// The coldest share one heat, since each heat costs a sweep over the source whenever it is reordered.
constexpr int kHeats = 33;
constexpr std::uint64_t kColdestDegree = 7;

struct Tally {
  std::array<std::int64_t, kHeats> columns{};
  std::array<std::int64_t, kHeats> entries{};
};

// Each counter sees one share of the entries. Together they take less memory than the entries do.
std::vector<simd::Buffer<std::uint32_t>> count_degrees(const MatrixView& matrix, const Team& team) {
  const std::int64_t entries = std::ssize(matrix.column);
  const std::int64_t threads = std::min<std::int64_t>(team.threads(), entries / matrix.columns);
  std::vector<simd::Buffer<std::uint32_t>> counters(std::max(threads, entries / UINT32_MAX + 1));
  try_each(team, std::ssize(counters), [&](long share) {
    const auto [begin, end] = detail::share_of(entries, share, std::ssize(counters));
    simd::Buffer<std::uint32_t> degree(matrix.columns);
    std::ranges::fill(degree.span(), 0);
    for (const std::uint32_t column : matrix.column.subspan(begin, end - begin)) ++degree[column];
    counters[share] = std::move(degree);
  });
  return counters;
}

// Sets each column's heat, and tallies each thread's share of the columns.
std::vector<Tally> measure_heat(const MatrixView& matrix, const Team& team, std::span<std::uint32_t> heat) {
  const auto counters = count_degrees(matrix, team);
  std::vector<Tally> tallies(team.threads());
  for_each_share(team, matrix.columns, [&](auto share) {
    Tally tally;
    for (std::int64_t column = share.first; column < share.end; ++column) {
      std::int64_t degree = 0;
      for (const auto& counter : counters) degree += counter[column];
      heat[column] =
          degree == 0 ? 0 : std::bit_width(std::clamp<std::uint64_t>(degree, kColdestDegree, UINT32_MAX));
      ++tally.columns[heat[column]];
      tally.entries[heat[column]] += degree;
    }
    tallies[share.number] = tally;
  });
  return tallies;
}

bool is_skewed(const MatrixView& matrix, std::span<const Tally> tallies) {
  std::int64_t room = matrix.columns / kHotFraction;
  double hot_entries = 0;
  for (int heat = kHeats - 1; heat > 0; --heat) {
    for (const Tally& tally : tallies) {
      const std::int64_t taken = std::min(room, tally.columns[heat]);
      if (taken == 0) continue;
      hot_entries += static_cast<double>(tally.entries[heat]) * static_cast<double>(taken) /
                     static_cast<double>(tally.columns[heat]);
      room -= taken;
    }
  }
  return hot_entries >= kLeastHotShare * static_cast<double>(matrix.column.size());
}

// Turns each count of columns into the rank of the first of them. Returns the number in use.
std::int64_t assign_first_ranks(std::span<Tally> tallies) {
  std::int64_t next = 0;
  for (int heat = kHeats - 1; heat > 0; --heat) {
    for (Tally& tally : tallies) next += std::exchange(tally.columns[heat], next);
  }
  return next;
}

}  // namespace

ColumnOrder hot_columns_first(const MatrixView& matrix, const Team& team) {
  if (matrix.column.empty() || std::ssize(matrix.column) < kLeastMeanDegree * matrix.columns) return {};
  ColumnOrder order;
  order.rank = simd::Buffer<std::uint32_t>(matrix.columns);
  const std::span<std::uint32_t> heat = order.rank.span();  // until the rank replaces it
  std::vector<Tally> tallies = measure_heat(matrix, team, heat);
  if (!is_skewed(matrix, tallies)) return {};

  order.column = simd::Buffer<std::uint32_t>(assign_first_ranks(tallies));
  for_each_share(team, matrix.columns, [&](auto share) {
    auto next_rank = tallies[share.number].columns;
    for (std::int64_t column = share.first; column < share.end; ++column) {
      if (heat[column] == 0) continue;
      const std::int64_t rank = next_rank[heat[column]]++;
      order.rank[column] = static_cast<std::uint32_t>(rank);
      order.column[rank] = static_cast<std::uint32_t>(column);
    }
  });
  return order;
}

}  // namespace quartet::formats
