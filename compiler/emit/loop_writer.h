// The parts of a generated forall. frame.cpp puts them together.
#pragma once

#include <string>
#include <vector>

#include "compiler/decision/loop.h"
#include "compiler/emit/names.h"
#include "compiler/emit/printer.h"
#include "compiler/source/edits.h"
#include "compiler/source/writer.h"

namespace quartet::compiler {

// What the writer of each part works with, and derives from.
class LoopWriter {
 public:
  LoopWriter(Writer& out, const LoopDecision& decision, const Names& names)
      : out_(out), decision_(decision), names_(names) {}

 protected:
  const Loop& row_loop() const { return summary_.loops[model_.row_loop]; }

  Writer& out_;
  const LoopDecision& decision_;
  const Names& names_;
  const Forall& forall_ = *decision_.forall;
  const Tokens& tokens_ = forall_.tokens;
  const ForallSyntax& syntax_ = forall_.syntax;
  const Summary& summary_ = forall_.summary;
  Terms& terms_ = *summary_.terms;
  const LoopDescription& model_ = decision_.model;
  Printer printer_;
};

// The lines around the user's statements, from the outside in, for any loop over the rows that runs them.
struct BodyParts {
  Edits edits;  // of those statements
  std::vector<std::string> before = {}, in_strip = {}, in_row = {}, end_of_strip = {}, after = {};
  // For a loop that runs elsewhere: the declarations in `before` that the rest use, the Reductions and
  // Lasts, and the Scatters.
  std::vector<std::string> set_up = {}, totals = {}, scatters = {};
  std::vector<std::string> lane_parameters = {}, lane_arguments = {};  // one of each for a reduction
};

// What the runtime is told before the loop runs: its arrays, key, inspector, row weights and product.
void write_description(const LoopWriter& loop);
void write_inspector(const LoopWriter& loop);
void write_general_term(const LoopWriter& loop);
// The constant by which generated code names each access, as in `q_x_read`.
std::vector<std::string> access_names(const LoopDescription& model, const Names& names);

// An entry loop in another function, the quartet::Offer that a row makes it, and what is put around it.
struct OfferedLoop {
  ItemRange items;
  std::string type, open, close;
  auto operator<=>(const OfferedLoop&) const = default;
};
OfferedLoop offered_loop(const LoopDecision& decision, const Names& names);

// `edits` are those that any copy of the user's text needs.
BodyParts make_body(const LoopWriter& loop, const Edits& edits);
void write_run(const LoopWriter& loop, const BodyParts& body);

// As a quartet::Distribution.
std::string distribution_expression(const Mapping& mapping);
// Before the loop is described, so that bad clauses are found even where it has no rows.
void write_mesh(Writer& out, const MeshStrategy& strategy, const Names& names);
// These two go after the body's `before`. A product's enumeration computes partial results; any other runs
// the user's statements.
void write_enumeration(const LoopWriter& loop, const BodyParts& body);
void write_kernel(const LoopWriter& loop, const Edits& edits);

}  // namespace quartet::compiler
