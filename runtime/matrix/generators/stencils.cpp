// Diffusion on a square or cubic grid whose boundary is held at zero. A point's diagonal entry is the sum of
// its couplings, those across the boundary included, which makes the symmetric forms positive definite.
#include <cmath>
#include <cstdlib>

#include "runtime/matrix/assemble.h"
#include "runtime/matrix/generators/generators.h"
#include "runtime/matrix/generators/random.h"

namespace quartet::matrix {
namespace {

constexpr int kDefaultLayers = 8;

struct Step {
  int x, y, z;
};

// A square grid is one point deep in y, so that layers always stack along z.
struct Grid {
  int side;
  int depth;
  std::vector<Step> neighbours;
  Destination into;
};

Grid make_grid(const Spec& spec, int dimensions, bool corners) {
  const int side = spec.size();
  Grid grid{side, dimensions == 3 ? side : 1, {}, spec.destination()};
  const int reach_y = dimensions - 2;
  for (int z = -1; z <= 1; ++z) {
    for (int y = -reach_y; y <= reach_y; ++y) {
      for (int x = -1; x <= 1; ++x) {
        const int distance = std::abs(x) + std::abs(y) + std::abs(z);
        if (distance == 1 || (corners && distance > 1)) grid.neighbours.push_back({x, y, z});
      }
    }
  }
  double entries = std::pow(side, dimensions);
  check_count(entries, "rows");
  for (const Step& step : grid.neighbours)
    entries += 1.0 * (side - std::abs(step.x)) * (grid.depth - std::abs(step.y)) * (side - std::abs(step.z));
  check_count(entries, "entries");
  return grid;
}

// `coupling(row, column, z, neighbour_z)` is positive, and is asked across the boundary too.
template <class Coupling>
void build_stencil(const Grid& grid, const Team& team, const Coupling& coupling) {
  const int plane = grid.side * grid.depth;
  const auto within = [](int coordinate, int size) { return coordinate >= 0 && coordinate < size; };
  build_rows(plane * grid.side, plane * grid.side, grid.into, team, [&](int row, const auto& emit) {
    const int x = row % grid.side;
    const int y = row % plane / grid.side;
    const int z = row / plane;
    double diagonal = 0;
    for (const Step& step : grid.neighbours) {
      const int column = row + step.x + step.y * grid.side + step.z * plane;
      const double strength = coupling(row, column, z, z + step.z);
      diagonal += strength;
      if (within(x + step.x, grid.side) && within(y + step.y, grid.depth) && within(z + step.z, grid.side))
        emit(column, -strength);
    }
    emit(row, diagonal);
  });
}

// Each layer has one conductivity, from 0.1 to 10. Two points are coupled by the harmonic mean of theirs.
void layered_stencil(const Grid& grid, std::int64_t layers, const Random& random, const Team& team) {
  std::vector<double> conductivity;  // of the planes from z = -1 to z = side
  for (int z = -1; z <= grid.side; ++z) {
    const std::int64_t layer = std::clamp(z, 0, grid.side - 1) * layers / grid.side;
    conductivity.push_back(std::pow(10, 2 * random.fork(layer).uniform() - 1));
  }
  build_stencil(grid, team, [&](int, int, int z, int neighbour_z) {
    const double a = conductivity[z + 1];
    const double b = conductivity[neighbour_z + 1];
    return 2 * (a * b) / (a + b);
  });
}

void stencil(const Spec& spec, int dimensions, bool corners, const Team& team) {
  const bool symmetric = spec.flag("variable");
  const bool distinct = spec.flag("distinct");
  const bool layered = spec.flag("layered") || spec.flag("layers");
  if (symmetric + distinct + layered > 1) throw Error("choose only one of variable, distinct and layered");
  const Grid grid = make_grid(spec, dimensions, corners);
  const Random random(spec.seed());
  if (layered) return layered_stencil(grid, spec.whole("layers", kDefaultLayers), random, team);
  const bool constant = !symmetric && !distinct;
  build_stencil(grid, team, [&](int row, int column, int, int) {
    return constant ? 1 : random.weight(row, column, symmetric);
  });
}

}  // namespace

void stencil5(const Spec& spec, const Team& team) { stencil(spec, 2, /*corners=*/false, team); }
void stencil7(const Spec& spec, const Team& team) { stencil(spec, 3, /*corners=*/false, team); }
void stencil27(const Spec& spec, const Team& team) { stencil(spec, 3, /*corners=*/true, team); }

}  // namespace quartet::matrix
