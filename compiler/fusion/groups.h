// Finds the foralls that may share a pass over memory. Each statement of such a group but the last is
// postponed (see quartet/postponed.h). All else stays where it is, so it runs before them.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "compiler/model/forall.h"

namespace quartet::compiler {

// A statement that runs a forall, and does not join the one before it.
struct Unfused {
  clang::SourceLocation location, previous;
  Refusal why;  // at `previous`, at a statement between the two, or nowhere for this one
};

struct Fusion {
  std::map<ItemRange, clang::SourceLocation> postponed;  // each statement, and the one that it waits for
  std::set<const Directive*> members;                    // of any group
  std::vector<const clang::FunctionDecl*> to_inline;
  std::vector<Unfused> unfused;
};

Fusion find_groups(const Unit& unit, const Foralls& foralls, const std::set<const Placed*>& on_device);

}  // namespace quartet::compiler
