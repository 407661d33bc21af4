// How a loop is laid on a mesh of processors, as its clauses or the options ask.
#pragma once

#include <string>
#include <vector>

#include "clang/Basic/SourceLocation.h"

namespace quartet::compiler {

struct Mapping {
  struct Clause {
    std::vector<std::string> arguments;  // none if it is not given
    clang::SourceLocation location;      // invalid for an option

    bool is_given() const { return !arguments.empty(); }
  };

  Clause distribute;  // each is "block", "balanced", "*", "auto" or "cyclic(EXPRESSION)"
  Clause onto;        // integer expressions
  Clause enumerate;

  bool is_given() const { return distribute.is_given() || onto.is_given() || enumerate.is_given(); }
};

}  // namespace quartet::compiler
