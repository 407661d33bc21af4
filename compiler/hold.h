// Translates one hold directive, in every instantiation that has it.
#pragma once

#include <span>

#include "compiler/directives/placement.h"
#include "compiler/unit.h"

namespace quartet::compiler {

void translate_hold(std::span<const Placed> instances, Unit& unit);

}  // namespace quartet::compiler
