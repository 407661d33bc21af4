#include "runtime/formats/blocks/tuning.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "runtime/formats/blocks/nodes.h"
#include "runtime/formats/cost_model.h"
#include "runtime/formats/symmetry.h"

namespace quartet::formats::blocks {
namespace {

// A taller strip has longer runs, but its totals and source must stay in the first-level cache.
constexpr std::int64_t kStripRows = 2048;
// A partial-sum buffer that serves all but the farthest few pairs is often far smaller than one that serves
// all.
constexpr double kPairsWithinReach = 0.93;
constexpr std::int64_t kReachMargin = 2;

// The sample is the nodes of evenly spaced entries: one in kSparsity, within these limits.
constexpr std::int64_t kSparsity = 8192;
constexpr std::int64_t kLeastNodes = 12;
constexpr std::int64_t kMostNodes = 96;
// Of a longer row, only this many entries are looked at.
constexpr std::size_t kLongestLook = 96;
// The search for partners ends once it has failed this much more often than it has succeeded.
constexpr int kMostFailures = 48;

// Times are in the nanoseconds of csr_time(), and were fitted with it.
constexpr double kRunPerNode = 1;
constexpr double kRunPerPiece = 0.5;
constexpr double kRunPerMirroredValue = 0.15;
constexpr double kRunPerByte = 0.022;
// Prefetching leaves this share of the time that CSR loses to misses, and all of it at this rate of them.
constexpr double kMissesLeft = 0.2;
constexpr double kHopelessMissRate = 0.4;

constexpr double kPackOnce = 10000;
constexpr double kPackPerNode = 30;
constexpr double kPackPerPiece = 5;
constexpr double kPackPerMirrored = 15;
constexpr double kPackPerEntry = 1.5;
constexpr double kPackPerByte = 0.2;

struct SampledNode {
  std::size_t height;
  std::span<const std::uint32_t> columns;
  // For each entry that starts a square with a partner, above or below, the rows between them. Otherwise 0.
  std::vector<std::int64_t> distances;
};

// Goes back to the first of the alike rows, unless they are very many.
std::int64_t node_of_row(const MatrixView& matrix, std::int64_t row, std::size_t tallest) {
  std::int64_t first = row;
  while (first > 0 && std::cmp_less(row - first, 2 * tallest) &&
         alike_rows(matrix, first - 1, first + 1) == 2)
    --first;
  for (;;) {
    const auto height = static_cast<std::int64_t>(node_height(matrix, first, matrix.rows, tallest));
    if (first + height > row) return first;
    first += height;
  }
}

class Sampler {
 public:
  Sampler(const MatrixView& matrix, int threads, std::size_t tallest)
      : matrix_(matrix), threads_(threads), tallest_(tallest) {}

  std::vector<SampledNode> sample() {
    const std::int64_t entries = std::ssize(matrix_.column);
    std::vector<SampledNode> nodes;
    for_each_sampled_entry(matrix_, std::clamp(entries / kSparsity, kLeastNodes, kMostNodes),
                           [&](std::int64_t row, std::int64_t /*entry*/) {
                             nodes.push_back(look_at(node_of_row(matrix_, row, tallest_)));
                           });
    return nodes;
  }

 private:
  MarkedRow unmarked(std::int64_t row, std::size_t first = 0) {
    const auto columns = columns_of(matrix_, row).subspan(first);
    return {columns.first(std::min(columns.size(), kLongestLook)), none_taken_.data()};
  }

  SampledNode look_at(std::int64_t row) {
    const MarkedRow own = unmarked(row);
    SampledNode node = {node_height(matrix_, row, matrix_.rows, tallest_), own.columns, {}};
    node.distances.resize(own.columns.size());
    for (std::size_t k = 0; k < own.columns.size() && failures_ < kMostFailures; ++k) {
      const std::int64_t other = own.columns[k] - matrix_.diagonal;
      if (!may_be_pair(matrix_, threads_, row, other) || !own.has_span(k, node.height)) continue;
      const bool found = has_partner(row, node.height, k, other);
      failures_ += found ? -1 : 1;
      if (!found) continue;
      node.distances[k] = std::abs(other - row);
      k += node.height - 1;
    }
    return node;
  }

  bool has_partner(std::int64_t row, std::size_t height, std::size_t k, std::int64_t other) {
    const auto columns = columns_of(matrix_, other);
    // If the columns are sorted, the partner is in the stretch that starts here.
    std::size_t first = 0;
    while (first + kLongestLook < columns.size() &&
           columns[first + kLongestLook - height] <= row + matrix_.diagonal)
      first += kLongestLook - height;
    const auto found = unmarked(other, first).find_span(row + matrix_.diagonal, height, 0);
    if (!found || node_height(matrix_, other, matrix_.rows, tallest_) != height) return false;
    const auto square = [&](std::int64_t in_row, std::size_t at) {
      return Square{matrix_.offsets[in_row] + static_cast<std::int64_t>(at),
                    std::ssize(columns_of(matrix_, in_row))};
    };
    return pair_test(matrix_.scalar, height)(matrix_.values, square(row, k), square(other, first + *found));
  }

  const MatrixView& matrix_;
  int threads_;
  std::size_t tallest_;
  std::array<std::uint8_t, kLongestLook> none_taken_{};
  int failures_ = 0;
};

std::int64_t useful_reach(std::span<const SampledNode> nodes) {
  std::vector<std::int64_t> distances;
  for (const SampledNode& node : nodes) {
    std::ranges::copy_if(node.distances, std::back_inserter(distances),
                         [](auto distance) { return distance > 0; });
  }
  if (distances.empty()) return 0;
  const auto within =
      distances.begin() + std::lround(kPairsWithinReach * static_cast<double>(distances.size() - 1));
  std::ranges::nth_element(distances, within);
  return std::min(kReachMargin * *within, kLongestReach);
}

// Forecasts for a whole matrix. A symmetric pair counts half at each end.
struct Tally {
  double nodes = 0;
  double pieces = 0;
  double mirrored = 0;
  double mirrored_values = 0;
  double streamed = 0;  // bytes

  // The node stands for this many entries.
  void add(const MatrixView& matrix, const SampledNode& node, const Tuning& tuning, double entries) {
    const std::int64_t reach = node.height > 1       ? tuning.reach
                               : tuning.mirrors_rows ? std::min<std::int64_t>(tuning.reach, UINT16_MAX)
                                                     : 0;
    std::array<std::uint8_t, kLongestLook> taken{};
    const MarkedRow row = {node.columns, taken.data()};
    double pairs = 0, blocks = 0, singles = 0;
    for (std::size_t k = 0; k < node.distances.size(); ++k) {
      if (node.distances[k] == 0 || node.distances[k] > reach) continue;
      row.take(k, node.height);
      pairs += 0.5;
    }
    const std::size_t width = matrix.values != nullptr ? block_width(node.height) : 1;
    row.split(width, [&](auto) { ++blocks; }, [&](auto) { ++singles; });

    const auto height = static_cast<double>(node.height);
    const double values = height * (pairs * height + blocks * static_cast<double>(width) + singles);
    const double narrow = node.height == 1 ? pairs : 0;
    const double scale = entries / (height * static_cast<double>(node.columns.size()));
    nodes += scale;
    pieces += scale * (pairs + blocks + singles);
    mirrored += scale * pairs;
    mirrored_values += scale * pairs * height * height;
    streamed +=
        scale * (values * static_cast<double>(value_bytes(matrix)) + (1 + narrow) * sizeof(NarrowIndex) +
                 (pairs - narrow + blocks + singles) * sizeof(std::uint32_t));
  }

  double work() const {
    return nodes * kRunPerNode + pieces * kRunPerPiece + mirrored_values * kRunPerMirroredValue +
           streamed * kRunPerByte;
  }
};

struct Forecast {
  Tuning tuning;
  Tally tally;
  double run_time;
};

Forecast best_forecast(const MatrixView& matrix, int threads) {
  Tuning tuning = {.tallest = tallest_node(matrix),
                   .strip_rows = kStripRows,
                   .prefetches_source = source_bytes(matrix) > kCachedSourceBytes};
  const std::vector<SampledNode> nodes = Sampler(matrix, threads, tuning.tallest).sample();
  const auto forecast = [&](std::int64_t reach, bool mirrors_rows) {
    tuning.reach = reach;
    tuning.mirrors_rows = mirrors_rows;
    Tally tally;
    for (const SampledNode& node : nodes) {
      tally.add(matrix, node, tuning,
                static_cast<double>(matrix.column.size()) / static_cast<double>(nodes.size()));
    }
    return Forecast{tuning, tally, product_time(matrix, tally.work(), tally.streamed)};
  };
  const std::int64_t reach = useful_reach(nodes);
  return std::ranges::min({forecast(0, false), forecast(reach, false), forecast(reach, true)}, {},
                          &Forecast::run_time);
}

}  // namespace

Tuning tune(const MatrixView& matrix, int threads) { return best_forecast(matrix, threads).tuning; }

Cost estimate(const MatrixView& matrix, int threads) {
  const Survey sample = survey(matrix);
  const auto [tuning, all, run_time] = best_forecast(matrix, threads);
  const double pack = kPackOnce + all.nodes * kPackPerNode + all.pieces * kPackPerPiece +
                      all.mirrored * kPackPerMirrored +
                      static_cast<double>(matrix.column.size()) * kPackPerEntry + all.streamed * kPackPerByte;
  const double miss_share = std::lerp(kMissesLeft, 1.0, std::min(1.0, sample.miss_rate / kHopelessMissRate));
  return relative_cost(matrix, sample, pack, run_time + miss_share * miss_time(matrix, sample),
                       all.streamed + (all.pieces + all.mirrored) * sizeof(std::uint32_t));
}

}  // namespace quartet::formats::blocks
