// Updates: a new value that only combines the old one with other terms, so that the order is free.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "compiler/model/loop_model.h"
#include "compiler/summary/access_path.h"

namespace quartet::compiler {

struct Contribution {
  Guard guard;
  Term term = nullptr;
  bool is_subtracted = false;
};

struct Update {
  Combine combine = Combine::sum;
  std::vector<Contribution> contributions;
  bool is_direct = true;     // made in the accumulator's own type, and in no inner loop
  bool has_tie_rule = true;  // `combine` says which of +0 and -0 wins
};

// Like contains(), but also looks at what inner loops start from and carry.
bool depends_on(const Summary& summary, Term term, const std::function<bool(Term)>& wanted);
bool depends_on(const Summary& summary, Term term, Term wanted);

std::optional<Update> match_update(const Summary& summary, Term updated, Term old);
// Of a write to memory, whose guard may be the comparison of a minimum.
std::optional<Update> match_update(const Summary& summary, const Access& write);

// Whether rows only add to one cell, and keep in the other what the rounding of that has lost.
std::optional<Compensated> match_compensated(const Summary& summary, const Carried& sum,
                                             const Carried& error);

// Whether a term is a value that was read from the access path.
std::function<bool(Term)> old_value_in(const AccessPath& path);
// The one way in which all these writes update their access path, with terms that owe nothing to what it
// holds. It has no contributions.
std::optional<Update> common_update(const Summary& summary, const std::vector<const Access*>& writes,
                                    const AccessPath& path);

// Whether anything but `excepted` writes, and the reads that feed them, is affected by the terms wanted.
bool is_observed(const Summary& summary, const std::function<bool(Term)>& wanted,
                 const std::function<bool(const Access&)>& excepted = {});

}  // namespace quartet::compiler
