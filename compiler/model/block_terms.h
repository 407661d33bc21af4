// The arithmetic that finding a block product needs.
#pragma once

#include <optional>

#include "compiler/model/steps.h"

namespace quartet::compiler {

// One lane's value: alpha * (0 + the row's sum) + beta * addend, of which any part may be missing. A null
// factor is 1.
struct Blend {
  bool has_zero = false;  // which turns a sum of -0 into +0
  bool has_sum = false;
  Term alpha = nullptr;
  Term addend = nullptr;  // the address of its lane 0
  Term beta = nullptr;
};

// Each gives nothing if an operand is missing, or if the result would take more than reassociation to write
// as a Blend.
std::optional<Blend> added(const std::optional<Blend>& left, const std::optional<Blend>& right);
std::optional<Blend> scaled(std::optional<Blend> blend, Term factor);
std::optional<Blend> negated(Terms& terms, std::optional<Blend> blend, const Type* scalar);

// By how many units an address moves when the index rises by one. Null unless that is the same for every
// index.
Term spacing_of(Terms& terms, Term address, Term index, const Type* unit);

}  // namespace quartet::compiler
