// A *step* is a statement of a block, as fusion sees it: what it touches, and the one forall that it may run.
#pragma once

#include <set>
#include <string>

#include "compiler/summary/call_graph.h"
#include "compiler/summary/summary.h"
#include "compiler/unit.h"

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

  // Each is empty, or says why.
  std::string is_fixed;  // nothing may be moved past the statement, and it fuses with nothing
  std::string cannot_wait, cannot_follow;
};

Step read_step(const clang::Stmt& statement, const clang::FunctionDecl& function, const CallGraph& calls,
               const Unit& unit);

}  // namespace quartet::compiler
