// The steps that build a loop model and its descriptions, in the order that forall.cpp gives.
#pragma once

#include "compiler/model/forall.h"
#include "compiler/model/updates.h"
#include "compiler/summary/access_path.h"

namespace quartet::compiler {

// What every step works with. It only refers to things, so a step that is a class derives from it.
struct Analysis {
  const Forall& forall;
  LoopDescription& model;
  const Purpose purpose = {};
  const Summary& summary = forall.summary;
  Terms& terms = *summary.terms;
  Speculation& speculation = model.speculation;
  const MatrixLoads& matrix = model.matrix;
  const bool strict_aliasing = forall.unit.options.strict_aliasing;

  const Loop& rows() const { return summary.loops[model.row_loop]; }
  Guard in_row() const { return body_guard(rows()); }
  bool is_in_rows(const Context& context) const { return summary.is_inside(context.loop, model.row_loop); }
  // Before the loop, given that it has a row.
  bool is_safe_ahead(Term term) const { return term->level == 0 && speculation.is_safe(term, in_row()); }
};

// Each fills in its part. A refusal leaves the loop as it is written.
Refusal count_rows(const Analysis& analysis);          // rows.cpp
Refusal classify_variables(const Analysis& analysis);  // variables.cpp
Refusal classify_writes(const Analysis& analysis);     // writes.cpp
Refusal check_openmp(const Analysis& analysis);        // variables.cpp
void find_hot_scalars(const Analysis& analysis);       // variables.cpp
void measure_stack(const Analysis& analysis);          // variables.cpp
void find_product(const Analysis& analysis);           // product.cpp
void find_csr(const Analysis& analysis);               // csr.cpp
void find_dense_product(const Analysis& analysis);     // dense_product.cpp
void find_nest(const Analysis& analysis);              // nest.cpp
void find_row_pick(const Analysis& analysis);          // product.cpp
Refusal trace_footprint(const Analysis& analysis);     // footprint.cpp
void find_key(const Analysis& analysis);               // key.cpp
void find_plain_csr(const Analysis& analysis);         // csr.cpp
void find_lanes(const Analysis& analysis);             // lanes.cpp
void find_feature_loops(const Analysis& analysis);     // feature_loops.cpp
void find_rank_facts(const Analysis& analysis);        // rank_facts.cpp

// Adds an entry, made in `loop`, to a product whose semiring and scalar are set. `is_source` tells the loads
// of vector elements. Returns why the contribution does not fit, or nothing.
Refusal add_entry(const Analysis& analysis, Product& product, int loop, const Contribution& contribution,
                  const std::function<bool(Term)>& is_source);

// For an entry loop that no semiring fits.
Refusal find_general_product(const Analysis& analysis, int loop);  // general_product.cpp
// Fills in the rest of a general product that has its entry and totals, from what entries contribute to each.
Refusal lower_terms(const Analysis& analysis, Product& product,
                    const std::vector<Update>& updates);  // lane_terms.cpp

// The arrays whose entries a loop runs over in every row, with no values as yet.
std::optional<CsrArrays> csr_arrays_of(const Analysis& analysis, const Loop& loop);

bool is_positive_zero(Term term);
bool has_real_kernel(const Type* type);

// The pointer p, known ahead, for which an address is &p[index]; or null.
Term shifted_base(const Analysis& analysis, Term address, Term index);

// By how many units an address moves when the index rises by one. Null unless that is the same for every
// index.
Term spacing_of(Terms& terms, Term address, Term index, const Type* unit);

// Adds a range unless it is there already. False if the access has no text of its own.
inline bool note_text(std::vector<clang::SourceRange>& ranges, clang::SourceRange range) {
  if (range.isValid()) add_once(ranges, range);
  return range.isValid();
}

}  // namespace quartet::compiler
