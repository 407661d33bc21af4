#include "runtime/formats/regu2d/tuning.h"

#include <cmath>
#include <cstdlib>
#include <sstream>
#include <string>

#include "runtime/formats/cost_model.h"
#include "runtime/formats/regu2d/kernel.h"
#include "runtime/formats/regu2d/quads.h"
#include "runtime/support/fatal.h"

namespace quartet::formats::regu2d {
namespace {

// Each miss stalls the product for tens of entries, so a few are enough. Fewer than this can be prefetched.
constexpr double kScatteredMissRate = 0.06;
// Reordering the columns destroys what locality they had.
constexpr double kReorderingMissRate = 0.4;

// A source that stays in the second-level cache is still worth cutting into chunks for the first, if it has a
// few of them, most entries miss, and rows are long enough to leave several entries in a segment.
constexpr std::size_t kLeastChunkedBytes = std::size_t{96} << 10;
constexpr double kChunkedMissRate = 0.3;
constexpr std::int64_t kLeastChunkedLength = 16;
constexpr std::int64_t kChunkedStripRows = 16384;

// Fewer entries in quads do not repay the search for them.
constexpr double kLeastQuadShare = 0.1;
constexpr std::int64_t kQuadWindowEntries = 512;

// A tall strip reads each cache line of the source more often, but its results must stay in the second-level
// cache. Where rows have locality of their own, a short one keeps them in the first.
constexpr std::size_t kTallStripBytes = std::size_t{256} << 10;
constexpr std::int64_t kShortStripRows = 4096;

// A wider spread leaves fewer segments over, and pads more.
constexpr std::uint32_t kLengthSpread = 4;

// Merging makes segments longer, and the block's part of the source larger. Where rows have locality, the
// second costs nothing.
constexpr std::int64_t kScatteredMergeBelow = 2;
constexpr std::int64_t kAlwaysMerge = std::int64_t{1} << 32;

// Prefetching the source doubles a step's loads, and pays where a cache line serves only a few entries.
constexpr std::int64_t kColdBelow = 1;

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

struct Switch {
  std::string_view name;
  bool Features::* feature;
};

constexpr std::array<Switch, 8> kSwitches = {{{"partitioning", &Features::partitioning},
                                              {"arrangement", &Features::arrangement},
                                              {"merging", &Features::merging},
                                              {"balance", &Features::balance},
                                              {"compression", &Features::compression},
                                              {"values", &Features::values},
                                              {"reordering", &Features::reordering},
                                              {"quads", &Features::quads}}};

[[noreturn]] void reject(const std::string& name) {
  std::string known;
  for (const Switch& each : kSwitches) known.append(known.empty() ? "" : ", ").append(each.name);
  detail::fatal("QUARTET_REGU2D_OFF names '" + name + "'; expected any of " + known);
}

Features enabled_features(const MatrixView& matrix) {
  Features features;
  const char* list = std::getenv("QUARTET_REGU2D_OFF");
  if (list == nullptr) return features;
  std::istringstream names(list);
  for (std::string name; std::getline(names, name, ',');) {
    const auto* found = std::ranges::find(kSwitches, name, &Switch::name);
    if (found == kSwitches.end()) reject(name);
    features.*found->feature = false;
  }
  if (!simd::visit_kernel(matrix.semiring, matrix.scalar,
                          []<class Ring, class T>() { return kHasWideKernels<Ring, T>; })) {
    features.partitioning = features.compression = true;
  }
  features.compression = features.compression && features.partitioning;
  features.values = features.values && features.compression;
  return features;
}

// Whether the source outgrows the second-level cache, and is read out of order often enough to matter.
bool is_scattered(const MatrixView& matrix, const Survey& sample) {
  return sample.miss_rate > kScatteredMissRate && source_bytes(matrix) > kCachedSourceBytes;
}

bool is_chunked(const MatrixView& matrix, const Survey& sample) {
  return sample.miss_rate > kChunkedMissRate && source_bytes(matrix) > kLeastChunkedBytes &&
         std::ssize(matrix.column) >= kLeastChunkedLength * matrix.rows;
}

// The share of entries that will be stored in quads.
double taken_as_quads(const MatrixView& matrix) {
  const double share =
      sampled_share(std::ssize(matrix.column), kQuadWindowEntries, [&](auto begin, auto end) {
        std::int64_t entries = 0;
        for_each_quad(matrix.column.subspan(begin, end - begin),
                      [&](std::size_t /*k*/) { entries += kQuad; });
        return entries;
      });
  return share >= kLeastQuadShare ? share : 0;
}

// *Strays* are entries far from their neighbours. Where all are, a row meets about as many blocks as the root
// of its length, since on a power-law graph the first few hold most entries.
double forecast_segments(const MatrixView& matrix, double stray_share) {
  const auto entries = static_cast<double>(matrix.column.size());
  const double rows = std::min(entries, static_cast<double>(matrix.rows));
  return std::lerp(rows, std::sqrt(rows * entries), stray_share);
}

}  // namespace

Tuning tune(const MatrixView& matrix) {
  const Survey sample = survey(matrix);
  Tuning tuning{.features = enabled_features(matrix),
                .strip_rows = kShortStripRows,
                .length_spread = kLengthSpread,
                .merge_below = kAlwaysMerge,
                .row_weight = kRowWeight};
  tuning.finds_quads = tuning.features.quads && taken_as_quads(matrix) > 0;
  if (is_scattered(matrix, sample)) {
    tuning.strip_rows = static_cast<std::int64_t>(kTallStripBytes / scalar_bytes(matrix.scalar));
    tuning.merge_below = kScatteredMergeBelow;
    tuning.cold_below = kColdBelow;
    tuning.try_reordering = tuning.features.reordering && matrix.share == 1 && !matrix.is_for_flattening &&
                            sample.miss_rate > kReorderingMissRate;
  } else if (is_chunked(matrix, sample)) {
    tuning.strip_rows = kChunkedStripRows;
    tuning.merge_below = kScatteredMergeBelow;
  } else {
    tuning.prefetch_new_lines = source_bytes(matrix) > kCachedSourceBytes;
  }
  if (!tuning.features.merging) tuning.merge_below = 0;
  if (!tuning.features.balance) tuning.row_weight = 0;
  return tuning;
}

// Threads divide the work of both formats alike, so they drop out of the ratios.
Cost estimate(const MatrixView& matrix, int /*threads*/) {
  const Survey sample = survey(matrix);
  const double stray_share =
      is_scattered(matrix, sample) || is_chunked(matrix, sample) ? sample.miss_rate : 0;
  const auto entries = static_cast<double>(matrix.column.size());
  const double segments = forecast_segments(matrix, stray_share);
  const double value_bytes = entries * static_cast<double>(forecast_value_bytes(matrix));
  const double quads = entries * taken_as_quads(matrix) / kQuad;
  const double in_blocks = entries - quads * kQuad;
  const double streamed =
      value_bytes + (in_blocks + segments) * sizeof(NarrowIndex) + quads * sizeof(std::uint32_t);

  const double work = in_blocks * kRunPerEntry + quads * kRunPerQuad + value_bytes * kRunPerValueByte +
                      segments * kRunPerSegment;
  const double run = product_time(matrix, work, streamed) + kMissesLeft * miss_time(matrix, sample);
  const double pack = kPackOnce + entries * (kPackPerEntry + stray_share * kPackPerStray) +
                      quads * kPackPerQuad + value_bytes * kPackPerValueByte + segments * kPackPerSegment;
  return relative_cost(matrix, sample, pack, run, streamed + (segments + quads) * sizeof(std::uint32_t));
}

}  // namespace quartet::formats::regu2d
