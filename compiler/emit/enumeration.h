// The SPMD code of a loop on a mesh: the enumerations of the Bandera paper's Figure 3.
#pragma once

#include "compiler/emit/body.h"
#include "compiler/model/mesh_strategy.h"

namespace quartet::compiler {

// As a quartet::Distribution.
std::string distribution_expression(const Mapping& mapping);

// Before the loop is described, so that bad clauses are found even where it has no rows.
void write_mesh(Writer& out, const MeshStrategy& strategy, const Names& names);

// A product's enumeration computes partial results; any other runs the user's statements.
void write_enumeration(Writer& out, const MeshStrategy& strategy, const Forall& source,
                       const LoopDescription& model, const Names& names, const BodyParts& body);

}  // namespace quartet::compiler
