// Whether a run is laid on a mesh, and on which.
#pragma once

#include <optional>

#include "quartet/distribution.h"
#include "runtime/plans/plan.h"

namespace quartet::detail {

struct MeshChoice {
  Distribution distribution;  // resolved, and as it is dealt
  const char* reason;
};

// For a loop of which a clause, an option or a hold asks one.
MeshChoice asked_mesh(const Loop& loop, const Hints& hints, int processors);

// Null for the usual run, on balanced strips of whole rows. `plan` is null unless it is inspected.
std::optional<MeshChoice> choose_mesh(const Job& job, const Hints& hints, const Plan* plan);

// Transposed for a scatter that runs the user's statements, whose outer loop is the columns. It undoes
// itself.
Distribution as_dealt(const Loop& loop, const Distribution& distribution);

// Whether whole rows would leave threads idle, so that `auto` splits the columns of a matrix that lasts.
bool has_few_long_rows(const Job& job);

}  // namespace quartet::detail
