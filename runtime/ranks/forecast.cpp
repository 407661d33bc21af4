#include "runtime/ranks/forecast.h"

#include <algorithm>
#include <vector>

#include "runtime/distributions/distribution.h"

namespace quartet::detail::ranks {
namespace {

// As multiples of multiplying one entry, which takes about a nanosecond: a pass over a row; packing, sending
// and unpacking an element, where a node's ranks share a link; a message's latency.
constexpr double kRowCost = 2, kElementCost = 8, kMessageCost = 2000;
// Dealing out the entries costs many products, so a mesh must promise at least this saving.
constexpr double kLeastSaving = 0.1;

double slowest(std::span<const Forecast> ranks) {
  return std::ranges::max(ranks, {}, &Forecast::cost).cost();
}

}  // namespace

double Forecast::cost() const {
  return static_cast<double>(entries) + kRowCost * static_cast<double>(rows) +
         kElementCost * static_cast<double>(elements) + kMessageCost * static_cast<double>(messages);
}

Mesh square_mesh(int ranks) {
  return distributions::resolve({Spread::balanced(), Spread::balanced()}, ranks).mesh;
}

Range rows_of_mesh_row(Partition partition, Mesh mesh, int rank) {
  const long first = rank / mesh.columns * mesh.columns;
  return {partition[first], partition[first + mesh.columns]};
}

Forecast forecast(const SomeRows& matrix, Partition partition, Mesh mesh, int rank) {
  const auto owner = [&](long index) {
    return std::ranges::upper_bound(partition.subspan(1, partition.size() - 2), index) - partition.begin() -
           1;
  };
  // Columns beyond the rows belong to the parts at the ends.
  const long first_part = rank % mesh.columns * mesh.rows, end_part = first_part + mesh.rows;
  const long low = first_part == 0 ? 0 : partition[first_part] - matrix.column_base;
  const long high =
      end_part == part_count(partition) ? matrix.view.columns : partition[end_part] - matrix.column_base;

  const Range rows = rows_of_mesh_row(partition, mesh, rank);
  Forecast cost = {.rows = rows.size()};
  std::vector<bool> is_read(matrix.view.columns), gives(part_count(partition)), takes(part_count(partition));
  const auto add_element = [&](std::vector<bool>& partners, long index) {
    const long partner = owner(index);
    if (partner == rank) return;
    ++cost.elements;
    cost.messages += partners[partner] ? 0 : 1;
    partners[partner] = true;
  };
  for (long row = rows.first; row < rows.end; ++row) {
    const long before = cost.entries;
    const auto offsets = matrix.view.offsets.subspan(row - matrix.first_row);
    for (const long column : matrix.view.column.subspan(offsets[0], offsets[1] - offsets[0])) {
      if (column < low || column >= high) continue;
      ++cost.entries;
      if (!is_read[column]) add_element(gives, matrix.column_base + column);
      is_read[column] = true;
    }
    if (cost.entries > before) add_element(takes, row);
  }
  return cost;
}

bool is_clearly_faster(std::span<const Forecast> one, std::span<const Forecast> other) {
  return slowest(one) < (1 - kLeastSaving) * slowest(other);
}

}  // namespace quartet::detail::ranks
