// Translates one forall directive, in every instantiation that has it.
#pragma once

#include <span>

#include "compiler/directives/placement.h"
#include "compiler/unit.h"

namespace quartet::compiler {

void translate_forall(std::span<const Placed> instances, Unit& unit);

}  // namespace quartet::compiler
