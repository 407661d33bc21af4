// Matrices that join nearby points of the unit square or cube.
#include <array>
#include <cmath>
#include <numbers>

#include "runtime/matrix/assemble.h"
#include "runtime/matrix/generators/generators.h"
#include "runtime/matrix/generators/random.h"

namespace quartet::matrix {
namespace {

constexpr int kMaxDegree = 1000;
// About what a node of a tetrahedral mesh has, and a junction of a street grid.
constexpr double kMeshDegree = 14;
constexpr double kRoadDegree = 4;
// A map is numbered district by district, and in no order within one. Smaller districts give more locality.
constexpr double kDistrictPoints = 1024;
// Added to a finite-element diagonal, relative to its couplings. Smaller makes the matrix harder to solve.
constexpr double kMass = 1e-3;

using Point = std::array<double, 3>;  // in the square, the last coordinate is 0

// Equal boxes that fill the square or cube, numbered in the order of a sweep.
struct Cells {
  int side;
  int dimensions;

  int count() const { return side * side * (dimensions == 3 ? side : 1); }
  int along(double coordinate) const { return std::clamp(static_cast<int>(coordinate * side), 0, side - 1); }
  int at(int x, int y, int z) const { return (z * side + y) * side + x; }
  int of(const Point& point) const { return at(along(point[0]), along(point[1]), along(point[2])); }
};

// At least `width` wide, and no more of them than points.
Cells cells_for(std::size_t points, int dimensions, double width) {
  const double most = std::pow(static_cast<double>(points), 1.0 / dimensions);
  return {std::max(1, static_cast<int>(std::min(1 / width, most))), dimensions};
}

// A row for each cell, whose columns are the points in it.
Arrays group_by_cell(const std::vector<Point>& points, const Cells& cells, const Team& team) {
  Piece members(points.size());
  for (int k = 0; k < std::ssize(points); ++k) members[k] = {cells.of(points[k]), k, 0};
  Arrays groups;
  assemble(cells.count(), static_cast<int>(points.size()), {&members, 1}, Mirror::none, team,
           Destination(groups));
  return groups;
}

std::vector<Point> in_order_of(const Arrays& groups, const std::vector<Point>& points) {
  std::vector<Point> ordered;
  ordered.reserve(points.size());
  for (const int k : groups.col) ordered.push_back(points[k]);
  return ordered;
}

// Joins the points that are less than `radius` apart. An edge's value is its length over the radius.
Csr join_neighbours(const std::vector<Point>& points, int dimensions, double radius, const Destination& into,
                    const Team& team) {
  const Cells cells = cells_for(points.size(), dimensions, radius);
  const Arrays members = group_by_cell(points, cells, team);
  const std::vector<Point> places = in_order_of(members, points);
  const int last_z = dimensions == 3 ? cells.side - 1 : 0;
  return build_rows(members.columns, members.columns, into, team, [&](int row, const auto& emit) {
    const auto [x, y, z] = points[row];
    for (int cell_z = cells.along(z - radius); cell_z <= std::min(last_z, cells.along(z + radius));
         ++cell_z) {
      for (int cell_y = cells.along(y - radius); cell_y <= cells.along(y + radius); ++cell_y) {
        const int end = members.row[cells.at(cells.along(x + radius), cell_y, cell_z) + 1];
        for (int k = members.row[cells.at(cells.along(x - radius), cell_y, cell_z)]; k < end; ++k) {
          const Point gap = {places[k][0] - x, places[k][1] - y, places[k][2] - z};
          const double square = gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2];
          if (square < radius * radius && members.col[k] != row)
            emit(members.col[k], std::sqrt(square) / radius);
        }
      }
    }
  });
}

// One point somewhere in each box of a lattice: irregular, but without clumps or holes, as a mesher leaves
// them. They are then numbered along a sweep that ignores the lattice, which gives a band but no diagonals.
std::vector<Point> mesh_nodes(int nodes, double radius, Random random, const Team& team) {
  const auto side = static_cast<int>(std::ceil(std::cbrt(nodes)));
  const auto somewhere_in = [&](int box) { return (box % side + random.uniform()) / side; };
  std::vector<Point> points(nodes);
  for (int k = 0; k < nodes; ++k)
    points[k] = {somewhere_in(k), somewhere_in(k / side), somewhere_in(k / side / side)};
  return in_order_of(group_by_cell(points, cells_for(nodes, 3, radius), team), points);
}

// Scattered evenly, and numbered by district.
std::vector<Point> map_points(int count, Random random, const Team& team) {
  std::vector<Point> points(count);
  for (Point& point : points) point = {random.uniform(), random.uniform(), 0};
  const Cells districts = cells_for(count, 2, std::sqrt(kDistrictPoints / count));
  return in_order_of(group_by_cell(points, districts, team), points);
}

}  // namespace

void fem(const Spec& spec, const Team& team) {
  const int nodes = spec.size();
  const int block = spec.whole("block", 3);
  const double degree = spec.real("degree", kMeshDegree, kMaxDegree);
  const bool symmetric = !spec.flag("unsymmetric");
  check_count((degree + 1) * nodes * block * block, "entries");

  // The ball around a node holds the node itself too.
  const double radius = std::cbrt((degree + 1) * 3 / (4 * std::numbers::pi)) / std::ceil(std::cbrt(nodes));
  const Random random(spec.seed());
  Arrays mesh;
  join_neighbours(mesh_nodes(nodes, radius, random, team), 3, radius, Destination(mesh), team);
  build_rows(nodes * block, nodes * block, spec.destination(), team, [&](int row, const auto& emit) {
    double couplings = 0;
    const auto couple_to = [&](int node) {
      for (int column = node * block; column < (node + 1) * block; ++column) {
        if (column == row) continue;
        const double strength = random.weight(row, column, symmetric);
        couplings += strength;
        emit(column, -strength);
      }
    };
    const int node = row / block;
    couple_to(node);
    for (int j = mesh.row[node]; j < mesh.row[node + 1]; ++j) couple_to(mesh.col[j]);
    emit(row, couplings + kMass * (1 + couplings));
  });
}

void geometric(const Spec& spec, const Team& team) {
  const int count = spec.size();
  const double degree = spec.real("degree", kRoadDegree, kMaxDegree);
  check_count(degree * count, "entries");
  const double radius = std::sqrt(degree / (std::numbers::pi * count));
  const Csr graph =
      join_neighbours(map_points(count, Random(spec.seed()), team), 2, radius, spec.destination(), team);
  if (spec.flag("unweighted")) std::fill(graph.val.begin(), graph.val.end(), 1);
}

}  // namespace quartet::matrix
