// The first half of a generated forall: what it tells the runtime before it runs.
#pragma once

#include "compiler/emit/names.h"
#include "compiler/source/writer.h"

namespace quartet::compiler {

// The quartet::Rows of the loop.
std::string rows_expression(const Summary& summary, const LoopDescription& model);

// Its arrays, inspector, key, row weights and product. With `names_scalar`, also the type of the product.
void write_description(Writer& out, const Summary& summary, const LoopDescription& model, const Names& names,
                       bool names_scalar);

}  // namespace quartet::compiler
