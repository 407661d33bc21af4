// What every search for a product asks of an entry loop.
#pragma once

#include "compiler/model/steps.h"

namespace quartet::compiler {

// Whether anything in the loop must really happen, apart from its reads and writes.
bool has_side_effects(const Summary& summary, int loop);
std::optional<Semiring> semiring_of(Combine combine);

class EntryLoop : protected Analysis {
 protected:
  EntryLoop(const Analysis& analysis, int loop) : Analysis(analysis), loop_(summary.loops[loop]) {
    product_.loop = loop;
  }

  // Why no kernel could stand in for it, whatever its terms.
  Refusal check_shape() const;
  // The cells that it leaves a result in, and its writes to memory.
  std::vector<Term> result_cells() const;
  std::vector<const Access*> stores() const;
  // Makes each contribution's guard the whole of it.
  void add_body_guard(Update& update) const;

  // A kernel's result is added to a variable by name, where the entry loop stands.
  bool can_name(const Variable& variable) const;
  bool needs_every_assignment(const Variable* variable) const;
  // To a private copy, which the kernel's result would miss.
  bool is_redirected(const Access& store) const;
  bool reads_source(Term term) const;

  const Loop& loop_;
  Product product_;
};

}  // namespace quartet::compiler
