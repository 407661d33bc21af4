#include "runtime/formats/regu2d/estimate.h"

#include <algorithm>
#include <cmath>

#include "runtime/formats/cost_model.h"
#include "runtime/formats/regu2d/layout.h"
#include "runtime/formats/regu2d/tuning.h"
#include "runtime/formats/value_coding.h"

namespace quartet::formats::regu2d {
namespace {

// Times are in the nanoseconds of csr_time(), and were fitted with it.
constexpr double kRunPerEntry = 0.28;
constexpr double kRunPerQuad = 0.45;
constexpr double kRunPerValueByte = 0.008;
constexpr double kRunPerSegment = 0.7;
// Blocks and prefetching leave this share of the time that CSR loses to misses.
constexpr double kMissesLeft = 0.3;

constexpr double kPackOnce = 10000;
constexpr double kPackPerEntry = 1.5;
constexpr double kPackPerQuad = 4;
constexpr double kPackPerValueByte = 0.35;
constexpr double kPackPerSegment = 16;
// Counting degrees, and sorting by block.
constexpr double kPackPerStray = 16;

// *Strays* are entries far from their neighbours. Where all are, a row meets about as many blocks as the root
// of its length, since on a power-law graph the first few hold most entries.
double forecast_segments(const MatrixView& matrix, double stray_share) {
  const auto entries = static_cast<double>(matrix.column.size());
  const double rows = std::min(entries, static_cast<double>(matrix.rows));
  return std::lerp(rows, std::sqrt(rows * entries), stray_share);
}

}  // namespace

// Threads divide the work of both formats alike, so they drop out of the ratios.
Cost estimate(const MatrixView& matrix, int /*threads*/) {
  const Survey sample = survey(matrix);
  const double stray_share = is_scattered(matrix, sample) ? sample.miss_rate : 0;
  const auto entries = static_cast<double>(matrix.column.size());
  const double segments = forecast_segments(matrix, stray_share);
  const double value_bytes = entries * static_cast<double>(forecast_value_bytes(matrix));
  const double quads = entries * taken_as_quads(sample) / kQuad;
  const double in_blocks = entries - quads * kQuad;
  const double streamed =
      value_bytes + (in_blocks + segments) * sizeof(NarrowIndex) + quads * sizeof(std::uint32_t);

  const double work = in_blocks * kRunPerEntry + quads * kRunPerQuad + value_bytes * kRunPerValueByte +
                      segments * kRunPerSegment;
  const double run = product_time(matrix, work, streamed) + kMissesLeft * miss_time(matrix, sample);
  const double pack = kPackOnce + entries * (kPackPerEntry + stray_share * kPackPerStray) +
                      quads * kPackPerQuad + value_bytes * kPackPerValueByte + segments * kPackPerSegment;
  const double csr = csr_time(matrix, sample);
  return {.pack = pack / csr,
          .run = run / csr,
          .bytes = static_cast<std::size_t>(streamed + (segments + quads) * sizeof(std::uint32_t))};
}

}  // namespace quartet::formats::regu2d
