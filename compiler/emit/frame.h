// Writes the code around a forall.
#pragma once

#include <optional>
#include <string>

#include "compiler/decision/decision.h"
#include "compiler/emit/names.h"
#include "compiler/source/edits.h"

namespace quartet::compiler {

// What goes around the user's loop, which stays where it is for the runs that need it.
struct Frame {
  std::string open, close;
  bool operator==(const Frame&) const = default;
};

// Instantiations that need different code each get a branch of an `if constexpr`. Null if they cannot be told
// apart. `edits` are those that any copy of the user's text needs.
std::optional<Frame> write_frame(const LoopDecisions& instances, const Names& names, const Edits& edits);

}  // namespace quartet::compiler
