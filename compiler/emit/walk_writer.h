// Writes the walk as a lambda.
#pragma once

#include "compiler/emit/names.h"
#include "compiler/source/writer.h"

namespace quartet::compiler {

void write_walk(Writer& out, const Summary& summary, const LoopModel& model, const Names& names);

}  // namespace quartet::compiler
