#include "runtime/distributions/distribution.h"

#include "runtime/support/fatal.h"

namespace quartet::distributions {
namespace {

using Kind = Spread::Kind;

Mesh choose_mesh(const Distribution& wanted, long processors) {
  if (wanted.columns.kind == Kind::whole) return Mesh::of(processors, 1);
  if (wanted.rows.kind == Kind::whole) return Mesh::of(1, processors);
  if (wanted.columns.kind == Kind::automatic) return Mesh::of(processors, 1);
  if (wanted.rows.kind == Kind::automatic) return Mesh::of(1, processors);
  // As square as it can be, and taller than wide, since each mesh column adds partial results.
  long columns = 1;
  for (long side = 2; side * side <= processors; ++side) {
    if (processors % side == 0) columns = side;
  }
  return Mesh::of(processors / columns, columns);
}

void settle(Spread& spread, long& processors) {
  if (spread.kind == Kind::automatic) spread = processors > 1 ? Spread::balanced() : Spread::whole();
  if (spread.kind == Kind::whole) processors = 1;
}

std::string name_of(const Spread& spread) {
  if (spread.kind == Kind::cyclic) return "cyclic(" + std::to_string(spread.k) + ")";
  return spread.kind == Kind::block ? "block" : spread.kind == Kind::balanced ? "balanced" : "*";
}

}  // namespace

Distribution resolve(Distribution wanted, int processors) {
  if (!wanted.mesh.is_given) wanted.mesh = choose_mesh(wanted, processors);
  settle(wanted.rows, wanted.mesh.rows);
  settle(wanted.columns, wanted.mesh.columns);
  return wanted;
}

Distribution transposed(const Distribution& distribution) {
  const Mesh& mesh = distribution.mesh;
  return {distribution.columns, distribution.rows, {mesh.columns, mesh.rows, mesh.is_given}};
}

std::string name_of(const Distribution& distribution) {
  return name_of(distribution.rows) + "," + name_of(distribution.columns);
}

}  // namespace quartet::distributions

void quartet::detail::check_distribution(const Distribution& distribution, const char* file, int line) {
  const auto check = [&](long value, const char* what) {
    if (value >= 1) return;
    fatal((file != nullptr ? location(file, line) + ": " : "") + what + " must be at least 1, not " +
          std::to_string(value));
  };
  for (const Spread& spread : {distribution.rows, distribution.columns})
    check(spread.k, "the k of cyclic(k)");
  for (const long side : {distribution.mesh.rows, distribution.mesh.columns})
    check(side, "each side of onto");
}
