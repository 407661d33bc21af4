// The pieces of a forall's own text, and what an OpenMP directive on the same loop asks for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/directives/placement.h"

namespace clang {
class ValueDecl;
}

namespace quartet::compiler {

struct OpenMpClauses {
  bool is_present = false;
  bool has_threads = false;          // it is more than `omp simd`
  bool is_shared_with_team = false;  // `omp for`, rather than `omp parallel for`
  bool fixes_owners = false;         // `schedule(static)` says which thread runs which row
  std::string condition;
  std::string threads;
  std::vector<const clang::ValueDecl*> privates;
  std::vector<std::string> private_names;
  std::vector<const void*> must_be_reduced;    // declarations
  std::vector<const void*> must_be_unwritten;  // firstprivate
};

struct ForallSyntax {
  Refusal as_written;
  const clang::Stmt* loop = nullptr;
  ItemRange start;  // the first clause, with its semicolon
  ItemRange condition;
  ItemRange body;
  ItemRange range_declaration;  // of a range-for
  ItemRange range;
  OpenMpClauses openmp;
};

ForallSyntax read_forall(const Placed& forall, const Tokens& tokens);

}  // namespace quartet::compiler
