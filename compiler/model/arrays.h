// How the runtime is told which elements one access touches: by a formula, by its container, or by the walk.
#pragma once

#include <optional>

#include "compiler/model/steps.h"

namespace quartet::compiler {

// Whether the overlap test must know of it.
bool is_tested(const Analysis& analysis, const Access& access);

// Whether it reads a number that could be in some vector. A loop that may fuse lists these for the overlap
// test.
bool may_be_element(const Access& read);

// Whether it is a read by the source of the loop's product.
bool is_source(const Analysis& analysis, const Access& access);
// Whether a formula in the row's number gives its elements.
bool is_strided(const Analysis& analysis, const Access& access);

// Null if its elements cannot be known before the loop runs.
std::optional<Array> array_of(const Analysis& analysis, const Access& access, Role role, bool may_walk);

}  // namespace quartet::compiler
