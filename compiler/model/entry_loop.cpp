#include "compiler/model/entry_loop.h"

#include <algorithm>

#include "compiler/model/iteration_order.h"

namespace quartet::compiler {

bool has_side_effects(const Summary& summary, int loop) {
  return std::ranges::any_of(summary.obstacles,
                             [&](const Obstacle& call) { return summary.is_inside(call.loop, loop); }) ||
         std::ranges::any_of(summary.uses, [&](const Use& use) {
           return use.kind != Use::Kind::division && summary.is_inside(use.context.loop, loop);
         });
}

std::optional<Semiring> semiring_of(Combine combine) {
  switch (combine) {
    case Combine::sum:
      return Semiring::plus_times;
    case Combine::min:
    case Combine::latest_min:
    case Combine::number_min:
      return Semiring::min_plus;
    case Combine::max:
    case Combine::latest_max:
    case Combine::number_max:
      return Semiring::max_times;
    default:
      return std::nullopt;
  }
}

Refusal EntryLoop::check_shape() const {
  if (std::ranges::any_of(summary.loops,
                          [&](const Loop& inner) { return inner.context.loop == product_.loop; }))
    return "its entry loop contains another loop";
  if (has_side_effects(summary, product_.loop))
    return "its entry loop has an assertion or a call that must be made";
  if (loop_.has_jump_out || loop_.header_writes_memory)
    return "its entry loop does more than combine entries";
  return {};
}

std::vector<Term> EntryLoop::result_cells() const {
  std::vector<Term> cells;
  std::ranges::copy_if(loop_.written, std::back_inserter(cells),
                       [&](Term cell) { return is_read_after(model, loop_, cell); });
  return cells;
}

std::vector<const Access*> EntryLoop::stores() const {
  std::vector<const Access*> found;
  for (const Access& access : summary.accesses)
    if (access.is_write && access.context.loop == product_.loop && !is_cell(access.address))
      found.push_back(&access);
  return found;
}

void EntryLoop::add_body_guard(Update& update) const {
  for (Contribution& part : update.contributions) {
    Guard guard = body_guard(loop_);
    for (Term condition : part.guard) extend(guard, condition);
    part.guard = std::move(guard);
  }
}

bool EntryLoop::can_name(const Variable& variable) const {
  const auto is_namesake = [&](const Variable& other) {
    return &other != &variable && other.name == variable.name;
  };
  return !variable.name.empty() && !(variable.is_assigned_by_alias && !loop_.is_in_helper &&
                                     std::ranges::any_of(terms.variables(), is_namesake));
}

bool EntryLoop::needs_every_assignment(const Variable* variable) const {
  const auto watches = [&](const auto& kept) {
    return kept.variable == variable && !kept.assignments.empty();
  };
  const auto is_replaced = [&](const Reduction& reduction) {
    return !reduction.variable && AccessPath(reduction.address).variable() == variable;
  };
  return variable &&
         (std::ranges::any_of(model.privates, watches) || std::ranges::any_of(model.reductions, watches) ||
          std::ranges::any_of(model.reductions, is_replaced));
}

bool EntryLoop::is_redirected(const Access& store) const {
  const auto has_it = [&](const auto& target) { return has(target.lvalues, store.origin.lvalue); };
  return std::ranges::any_of(model.reductions, has_it) || std::ranges::any_of(model.scatters, has_it);
}

bool EntryLoop::reads_source(Term term) const {
  return contains(term, [&](Term part) { return matrix.is_at_column(part); });
}

}  // namespace quartet::compiler
