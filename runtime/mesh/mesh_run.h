// Runs a loop on a mesh of processors, which are dealt to the threads in order.
#pragma once

#include "runtime/mesh/choice.h"
#include "runtime/mesh/layout.h"
#include "runtime/threads/loop_team.h"

namespace quartet::detail {

// How a mesh departs from the loop's order. A gather's statements keep theirs within each part.
Reorderings reorderings_on_mesh(const Loop& loop, bool is_parallel);

// The one that the plan keeps, or else a new one. `plan` is null unless it has a fingerprint, and `format`
// unless a product's blocks are to be packed.
std::shared_ptr<const Layout> find_layout(const Job& job, Plan* plan, const Distribution& distribution,
                                          const formats::Format* format);

// For a layout that has no product. Returns the threads used.
int run_statements(const Job& job, const LoopTeam& team, const Layout& layout, Footprint& footprint);

// These say in the record why and how a loop was dealt out.
void explain_mesh(RunRecord& record, const Loop& loop, const MeshChoice& choice);
void record_mesh(RunRecord& record, const Loop& loop, const Layout& layout);

}  // namespace quartet::detail
