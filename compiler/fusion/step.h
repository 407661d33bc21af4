// A *step* is a statement of a block, as fusion sees it: what it touches, and the one forall that it may run.
#pragma once

#include <set>

#include "compiler/model/forall.h"

namespace quartet::compiler {

struct Step {
  const clang::Stmt* statement = nullptr;
  clang::SourceLocation location;
  Summary summary;

  const Placed* forall = nullptr;  // the statement itself, or in a function that it calls
  int loop = kNoLoop;              // the forall's, in the summary
  // The declarations of variables whose incoming values the forall's rows do not read.
  const void* counter = nullptr;
  std::set<const void*> privates;
  // Called on the way to the forall. The linker could replace them with untranslated copies, which would
  // leave postponed statements waiting.
  std::vector<const clang::FunctionDecl*> to_inline;

  Refusal is_fixed;  // nothing may be moved past the statement, and it fuses with nothing
  Refusal cannot_wait, cannot_follow;
};

struct FusionScope {
  const Unit& unit;
  const Foralls& foralls;
  const std::set<const Placed*>& on_device;
};

Step read_step(const clang::Stmt& statement, const clang::FunctionDecl& function, const FusionScope& scope);

// Why a step that runs a forall cannot be postponed past a later one. Conflicts between the elements that two
// foralls' rows touch are left to the runtime's dependence test, unless they are evident.
Refusal find_conflict(const Step& earlier, const Step& later, bool strict_aliasing);

}  // namespace quartet::compiler
