// Holds: those that the user wrote, and those that the translator can prove.
#pragma once

#include <set>
#include <span>

#include "compiler/holds/call_graph.h"
#include "compiler/holds/insertions.h"

namespace quartet::compiler {

void translate_hold(std::span<const Placed> instances, Unit& unit);

// Around the outermost loops that run a forall and leave its matrix alone. `matrix_reads` are where the
// unit's foralls read their matrices.
void insert_holds(const clang::FunctionDecl& function, const CallGraph& calls,
                  const std::set<clang::SourceLocation>& matrix_reads, const Unit& unit,
                  Insertions& insertions);

}  // namespace quartet::compiler
