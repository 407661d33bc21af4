// The end of a local matrix's life is a change too: its plans must not outlive it under a caller's hold.
#pragma once

#include "compiler/holds/call_graph.h"
#include "compiler/holds/insertions.h"

namespace quartet::compiler {

// For the variable of a range-for, if the statement is one.
void insert_lifetime_of_element(const clang::FunctionDecl& function, const clang::Stmt& statement,
                                const Tokens& tokens, Insertions& insertions);

// For each variable of a declaration statement that owns arrays.
void insert_lifetime(const clang::FunctionDecl& function, const clang::Stmt& declaration,
                     const Tokens& tokens, Insertions& insertions);

// For the variables and parameters that may reach one of the function's foralls.
void insert_lifetimes(const clang::FunctionDecl& function, const CallGraph& calls, const Tokens& tokens,
                      Insertions& insertions);

// Whether the statement hands on a temporary that owns indices.
bool makes_temporary_matrix(const clang::Stmt& statement, const clang::FunctionDecl& function);

}  // namespace quartet::compiler
