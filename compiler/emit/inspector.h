// Writes the inspector as a lambda.
#pragma once

#include "compiler/emit/names.h"
#include "compiler/source/writer.h"

namespace quartet::compiler {

// The constant by which generated code names each access, as in `q_x_read`.
std::vector<std::string> access_names(const LoopDescription& model, const Names& names);

void write_inspector(Writer& out, const Summary& summary, const LoopDescription& model, const Names& names);

}  // namespace quartet::compiler
