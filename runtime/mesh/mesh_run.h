// Runs a loop on a mesh of processors, which are dealt to the threads in order.
#pragma once

#include "runtime/mesh/choice.h"
#include "runtime/overlap/referee.h"
#include "runtime/threads/crew.h"

namespace quartet::detail {

// The rows whose combined results stay in the first-level cache until the user's statements have used them.
inline constexpr long kMeshStripRows = 512;

struct MeshJob {
  const Job& job;
  const Crew& crew;
  Plan* plan;  // null unless it is inspected
  Referee& referee;
  const formats::Format* format;  // for a gather's blocks; null for their local CRS
  const Checker* checker;
};

// A gather must have passed the overlap test of a kernel; any other loop is tested here. False, with nothing
// changed and the reason recorded, if the loop must run in another way.
bool run_on_mesh(const MeshJob& mesh_job, const MeshChoice& choice);

// Says in the record how a loop was dealt out. `format` is as in a MeshJob.
void record_mesh(RunRecord& record, const Loop& loop, const Layout& layout, const MeshChoice& choice,
                 const formats::Format* format);

}  // namespace quartet::detail
