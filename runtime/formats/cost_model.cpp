#include "runtime/formats/cost_model.h"

#include <algorithm>
#include <cmath>

namespace quartet::formats {
namespace {

constexpr double kPerProduct = 100;
// Where a product outgrows the last cache.
constexpr double kPerStreamedByte = 0.05;

// A miss costs more as the source outgrows each cache: about as the root of its size, up to main memory's
// cost.
constexpr double kPerMissInOneMegabyte = 1;
constexpr double kPerMissInMemory = 7;

constexpr double kCsrPerEntry = 0.5;
constexpr double kCsrPerRow = 0.8;
// The branch that ends a row is mispredicted.
constexpr double kCsrPerIrregularRow = 6;
// The user's own loop over a general term. Most short branches become conditional moves.
constexpr double kScalarPerLoad = 0.1, kScalarPerOperation = 0.12, kScalarPerBranch = 0.15;

// Between formats, the time of packing is weighed against that of this many runs.
constexpr double kTypicalRuns = 200;

}  // namespace

double product_time(const MatrixView& matrix, double work, double matrix_bytes) {
  // A result's cache line is read before it is written.
  const auto result_bytes = static_cast<double>(2 * matrix.rows * scalar_bytes(matrix.scalar));
  const double bytes = matrix_bytes + result_bytes + matrix.share * static_cast<double>(source_bytes(matrix));
  return kPerProduct + std::max(work, bytes > matrix.share * kLastCacheBytes ? bytes * kPerStreamedByte : 0);
}

double miss_time(const MatrixView& matrix, const Survey& sample) {
  const double megabytes = static_cast<double>(source_bytes(matrix)) / 1e6;
  const double misses = sample.miss_rate * static_cast<double>(matrix.column.size());
  return misses * std::min(kPerMissInOneMegabyte * std::sqrt(megabytes), kPerMissInMemory);
}

double csr_time(const MatrixView& matrix, const Survey& sample) {
  const auto rows = static_cast<double>(matrix.rows);
  const auto entries = static_cast<double>(matrix.column.size());
  const std::size_t entry_bytes = sizeof(std::uint32_t) + value_bytes(matrix);
  const QuartetTerm* const term = matrix.term;
  const double per_entry = term == nullptr ? kCsrPerEntry
                                           : (term->loads + term->values + 1) * kScalarPerLoad +
                                                 term->operations * kScalarPerOperation +
                                                 term->branches * kScalarPerBranch;
  const double work = entries * per_entry + rows * (kCsrPerRow + sample.irregularity * kCsrPerIrregularRow);
  const double bytes = entries * static_cast<double>(entry_bytes) + rows * sizeof(std::uint32_t);
  return product_time(matrix, work, bytes) + miss_time(matrix, sample);
}

Cost relative_cost(const MatrixView& matrix, const Survey& sample, double pack_time, double run_time,
                   double bytes) {
  const double unit = csr_time(matrix, sample);
  return {.pack = pack_time / unit, .run = run_time / unit, .bytes = static_cast<std::size_t>(bytes)};
}

Cost unpromising_cost(const MatrixView& matrix, int /*threads*/) {
  constexpr std::size_t kBytesPerEntry = 32;
  return {.pack = 500, .run = 4, .bytes = kBytesPerEntry * matrix.column.size()};
}

Candidate cheapest_format(const MatrixView& matrix, int threads, Target target) {
  const auto lifetime = [](const Cost& cost) { return cost.pack + kTypicalRuns * cost.run; };
  Candidate best;
  for (const Format& format : packed_formats()) {
    const bool is_candidate = matrix.term != nullptr
                                  ? format.runs_any_term()
                                  : format.suits == target && format.supports(matrix.semiring, matrix.scalar);
    if (!is_candidate) continue;
    const Cost cost = format.estimate(matrix, threads);
    if (best.format == nullptr || lifetime(cost) < lifetime(best.cost)) best = {&format, cost};
  }
  return best;
}

}  // namespace quartet::formats
