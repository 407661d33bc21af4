// The walk: the user's own bounds and index expressions, with everything else left out.
#pragma once

#include "compiler/model/steps.h"

namespace quartet::compiler {

// Turns a touch of one element in each iteration of its loop into one touch of them all, outside that loop.
// Unless it must be exact, the run may hold elements that a guard would have skipped.
bool widen_to_run(const Analysis& analysis, Touch& touch, bool is_exact);

bool can_touch(const Analysis& analysis, const Access& access);
void add_touch(Analysis& analysis, const Access& access, int array);

// Lists the loops that the touches and entries need.
void plan_walk(Analysis& analysis);

// All that the walk evaluates.
std::vector<Term> walk_terms(const Analysis& analysis, bool with_values);
std::vector<Term> walk_loads(const Analysis& analysis);

}  // namespace quartet::compiler
