// Recognises plain CSR arrays, which the runtime can scan and multiply without the inspector.
#include <algorithm>

#include "compiler/model/steps.h"

namespace quartet::compiler {
namespace {

// Splits `array[index]`, where the array is the same for all rows.
bool is_subscript(Term load, Term& array, Term& index) {
  if (load->op != Op::load || (*load)[0]->op != Op::element) return false;
  array = (*(*load)[0])[0];
  index = (*(*load)[0])[1];
  return array->level == 0;
}

// Splits `offsets[i + c] + shift` into the element's address and the shift.
bool is_row_bound(const Analysis& analysis, Term bound, Term& address, Term& shift) {
  for (const auto& [part, factor] : Linear(bound).parts) {
    Term array = nullptr, index = nullptr;
    if (factor != 1 || !is_subscript(part, array, index)) continue;
    address = (*part)[0];
    shift = analysis.terms.subtract(bound, part);
    if (analysis.terms.subtract(index, analysis.rows().counter)->level == 0) return shift->level == 0;
  }
  return false;
}

bool find_bounds(const Analysis& analysis, const Loop& loop, const Guard& guard, CsrArrays& csr) {
  Terms& terms = analysis.terms;
  const Term count = trip_count(loop, terms);
  if (!count || !is_subscript(csr.column, csr.columns, csr.position) ||
      Linear(csr.position).parts[loop.counter] != loop.step->number)
    return false;
  const Term start = terms.substitute(csr.position, loop.counter, loop.start);
  Term shift = nullptr, end_shift = nullptr;
  if (!is_row_bound(analysis, start, csr.starts, shift) ||
      !is_row_bound(analysis, terms.add(start, count), csr.ends, end_shift))
    return false;
  csr.base = terms.subtract(terms.constant(0), shift);
  const auto is_known = [&](Term term) { return analysis.speculation.is_safe(term, guard); };
  return shift == end_shift &&
         std::ranges::all_of(std::vector{csr.starts, csr.ends, csr.columns, csr.base}, is_known);
}

// Whether the product takes every entry, with its value as it is stored.
bool find_terms(const Analysis& analysis, const Loop& loop, const Entry& entry, CsrArrays& csr) {
  if (entry.column != csr.column || !entry.more_values.empty() || !loop.leaves->is(0) ||
      entry.context.guard != body_guard(loop))
    return false;
  if (!entry.value) return true;
  const bool is_negated = entry.value->op == Op::negate;
  Term value = is_negated ? (*entry.value)[0] : entry.value;
  if (value->op == Op::convert) value = (*value)[0];
  const Term values = value->op == Op::load ? shifted_base(analysis, (*value)[0], csr.position) : nullptr;
  if (!values) return false;
  csr.values = values;
  csr.is_negated = is_negated;
  return true;
}

}  // namespace

Term shifted_base(const Analysis& analysis, Term address, Term index) {
  if (address->op != Op::element) return nullptr;
  const Term base = analysis.terms.element((*address)[0], analysis.terms.subtract((*address)[1], index));
  return analysis.is_safe_ahead(base) ? base : nullptr;
}

Term spacing_of(Terms& terms, Term address, Term index, const Type* unit) {
  if (address->level == 0) return terms.constant(0);
  if (address->op == Op::member || address->op == Op::first)
    return spacing_of(terms, (*address)[0], index, unit);
  if (address->op != Op::element || unit->bytes == 0 || address->type->element->bytes % unit->bytes != 0)
    return nullptr;
  const auto at = [&](std::int64_t value) {
    return terms.substitute((*address)[1], index, terms.constant(value));
  };
  const Term step = terms.subtract(at(1), at(0)), outer = spacing_of(terms, (*address)[0], index, unit);
  if (!outer || address->type->element->bytes == 0 ||
      terms.add(at(0), terms.multiply(step, index)) != (*address)[1])
    return nullptr;
  return terms.add(outer, step, address->type->element->bytes / unit->bytes);
}

std::optional<CsrArrays> csr_arrays_of(const Analysis& analysis, const Loop& loop) {
  const std::vector<Loop>& loops = analysis.summary.loops;
  // Rows that are skipped may hold garbage.
  if (!analysis.rows().step->is(1) || loop.context.guard != body_guard(loops[loop.context.loop]))
    return std::nullopt;

  std::set<Term> columns;
  for (const Access& access : analysis.summary.accesses)
    if (const Term load = loaded_by(access); load && load->level > 1 && analysis.matrix.is_pattern(load))
      columns.insert(load);
  if (columns.size() != 1) return std::nullopt;
  CsrArrays csr{.column = *columns.begin()};

  // What is read only within a dense loop, inside the entry loop or around it, is there if that loop is
  // entered.
  Guard in_row = analysis.in_row(), guard = body_guard(loop), premise;
  for (const Loop& dense : loops) {
    const Term test = is_entered(dense, analysis.terms);
    const bool is_needed = &dense == &loops[loop.context.loop]
                               ? dense.depth > 1
                               : dense.depth > 2 && !analysis.speculation.is_safe(csr.column, guard);
    if (!is_needed || !analysis.is_safe_ahead(test)) continue;
    for (Guard* conditions : {&in_row, &guard, &premise}) extend(*conditions, test);
  }
  csr.premise = analysis.terms.all(premise);
  if (!analysis.speculation.is_safe(csr.column, guard) || !find_bounds(analysis, loop, in_row, csr))
    return std::nullopt;
  return csr;
}

void find_plain_csr(const Analysis& analysis) {
  LoopDescription& model = analysis.model;
  if (!model.csr || !model.csr->gives_terms || model.csr->is_negated || !model.csr->premise->is(1) ||
      !model.product->source_pointer || model.is_ordered || model.inspector.loops.size() != 1)
    return;
  CsrArrays& csr = *model.csr;
  const auto is_wide = [](Term array) {
    return array->type->element->is_integer() && array->type->element->bytes >= 4 &&
           array->type->element->bytes <= 8;
  };
  const Loop& loop = analysis.summary.loops[model.product->loop];
  if (!is_wide(csr.starts) || !is_wide(csr.ends) || !is_wide(csr.columns) || !loop.step->is(1) ||
      (csr.values && csr.values->type->element != model.product->scalar))
    return;
  Terms& terms = analysis.terms;
  const Term first = terms.substitute(csr.position, loop.counter, loop.start), one = terms.constant(1);
  const std::vector<Touch>& touches = model.inspector.touches;
  std::set<int> arrays;
  const auto array_of = [&](Term address, Term count, Role role) -> std::optional<int> {
    const auto found = std::ranges::find_if(touches, [&](const Touch& touch) {
      return touch.address == address && touch.count == count && model.arrays[touch.array].role == role;
    });
    if (found == touches.end()) return std::nullopt;
    arrays.insert(found->array);
    return found->array;
  };
  const auto has_run = [&](Term array, Role role) {
    return array_of(terms.element(array, first), trip_count(loop, terms), role).has_value();
  };
  const std::optional<int> bounds = array_of(csr.starts, one, Role::pattern);
  if (!bounds || array_of(csr.ends, one, Role::pattern) != bounds || !has_run(csr.columns, Role::pattern) ||
      (csr.values && !has_run(csr.values, Role::values)))
    return;
  const bool has_source =
      array_of(terms.element(model.product->source_pointer, csr.column), one, Role::none).has_value();
  const std::size_t expected = 2 + (csr.values ? 1 : 0) + (has_source ? 1 : 0);
  if (arrays.size() == expected && touches.size() == expected + 1) csr.plain_bounds = bounds;
}

void find_csr(const Analysis& analysis) {
  LoopDescription& model = analysis.model;
  const std::vector<Loop>& loops = analysis.summary.loops;
  const auto is_entry_loop = [&](const Loop& loop) { return loop.context.loop == model.row_loop; };
  if (std::ranges::count_if(loops, is_entry_loop) != 1) return;
  const Loop& loop = *std::ranges::find_if(loops, is_entry_loop);
  model.csr = csr_arrays_of(analysis, loop);
  if (model.csr && model.has_gather() && !model.product->pick())
    model.csr->gives_terms = find_terms(analysis, loop, model.product->entries[0], *model.csr);
}

}  // namespace quartet::compiler
