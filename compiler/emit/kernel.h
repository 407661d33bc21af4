// Writes a forall's kernel: a local class with the user's statements, among variables that are rebuilt from
// the inputs. A local class captures nothing, so no variable of the host can be reached from it by mistake.
#pragma once

#include "compiler/emit/names.h"
#include "compiler/offload/offload.h"
#include "compiler/source/edits.h"
#include "compiler/source/writer.h"

namespace quartet::compiler {

// Goes after the declarations of the loop's reductions. `edits` are those that any copy of the user's text
// needs.
void write_kernel(Writer& out, const Offload& offload, const Placed& forall, const Forall& source,
                  const LoopDescription& model, const Names& names, Edits edits);

}  // namespace quartet::compiler
