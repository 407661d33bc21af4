// The variables that rows use. One that they write advances, is private, or is a reduction.
#include <algorithm>

#include "compiler/model/steps.h"

namespace quartet::compiler {
namespace {

// The runtime gives every thread this much stack.
constexpr std::int64_t kOrdinaryBytes = 16 << 10;

class VariableClassifier : Analysis {
 public:
  VariableClassifier(const Analysis& analysis, Variable& variable) : Analysis(analysis), variable_(variable) {
    for (const Carried& carried : analysis.rows().carried)
      if (AccessPath(carried.cell).variable() == &variable) cells_.push_back(&carried);
  }

  Refusal run() {
    const std::string name = quoted(terms.address(&variable_));
    if (const Access* write = find_write([](const Access& each) { return !each.value; }))
      return {name + " is written in a way that cannot be followed", write->origin.location};
    if (is_advancing()) return {};
    if (std::ranges::any_of(cells_, &Carried::is_set_by_advance))
      return "its header changes " + name + " irregularly";
    if (!variable_.is_local && (is_private() || is_compensated() || is_reduction())) return {};
    const Access* first = find_write([](const Access&) { return true; });
    const clang::SourceLocation where = first ? first->origin.location : clang::SourceLocation();
    if (!cells_.empty() &&
        std::ranges::all_of(cells_, [&](const Carried* cell) { return is_overwritten(*cell); }))
      return {"the last value of " + name + " cannot be tracked", where};
    return {"each row uses the " + name + " that the one before left, in a way that cannot be reordered",
            where};
  }

 private:
  const Access* find_write(bool (*wanted)(const Access&)) const {
    for (const Access& access : summary.accesses)
      if (access.is_write && AccessPath(access.address).variable() == &variable_ && wanted(access))
        return &access;
    return nullptr;
  }

  bool is_whole(const Carried& cell) const { return cell.cell->op == Op::address; }
  static bool is_redeclarable(const Variable& variable) {
    return (variable.is_local || variable.is_shadowable) && !variable.name.empty() &&
           !variable.is_bound_by_start;
  }
  bool is_redeclarable() const { return is_redeclarable(variable_); }

  std::vector<const Access*> accesses_to(Term cell) const {
    std::vector<const Access*> found;
    for (const Access& access : summary.accesses)
      if (access.address == cell && is_in_rows(access.context)) found.push_back(&access);
    return found;
  }

  bool is_written_beside_cells() const {
    return find_write([](const Access& each) { return !is_cell(each.address); });
  }

  // Each row gets a copy of an iterator, with its one changing member moved on.
  bool find_member(const Carried& cell, Advancing& made) const {
    if (!cell.is_set_by_advance) return false;
    const Type& type = *variable_.type;
    if (type.is_contiguous_iterator) return true;
    for (const Field* field : AccessPath(cell.cell).fields) {
      if (!field || field->offset == Field::kUnplaced) return false;
      made.member_offset += field->offset;
    }
    made.member = cell.cell->type->element;
    const auto is_pointer = [](const Field* field) { return field->type->kind == Type::Kind::pointer; };
    return variable_.is_incremented && type.is_copyable && !is_written_beside_cells() &&
           (type.is_plain || std::ranges::all_of(type.owned, is_pointer));
  }

  bool is_advancing() {
    if (cells_.size() != 1 || !cells_[0]->step || !is_redeclarable()) return false;
    const Carried& cell = *cells_[0];
    Advancing made{&variable_, cell.step};
    if (!is_safe_ahead(cell.step) || !(is_whole(cell) || find_member(cell, made))) return false;
    made.is_counter = is_whole(cell) && cell.head == rows().counter;
    // OpenMP makes the counter private, and other members of a team must not each move a shared variable.
    made.is_kept = !variable_.is_local && !(made.is_counter && forall.syntax.openmp.is_present);
    if (made.is_kept && forall.syntax.openmp.is_present) return false;
    model.advancing.push_back(made);
    return true;
  }

  // Whether another variable that outlives the row is computed from the cell's incoming value.
  bool feeds_another(const Carried& cell, const Carried* partner) const {
    return std::ranges::any_of(rows().carried, [&](const Carried& other) {
      const bool matters =
          AccessPath(other.cell).variable()->is_read_later || depends_on(summary, other.last, other.head);
      return &other != &cell && &other != partner && matters && depends_on(summary, other.last, cell.head);
    });
  }

  bool is_used_elsewhere(const Carried& cell, const Carried* partner = nullptr) const {
    return feeds_another(cell, partner) || is_observed(summary, [&](Term part) { return part == cell.head; });
  }

  // Whether a value is either the incoming one, untouched, or owes nothing to it.
  bool replaces(Term value, const Carried& cell, std::set<Term>& seen) const {
    if (!seen.insert(value).second || value == cell.head || !depends_on(summary, value, cell.head))
      return true;
    if (value->op == Op::select)
      return !depends_on(summary, (*value)[0], cell.head) && replaces((*value)[1], cell, seen) &&
             replaces((*value)[2], cell, seen);
    if (value->op == Op::carried) return (*value)[0] == cell.cell;
    if (value->op != Op::after || (*value)[0] != cell.cell) return false;
    const Carried& inner = *summary.loops[value->number].find(cell.cell);
    return replaces(inner.initial, cell, seen) && replaces(inner.last, cell, seen);
  }

  bool is_overwritten(const Carried& cell) const {
    std::set<Term> seen;
    return !cell.step && replaces(cell.last, cell, seen) && !is_used_elsewhere(cell);
  }

  bool is_private() {
    if (!is_redeclarable() ||
        !std::ranges::all_of(cells_, [&](const Carried* cell) { return is_overwritten(*cell); }))
      return false;
    const bool is_scalar = variable_.type->is_scalar();
    Private made{&variable_, !is_scalar || cells_.empty(), variable_.is_read_later && !cells_.empty(), {}};
    const Type& type = *variable_.type;
    if (!is_scalar && (!type.is_plain || !type.is_copyable || (made.is_kept && !type.is_assignable) ||
                       is_written_beside_cells()))
      return false;
    for (const Carried* cell : cells_) {
      if (!made.is_kept || !depends_on(summary, cell->last, cell->head)) continue;
      if (!is_scalar) return false;
      for (const Access* access : accesses_to(cell->cell))
        if (access->is_write && !note_text(made.assignments, access->origin.assignment)) return false;
    }
    model.privates.push_back(std::move(made));
    return true;
  }

  // A counter that is only counted up is a sum too.
  std::optional<Update> update_of(const Carried& cell) const {
    if (!cell.step)
      return is_used_elsewhere(cell) ? std::nullopt : match_update(summary, cell.last, cell.head);
    const bool is_only_counted =
        cell.head->type->is_integer() && !cell.is_set_by_advance && forall.syntax.openmp.is_present;
    const auto is_its_value = [&](Term part) { return part == cell.initial; };
    if (!is_only_counted || !is_load(cell.initial) || is_observed(summary, is_its_value)) return std::nullopt;
    return Update{};
  }

  bool is_reduction() {
    for (const Carried* cell : cells_) {
      const std::optional<Update> update = update_of(*cell);
      if (!update || !update->has_tie_rule || !is_safe_ahead(cell->cell)) return false;
      Reduction made{
          update->combine, cell->cell, is_whole(*cell) && is_redeclarable() ? &variable_ : nullptr, {}, {}};
      const bool resets = update->combine == Combine::latest_min || update->combine == Combine::latest_max;
      for (const Access* access : accesses_to(cell->cell)) {
        if (!made.variable && !note_text(made.lvalues, access->origin.lvalue)) return false;
        if (resets && access->is_write && !note_text(made.assignments, access->origin.assignment))
          return false;
      }
      model.reductions.push_back(std::move(made));
    }
    return !cells_.empty();
  }

  // As the sum or as its error. The first of the two to be classified adds both.
  bool is_compensated() {
    const auto is_only_added_to = [&](const Carried& cell, const Carried& partner) {
      return is_whole(cell) && !cell.cell->variable->is_local && is_redeclarable(*cell.cell->variable) &&
             !cell.is_set_by_advance && is_safe_ahead(cell.cell) && !is_used_elsewhere(cell, &partner);
    };
    for (const Carried& other : rows().carried)
      for (const Carried* own : cells_)
        for (const auto& [sum, error] : {std::pair(own, &other), std::pair(&other, own)}) {
          const std::optional<Compensated> found = match_compensated(summary, *sum, *error);
          if (!found || !is_only_added_to(*sum, *error) || !is_only_added_to(*error, *sum)) continue;
          if (has(model.reductions, own->cell, &Reduction::address)) return true;
          model.reductions.push_back({Combine::compensation, error->cell, found->error, {}, {}});
          model.reductions.push_back(
              {Combine::compensated_sum, sum->cell, sum->cell->variable, {}, {}, *found});
          return true;
        }
    return false;
  }

  Variable& variable_;
  std::vector<const Carried*> cells_;
};

// Generated code runs the loop's first clause, and so does the original when it runs after all.
bool can_start_twice(const Analysis& analysis) {
  std::vector<const Access*> writes;
  for (const Access& access : analysis.summary.accesses)
    if (access.is_write && !analysis.is_in_rows(access.context)) writes.push_back(&access);
  const auto is_overwritten = [&](Term part) {
    return part->op == Op::load && has(writes, (*part)[0], &Access::address);
  };
  return std::ranges::none_of(analysis.summary.accesses, [&](const Access& access) {
    return !access.is_write && access.value && contains(access.value, is_overwritten);
  });
}

}  // namespace

Refusal classify_variables(const Analysis& analysis) {
  if (!can_start_twice(analysis)) return "its first clause changes a variable that it also reads";
  std::vector<Variable*> written;
  const auto note = [&](Term cell) { add_once(written, AccessPath(cell).variable()); };
  for (const Carried& carried : analysis.rows().carried) note(carried.cell);
  for (const Access& access : analysis.summary.accesses)
    if (access.is_write && access.value && is_cell(access.address) && analysis.is_in_rows(access.context))
      note(access.address);
  for (Variable* variable : written)
    if (Refusal why = VariableClassifier(analysis, *variable).run()) return why;
  return {};
}

void find_hot_scalars(const Analysis& analysis) {
  for (const Access& read : analysis.summary.accesses) {
    const Variable* variable = read.address->variable;
    if (read.is_write || !variable || !variable->type->is_number() || variable->is_reference ||
        !variable->is_shadowable || variable->may_be_aliased || !analysis.is_in_rows(read.context))
      continue;
    const auto writes = [&](const std::function<bool(const Access&)>& matters) {
      return std::ranges::any_of(analysis.summary.accesses,
                                 [&](const Access& write) { return write.is_write && matters(write); });
    };
    if (!writes([&](const Access& write) { return write.address == read.address; }) &&
        writes([&](const Access& write) {
          return !is_cell(write.address) && types_may_alias(write.address->type->element, variable->type);
        }))
      add_once(analysis.model.hot_scalars, variable);
  }
}

// With the variables of the functions that a row calls.
void measure_stack(const Analysis& analysis) {
  LoopDescription& model = analysis.model;
  std::int64_t bytes = 0;
  for (const Variable& variable : analysis.terms.variables()) {
    if (!variable.is_local && !has(model.privates, &variable, &Private::variable)) continue;
    bytes += variable.type->bytes;
    model.has_variable_arrays |= variable.type->kind == Type::Kind::array && variable.type->bytes == 0;
  }
  if (bytes > kOrdinaryBytes) model.stack_bytes = bytes;
}

Refusal check_openmp(const Analysis& analysis) {
  const auto is_reduced = [&](const void* declaration) {
    return std::ranges::any_of(analysis.model.reductions, [&](const Reduction& r) {
      return AccessPath(r.address).variable() && AccessPath(r.address).variable()->declaration == declaration;
    });
  };
  const auto is_written = [&](const void* declaration) {
    return std::ranges::any_of(analysis.summary.accesses, [&](const Access& access) {
      const Variable* variable = AccessPath(access.address).variable();
      return access.is_write && variable && variable->declaration == declaration;
    });
  };
  const auto is_misused = [&](const void* declaration) {
    return is_written(declaration) && !is_reduced(declaration);
  };
  if (std::ranges::any_of(analysis.forall.syntax.openmp.must_be_reduced, is_misused))
    return "a variable in its OpenMP reduction clause is not only combined into";
  if (std::ranges::any_of(analysis.forall.syntax.openmp.must_be_unwritten, is_written))
    return "it writes a firstprivate variable";
  return {};
}

}  // namespace quartet::compiler
