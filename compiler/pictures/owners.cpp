#include "compiler/pictures/owners.h"

#include <span>
#include <stdexcept>

#include "runtime/distributions/axis.h"
#include "runtime/distributions/distribution.h"

namespace quartet::pictures {
namespace {

using distributions::Axis;

Spread spread_named(const std::string& name) {
  if (name == "block") return Spread::block();
  if (name == "balanced") return Spread::balanced();
  if (name == "*") return Spread::whole();
  return name == "auto" ? Spread() : Spread::cyclic(std::stol(name.substr(name.find('(') + 1)));
}

Distribution distribution_of(const compiler::Mapping& mapping) {
  Distribution wanted;
  if (const auto& names = mapping.distribute.arguments; !names.empty())
    wanted = {spread_named(names[0]), spread_named(names[1])};
  if (const auto& sides = mapping.onto.arguments; !sides.empty())
    wanted.mesh = Mesh::of(std::stol(sides[0]), std::stol(sides[1]));
  return wanted;
}

// `entries` has the number in each row, or in each column.
std::vector<int> deal(std::span<const std::int64_t> entries, const Spread& spread, int processors) {
  std::vector<int> owners(entries.size());
  if (owners.empty()) return owners;
  const long last = std::ssize(entries) - 1;
  const Axis axis = spread.kind == Spread::Kind::cyclic     ? Axis::cyclic(0, last, processors, spread.k)
                    : spread.kind == Spread::Kind::balanced ? Axis::balanced(0, last, entries, 1, processors)
                                                            : Axis::block(0, last, processors);
  for (long index = 0; index <= last; ++index) owners[index] = axis.owner(index);
  return owners;
}

}  // namespace

Owners find_owners(const Matrix& matrix, const compiler::Mapping& mapping, int processors) {
  const Distribution distribution = distributions::resolve(distribution_of(mapping), processors);
  if (distribution.mesh.rows > distributions::kMostProcessors / distribution.mesh.columns)
    throw std::length_error("the mesh has more than " + std::to_string(distributions::kMostProcessors) +
                            " processors");
  std::vector<std::int64_t> in_row(matrix.rows), in_column(matrix.columns);
  for (int i = 0; i < matrix.rows; ++i) in_row[i] = matrix.row[i + 1] - matrix.row[i];
  for (const int column : matrix.col) ++in_column[column];

  const auto mesh_rows = static_cast<int>(distribution.mesh.rows);
  const auto mesh_columns = static_cast<int>(distribution.mesh.columns);
  return {distributions::name_of(distribution), mesh_rows, mesh_columns,
          deal(in_row, distribution.rows, mesh_rows), deal(in_column, distribution.columns, mesh_columns)};
}

}  // namespace quartet::pictures
