// The parts of tracing a footprint, which is the memory that the dependence test and the fingerprint must
// know of.
#pragma once

#include <optional>

#include "compiler/model/steps.h"

namespace quartet::compiler {

// arrays.cpp

// Whether the dependence test must know of it.
bool is_tested(const Analysis& analysis, const Access& access);

// Whether it is a read by the source of the loop's product.
bool is_source(const Analysis& analysis, const Access& access);
// Whether a formula in the row's number gives its elements.
bool is_strided(const Analysis& analysis, const Access& access);

// Null if its elements cannot be known before the loop runs.
std::optional<Array> array_of(const Analysis& analysis, const Access& access, Role role, bool may_inspect);

// inspector.cpp

// Turns a touch of one element in each iteration of its loop into one touch of them all, outside that loop.
// Unless it must be exact, the run may hold elements that a guard would have skipped.
bool widen_to_run(const Analysis& analysis, Touch& touch, bool is_exact);

bool can_touch(const Analysis& analysis, const Access& access);
void add_touch(const Analysis& analysis, const Access& access, int array);

// Lists the loops that the touches and entries need.
void plan_inspector(const Analysis& analysis);

// All that the inspector evaluates.
std::vector<Term> inspector_terms(const Analysis& analysis, bool with_values);

// rank_facts.cpp

// Whether another rank may have written what this read finds.
bool may_be_remote(const Access& read);

// Whether every row could touch the address, so that a formula for it names only elements that exist.
bool exists_in_every_row(const Analysis& analysis, const Access& access);

// The pointer p for which a read by the source of a gather is p[column], or null.
Term base_at_column(const Analysis& analysis, const Access& read);

// For an array that has just been made of this access. `owner` is its container, or null.
ArrayOnRanks describe_for_ranks(const Analysis& analysis, const Access& access, const Array& array,
                                Term owner);
// For another access that the array stands for.
void add_to(Array& array, const ArrayOnRanks& more, Terms& terms);

}  // namespace quartet::compiler
