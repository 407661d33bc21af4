#include "runtime/distributions/mesh_row.h"

#include <algorithm>
#include <numeric>

namespace quartet::distributions {
namespace {

template <class... Vectors>
std::size_t bytes_of(const Vectors&... vectors) {
  return (std::span(vectors).size_bytes() + ...);
}

template <class... Vectors>
void shrink(Vectors&... vectors) {
  (vectors.shrink_to_fit(), ...);
}

}  // namespace

Section normal(Section section) {
  const auto limited = [](long value) { return std::clamp(value, -kLargestIndex, kLargestIndex); };
  // Shifting both bounds, as where entries count from 1, skips nothing.
  const long skipped = std::max(limited(section.loff) + limited(section.roff) - 1, 0L);
  const long loff = std::clamp(section.loff, 0L, skipped);
  return {loff, skipped - loff + 1, std::max(limited(section.stride), 1L)};
}

double slots_in_cs(const GlobalMatrix& matrix) {
  const auto [loff, roff, stride] = matrix.section;
  double slots = 0;
  for (std::size_t row = 0; row + 1 < matrix.offsets.size(); ++row) {
    const auto entries = static_cast<double>(matrix.offsets[row + 1] - matrix.offsets[row]);
    if (entries > 0) slots += static_cast<double>(loff + roff) + (entries - 1) * static_cast<double>(stride);
  }
  return slots;
}

LocalBlock LocalMatrix::view() const {
  return {data.data(), column.data(), row.data(), cs.data(), ra.data(), sp_index.data(), row.data()};
}

std::size_t LocalMatrix::bytes() const { return bytes_of(data, column, row, ra, cs, sp_index); }

MeshRow::MeshRow(const GlobalMatrix& matrix, const Share& rows, const Axis& columns, Descriptor descriptor)
    : rows_{rows, matrix.rows}, matrices_(matrix.offsets.empty() ? 0 : columns.processors()) {
  const bool has_quartet = descriptor == Descriptor::quartet;
  for (LocalMatrix& local : matrices_) local.ra.resize(has_quartet ? 1 : 0);
  for (long row = 0; row < rows.count; ++row) {
    if (const long global = rows.l2g(row); (global - matrix.rows.low) % matrix.rows.stride == 0) {
      dense_table_.push_back(static_cast<std::int32_t>(row));
      if (!matrices_.empty()) add_entries(matrix, matrix.ordinal(global), columns, descriptor);
    }
    for (LocalMatrix& local : matrices_) {
      local.row.push_back(std::ssize(local.column));
      if (has_quartet) local.ra.push_back(std::ssize(local.cs));
    }
  }
  for (LocalMatrix& local : matrices_) {
    shrink(local.data, local.column, local.row, local.ra, local.cs);
    local.sp_index.resize(descriptor == Descriptor::sparse_table ? local.column.size() : 0);
    std::iota(local.sp_index.begin(), local.sp_index.end(), 0);
    blocks_.push_back(local.view());
  }
  rows_.dense_table = dense_table_.data();
  rows_.nlr = std::ssize(dense_table_);
}

void MeshRow::add_entries(const GlobalMatrix& matrix, long row, const Axis& columns, Descriptor descriptor) {
  const std::int64_t first = matrix.offsets[row], end = matrix.offsets[row + 1];
  for (std::int64_t entry = first; entry < end; ++entry) {
    const long column = matrix.column_base + matrix.column[entry];
    const int owner = columns.owner(column);
    LocalMatrix& own = matrices_[owner];
    own.column.push_back(static_cast<std::uint32_t>(columns.share(owner).g2l(column)));
    const std::byte* const datum = static_cast<const std::byte*>(matrix.data) + entry * matrix.datum_bytes;
    own.data.insert(own.data.end(), datum, datum + matrix.datum_bytes);
    if (descriptor != Descriptor::quartet) continue;

    add_unread_slots(entry == first ? matrix.section.loff : matrix.section.stride - 1);
    for (LocalMatrix& local : matrices_)
      local.cs.push_back(-static_cast<std::int32_t>(matrix.column[entry]) - 1);
    own.cs.back() = static_cast<std::int32_t>(own.column.size());
    if (entry + 1 == end) add_unread_slots(matrix.section.roff - 1);
  }
}

void MeshRow::add_unread_slots(long count) {
  if (count == 0) return;
  for (LocalMatrix& local : matrices_) local.cs.insert(local.cs.end(), count, 0);
}

std::size_t MeshRow::bytes() const {
  std::size_t bytes = bytes_of(dense_table_, blocks_);
  for (const LocalMatrix& local : matrices_) bytes += local.bytes();
  return bytes;
}

}  // namespace quartet::distributions
