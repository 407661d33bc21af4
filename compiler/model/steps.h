// The steps that build a loop model. Each fills in its part, and returns why the loop must run as written, or
// nothing.
#pragma once

#include <string>

#include "compiler/model/foresight.h"
#include "compiler/model/loop_model.h"
#include "compiler/model/matrix.h"

namespace quartet::compiler {

struct OpenMpClauses;

struct Analysis {
  const Summary& summary;
  const OpenMpClauses& openmp;
  const ModelOptions& options;
  Terms& terms;
  Foresight foresight;
  LoopModel model = {};
  MatrixLoads matrix = {};

  const Loop& rows() const { return summary.loops[model.row_loop]; }
  bool is_in_rows(const Context& context) const { return summary.is_inside(context.loop, model.row_loop); }
  // Before the loop, given that it has a row.
  bool knows_ahead(Term term) const { return term->level == 0 && foresight.knows(term, body_guard(rows())); }
};

std::string count_rows(Analysis& analysis);          // rows.cpp
std::string classify_variables(Analysis& analysis);  // variables.cpp
std::string find_hot_scalars(Analysis& analysis);    // variables.cpp
std::string measure_stack(Analysis& analysis);       // stack.cpp
std::string classify_writes(Analysis& analysis);     // writes.cpp
std::string find_matrix(Analysis& analysis);         // matrix.cpp
std::string find_product(Analysis& analysis);        // product.cpp
std::string find_csr(Analysis& analysis);            // csr.cpp
std::string find_block_product(Analysis& analysis);  // block.cpp
std::string find_nest(Analysis& analysis);           // nest.cpp
std::string trace_footprint(Analysis& analysis);     // footprint.cpp
std::string find_key(Analysis& analysis);
std::string find_plain_csr(Analysis& analysis);   // key.cpp
std::string find_lanes(Analysis& analysis);       // lanes.cpp
std::string find_rank_facts(Analysis& analysis);  // rank_facts.cpp
std::string check_openmp(Analysis& analysis);     // variables.cpp

// The arrays whose entries a loop runs over in every row, with no values as yet.
std::optional<CsrArrays> csr_arrays_of(Analysis& analysis, const Loop& loop);

bool is_positive_zero(Term term);
bool has_real_kernel(const Type* type);

// The pointer p, known ahead, for which an address is &p[index]; or null.
Term shifted_base(const Analysis& analysis, Term address, Term index);

// Adds a range unless it is there already. False if the access has no text of its own.
bool note_text(std::vector<clang::SourceRange>& ranges, clang::SourceRange range);

}  // namespace quartet::compiler
