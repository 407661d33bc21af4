// What a later step needs of an earlier one.
#include "compiler/fusion/step.h"
#include "compiler/summary/access_path.h"

namespace quartet::compiler {
namespace {

bool is_in_forall(const Step& step, const Access& access) {
  return step.forall && step.summary.is_inside(access.context.loop, step.loop);
}

// What stays the same from row to row may be read by the loop's description, which is made ahead of time.
bool varies(Term term) {
  return contains(term, [](Term part) { return part->op == Op::counter || part->op == Op::carried; });
}

bool is_element(const Step& step, const Access& access) {
  return is_in_forall(step, access) && varies(access.address);
}

// Whether a value may go into the loop's description, which says where and when its rows touch memory.
bool is_described(const Summary& summary, Term value) {
  const auto has_it = [&](Term term) { return term && contains(term, value); };
  const auto feeds_address_or_control = [&](const Access& access) {
    return has_it(access.address) || has_it(access.count) ||
           std::ranges::any_of(access.context.guard, has_it);
  };
  return std::ranges::any_of(summary.accesses, feeds_address_or_control) ||
         std::ranges::any_of(summary.loops, [&](const Loop& loop) {
           return has_it(loop.start) || has_it(loop.step) || has_it(loop.condition) || has_it(loop.leaves);
         });
}

// A number that only the rows of a dense loop read, as `options.dt`. Like an element, it is listed for the
// dependence test.
bool is_coefficient(const Step& step, const Access& access) {
  return is_in_forall(step, access) && may_be_element(access) && !is_described(step.summary, access.value);
}

bool is_indirect(const Access& access) {
  return contains(access.address, [](Term part) { return reads_memory(part) && varies(part); });
}

// Only that is sure to come after the forall: compilers differ in how they order an expression's operands.
bool stores_result(const Step& step, const Access& access) {
  return step.forall && access.is_write && access.value && !is_in_forall(step, access) &&
         contains(access.value,
                  [&](Term part) { return part->op == Op::after && part->number == step.loop; });
}

// As `i` is in two loops that begin with `for (i = 0;`.
bool is_scratch(const Step& step, const Access& access) {
  const Variable* variable = access.address->variable;
  if (!variable) return false;
  if (variable->declaration == step.counter) return access.is_write || is_in_forall(step, access);
  return step.privates.contains(variable->declaration) && is_in_forall(step, access);
}

Refusal conflict_of(const Step& earlier, const Access& first, const Step& later, const Access& second,
                    bool strict_aliasing) {
  if ((!first.is_write && !second.is_write) ||
      (!may_overlap(first, second, strict_aliasing) && !may_be_punned(first, second)) ||
      stores_result(later, second) || (is_scratch(earlier, first) && is_scratch(later, second)))
    return {};
  const bool is_certain = AccessPath(first.address).overlaps(AccessPath(second.address));
  if (is_element(earlier, first) && is_element(later, second))
    return is_certain && (is_indirect(first) || is_indirect(second))
               ? "a row of one writes " + quoted(second.address) + " where other rows of the other use it"
               : "";
  if (!is_certain && ((is_element(earlier, first) && is_coefficient(later, second)) ||
                      (is_coefficient(earlier, first) && is_element(later, second))))
    return {};
  const std::string use = std::string(second.is_write ? "it writes " : "it reads ") + quoted(second.address);
  const std::string other_use = first.is_write ? "writes" : "reads";
  return is_certain ? use + ", which that loop " + other_use
                    : use + ", which may be where that loop " + other_use + " " + quoted(first.address);
}

}  // namespace

Refusal find_conflict(const Step& earlier, const Step& later, bool strict_aliasing) {
  for (const Access& second : later.summary.accesses)
    for (const Access& first : earlier.summary.accesses)
      if (Refusal conflict = conflict_of(earlier, first, later, second, strict_aliasing)) return conflict;
  return {};
}

}  // namespace quartet::compiler
