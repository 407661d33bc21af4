#include "runtime/mesh/layout.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "runtime/formats/survey.h"
#include "runtime/loop/work.h"
#include "runtime/support/parts.h"

namespace quartet::detail {
namespace {

using distributions::Axis;
using distributions::Descriptor;
using distributions::GlobalMatrix;
using distributions::kLargestIndex;
using distributions::kMostProcessors;

constexpr long kMostIndices = std::numeric_limits<std::int32_t>::max();
// A dimension may have this many indices for each one in use, plus a fixed allowance.
constexpr long kSpanPerIndex = 256;
constexpr long kFreeSpan = 1 << 22;
// At most, for each row of a processor: Row, RA and a partial result. For each entry, besides its datum:
// Column and sp_index.
constexpr double kBytesPerRow = 32, kBytesPerEntry = 8;

constexpr const char* kTooSparse = "its rows or columns are spread too thinly to be dealt out";

bool is_dense_enough(long lowest, long highest, long in_use) {
  return lowest >= -kLargestIndex && highest <= kLargestIndex && in_use < kMostIndices &&
         highest - lowest < std::min(kMostIndices, kFreeSpan + kSpanPerIndex * in_use);
}

Descriptor descriptor_for(const OnMesh* mesh) {
  using enum Enumeration;
  const Enumeration method = mesh != nullptr ? mesh->enumeration : automatic;
  if (method == global || method == local || method == dense_table) return Descriptor::quartet;
  return method == sparse_table || method == tables ? Descriptor::sparse_table : Descriptor::none;
}

// Null for `balanced`, which needs weights.
std::optional<Axis> regular_axis(const Spread& spread, long lowest, long highest, long processors) {
  const int count = static_cast<int>(processors);
  if (spread.kind == Spread::Kind::cyclic) return Axis::cyclic(lowest, highest, count, spread.k);
  if (spread.kind == Spread::Kind::balanced && count > 1) return std::nullopt;
  return Axis::block(lowest, highest, count);
}

Axis row_axis(const Loop& loop, const GlobalMatrix& matrix, const Distribution& distribution) {
  const auto [low, high, stride] = matrix.rows;
  if (std::optional<Axis> axis = regular_axis(distribution.rows, low, high, distribution.mesh.rows))
    return *axis;
  std::pmr::vector<long> partition =
      partition_rows(loop, static_cast<int>(distribution.mesh.rows), std::pmr::new_delete_resource());
  if (matrix.rows_fall) std::ranges::reverse(partition);
  for (long& cut : partition)
    cut = std::min(low + (matrix.rows_fall ? loop.rows.count - cut : cut) * stride, high + 1);
  return Axis::contiguous(partition);
}

Axis column_axis(const GlobalMatrix& matrix, long lowest, long highest, const Distribution& distribution) {
  if (std::optional<Axis> axis =
          regular_axis(distribution.columns, lowest, highest, distribution.mesh.columns)) {
    return *axis;
  }
  std::vector<std::int64_t> weights(highest - lowest + 1);
  for (const std::uint32_t column : matrix.column) ++weights[matrix.column_base + column - lowest];
  return Axis::balanced(lowest, weights, static_cast<int>(distribution.mesh.columns));
}

Axis axis_within(std::vector<long> partition, long lowest, long highest) {
  for (long& cut : partition) cut = std::clamp(cut, lowest, highest + 1);
  partition.front() = lowest;
  partition.back() = highest + 1;
  return Axis::contiguous(partition);
}

}  // namespace

Layout::Layout(const Job& job, const Distribution& distribution, const formats::Format* format,
               std::size_t budget, std::optional<Portion> portion)
    : distribution_(distribution),
      budget_(budget),
      portion_(std::move(portion)),
      descriptor_(descriptor_for(job.loop.mesh)) {
  const Loop& loop = job.loop;
  const auto [low, high] = std::minmax({loop.rows.first, loop.rows.last()});
  const Mesh& mesh = distribution.mesh;
  if (mesh.rows > kMostProcessors / mesh.columns) {
    obstacle_ = "the mesh has more than 65536 processors";
    return;
  }
  if (!is_dense_enough(low, high, loop.rows.count)) {
    obstacle_ = kTooSparse;
    return;
  }
  if (loop.mesh != nullptr) section_ = distributions::normal(loop.mesh->section);
  GlobalMatrix matrix;
  matrix.rows = {low, high, low == high ? 1 : std::labs(loop.rows.step)};
  matrix.rows_fall = loop.rows.step < 0;
  matrix.section = section_;
  if (loop.product.kind == ProductForm::Kind::gather) {
    deal_gather(job, matrix, format);
  } else if (loop.mesh != nullptr && loop.mesh->entries.context != nullptr) {
    deal_iterations(job, matrix);
  } else {
    deal(job, matrix);
  }
}

void Layout::deal_gather(const Job& job, GlobalMatrix matrix, const formats::Format* format) {
  const InspectedMatrix inspected(job.loop, job.partition, job.team);
  obstacle_ = inspected.obstacle();
  if (obstacle_ != nullptr) return;
  const formats::MatrixView& view = inspected.view();
  matrix.offsets = view.offsets;
  matrix.column = view.column;
  matrix.column_base = inspected.column_base();
  matrix.data = view.values;
  matrix.datum_bytes = view.values != nullptr ? formats::scalar_bytes(view.scalar) : 0;
  deal(job, matrix);
  if (obstacle_ != nullptr) return;
  products_ = std::make_unique<LocalProducts>(job.loop.product, matrix, *rows_, *columns_, mesh_rows_);
  if (format != nullptr) products_->pack(*format, own_processors(), job.team);
}

// The user's own statements read the values, so an entry's datum is the number of its iteration.
void Layout::deal_iterations(const Job& job, GlobalMatrix matrix) {
  const Loop& loop = job.loop;
  const QuartetInspector& list = loop.mesh->entries;
  EntryVisitor counter;
  list.entries(list.context, &loop.rows, 0, loop.rows.count, &counter);
  if (counter.count > 0 &&
      !is_dense_enough(counter.column_span.low, counter.column_span.high, counter.count)) {
    obstacle_ = kTooSparse;
    return;
  }
  std::vector<std::int64_t> offsets(loop.rows.count + 1);
  std::vector<std::uint32_t> columns(counter.count), iterations(counter.count);
  EntryVisitor copier;
  copier.row_ends = offsets.data() + 1;
  copier.columns = columns.data();
  copier.column_base = counter.count > 0 ? counter.column_span.low : 0;
  list.entries(list.context, &loop.rows, 0, loop.rows.count, &copier);
  for (long row = 0; row < loop.rows.count; ++row) {
    std::iota(iterations.begin() + offsets[row], iterations.begin() + offsets[row + 1], 0U);
  }
  matrix.offsets = offsets;
  matrix.column = columns;
  matrix.column_base = copier.column_base;
  matrix.data = iterations.data();
  matrix.datum_bytes = sizeof(std::uint32_t);
  deal(job, matrix);
}

std::vector<int> Layout::own_processors() const {
  if (portion_) return portion_->processors;
  std::vector<int> all(distribution_.mesh.rows * distribution_.mesh.columns);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

bool Layout::fits(const GlobalMatrix& matrix) const {
  const double slots = descriptor_ == Descriptor::quartet ? distributions::slots_in_cs(matrix) : 0;
  const auto rows = static_cast<double>(matrix.rows.high - matrix.rows.low + 1);
  const double bytes =
      static_cast<double>(distribution_.mesh.columns) * (rows * kBytesPerRow + slots * sizeof(std::int32_t)) +
      static_cast<double>(matrix.column.size()) * (kBytesPerEntry + static_cast<double>(matrix.datum_bytes));
  return bytes < static_cast<double>(budget_);
}

void Layout::deal(const Job& job, const GlobalMatrix& matrix) {
  const auto [least, greatest] = matrix.column.empty() ? std::ranges::minmax_result<std::uint32_t>{}
                                                       : std::ranges::minmax(matrix.column);
  const long lowest = matrix.column_base + least, highest = matrix.column_base + greatest;
  if (greatest >= kMostIndices || !is_dense_enough(lowest, highest, std::ssize(matrix.column))) {
    obstacle_ = kTooSparse;
  } else if (!fits(matrix)) {
    obstacle_ = "its descriptors and tables would exceed QUARTET_PLAN_BYTES";
  }
  if (obstacle_ != nullptr) return;
  const Axis& rows = rows_.emplace(row_axis(job.loop, matrix, distribution_));
  const Axis& columns = columns_.emplace(portion_ && !portion_->column_partition.empty()
                                             ? axis_within(portion_->column_partition, lowest, highest)
                                             : column_axis(matrix, lowest, highest, distribution_));
  mesh_rows_.resize(rows.processors());
  std::vector<bool> is_needed(rows.processors());
  for (const int processor : own_processors()) is_needed[processor / columns.processors()] = true;
  try_each(job.team, rows.processors(), [&](std::int64_t row) {
    if (is_needed[row])
      mesh_rows_[row] =
          distributions::MeshRow(matrix, rows.share(static_cast<int>(row)), columns, descriptor_);
  });
}

std::size_t Layout::bytes() const {
  std::size_t bytes = products_ ? products_->bytes() : 0;
  for (const distributions::MeshRow& row : mesh_rows_) bytes += row.bytes();
  return bytes;
}

}  // namespace quartet::detail
