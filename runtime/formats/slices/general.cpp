#include "runtime/formats/slices/general.h"

#include "runtime/formats/cost_model.h"
#include "runtime/formats/slices/traversal.h"

namespace quartet::formats::slices {
namespace {

// In the nanoseconds of a forecast, for one lane. A listed step loads its operands one by one.
constexpr double kPerSlice = 1, kPerSplitSlice = 2.5;
constexpr double kPerDiagonal = 0.22, kPerBrokenDiagonal = 0.4, kPerListedStep = 0.55;
constexpr double kPerOperation = 0.05, kPerDiagonalLoad = 0.04, kPerListedLoad = 0.25;
// Lanes load before they compute, so nothing hides their misses.
constexpr double kMissFactor = 2;
// For one entry.
constexpr double kPackPerDiagonalEntry = 2, kPackPerListedEntry = 9, kPackPerValue = 3;

constexpr std::int64_t kWindows = 16, kWindowRows = 4 * std::int64_t{kLanes};

class GeneralMatrix final : public Packed {
 public:
  GeneralMatrix(const MatrixView& matrix, const Team& team) : copy_(matrix, team) {
    store_values(matrix, team);
    partition_ = partition_of(copy_.slicing, matrix, team.threads());
    run_ = matrix.scalar == Scalar::float32 ? run_slices<float> : run_slices<double>;
  }

  void multiply(std::int64_t strip, const void* source, void* results) const override {
    const std::size_t first = strip * kStripSlices;
    run_(copy_, first, std::min(first + kStripSlices, copy_.slicing.row_slices()),
         *static_cast<const TermSource*>(source), results);
  }

  // A device runs such a loop's own statements.
  void flatten(FlatCopy& /*flat*/) const override { std::terminate(); }

  std::size_t bytes() const override {
    std::size_t bytes =
        copy_.slicing.bytes() + bytes_of(copy_.filled_rows, copy_.live_lanes) + partition_.bytes();
    for (const Values& plane : copy_.planes) bytes += plane.bytes();
    return bytes;
  }

 private:
  bool take_values(const MatrixView& matrix, const Team& team) override {
    store_values(matrix, team);
    return true;
  }

  void store_values(const MatrixView& matrix, const Team& team) {
    copy_.planes.resize(matrix.planes());
    for (int k = 0; k < matrix.planes(); ++k) copy_.planes[k].store(plane_of(matrix, k), copy_.slicing, team);
  }

  GeneralCopy copy_;
  decltype(&run_slices<float>) run_ = nullptr;
};

// What some windows of rows come to. All but `entries` count lanes.
struct Census {
  double entries = 0, slices = 0, split_slices = 0, diagonals = 0, listed = 0, column_bytes = 0;
  double broken_diagonals = 0;  // with a dead lane
};

Census take_census(const MatrixView& matrix) {
  Census census;
  // A window starts at a sampled entry, so that long rows have their share. It must not take long itself.
  for_each_sampled_entry(matrix, kWindows, [&](std::int64_t row, std::int64_t /*entry*/) {
    const std::int64_t first = row / kLanes * kLanes;
    std::int64_t end = std::min(first + kWindowRows, matrix.rows);
    while (end > first && std::ssize(columns_of(matrix, first, end)) > kWindowRows * kPieceEntries) --end;
    const Slicing sample = sample_slices(matrix, first, end);
    const double weight = 1 / static_cast<double>(columns_of(matrix, first, end).size() + 1);
    census.entries += 1 - weight;
    census.column_bytes += weight * static_cast<double>(bytes_of(sample.columns));
    for (const Origin& origin : sample.origins) {
      (origin.slice.heads == dag::kAllLanes ? census.slices : census.split_slices) += weight * kLanes;
      census.diagonals += weight * kLanes * origin.slice.diagonals;
      for (const Diagonal& diagonal :
           std::span(sample.diagonals).subspan(origin.slice.first_diagonal, origin.slice.diagonals))
        census.broken_diagonals += diagonal.live != dag::kAllLanes ? weight * kLanes : 0;
      census.listed += weight * kLanes * origin.slice.steps;
    }
  });
  return census;
}

}  // namespace

std::unique_ptr<Packed> pack_general(const MatrixView& matrix, const Team& team) {
  return make_packed<GeneralMatrix>(matrix, team);
}

Cost estimate_general(const MatrixView& matrix) {
  const Census census = take_census(matrix);
  if (census.entries == 0) return unpromising_cost(matrix, 1);
  const QuartetTerm& term = *matrix.term;
  const double scale = static_cast<double>(matrix.column.size()) / census.entries;
  double lane_bytes = 0;
  for (int k = 0; k < matrix.planes(); ++k)
    lane_bytes += static_cast<double>(forecast_value_bytes(plane_of(matrix, k)));
  const double lanes = census.diagonals + census.listed;
  const double arithmetic = (term.operations + term.values + 2 * term.branches) * kPerOperation;
  const double work = census.slices * kPerSlice + census.split_slices * kPerSplitSlice + lanes * arithmetic +
                      census.diagonals * (kPerDiagonal + term.loads * kPerDiagonalLoad) +
                      census.broken_diagonals * kPerBrokenDiagonal +
                      census.listed * (kPerListedStep + term.loads * kPerListedLoad);
  const double bytes = scale * (lanes * lane_bytes + census.column_bytes);
  const double pack = census.diagonals * kPackPerDiagonalEntry + census.listed * kPackPerListedEntry +
                      lanes * term.values * kPackPerValue;
  const Survey sample = survey(matrix);
  return relative_cost(matrix, sample, scale * pack,
                       product_time(matrix, scale * work, bytes) + kMissFactor * miss_time(matrix, sample),
                       bytes);
}

}  // namespace quartet::formats::slices
