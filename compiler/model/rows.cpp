// The rows: how many there are, and how much work each is.
#include <algorithm>

#include "compiler/model/steps.h"

namespace quartet::compiler {
namespace {

bool has_varying_load(Term term) {
  return contains(term, [](Term part) { return part->level > 0 && reads_memory(part); });
}

// If a row's length is f(i + 1) - f(i), give or take a constant: f(i).
Term offset_behind(const Analysis& analysis, Term length) {
  const Loop& rows = analysis.rows();
  Terms& terms = analysis.terms;
  const auto next = [&](Term term) {
    return terms.substitute(term, rows.counter, terms.add(rows.counter, rows.step));
  };
  // Where f gives a pointer, the offset counts from the first row's.
  if (length->op == Op::distance && length->level > 0 && (*length)[0] == next((*length)[1]))
    return terms.distance((*length)[1], terms.substitute((*length)[1], rows.counter, rows.start));
  const Linear linear(length);
  for (const auto& [part, factor] : linear.parts) {
    if (factor == -1 && part->level > 0 && linear.parts.contains(next(part))) return part;
  }
  return nullptr;
}

void weigh_rows(const Analysis& analysis) {
  LoopDescription& model = analysis.model;
  Terms& terms = analysis.terms;
  const Guard in_row = analysis.in_row();
  for (const Loop& loop : analysis.summary.loops) {
    const Term count = loop.context.loop == model.row_loop ? trip_count(loop, terms) : nullptr;
    if (!count) continue;
    const Guard guard = analysis.speculation.safe_part(loop.context.guard);
    const Term length = terms.select(terms.all({std::ranges::mismatch(guard, in_row).in1, guard.end()}),
                                     count, terms.constant(0));
    if (contains(length, [](Term part) { return part->op == Op::exit; }) ||
        !analysis.speculation.is_safe(length, in_row))
      continue;
    model.row_length = model.row_length ? terms.add(model.row_length, length) : length;
  }
  if (model.row_length && analysis.rows().step->is(1))
    model.row_offset = offset_behind(analysis, model.row_length);
  if (model.row_offset) model.row_length = nullptr;
}

}  // namespace

Refusal count_rows(const Analysis& analysis) {
  const Summary& summary = analysis.summary;
  const Loop* rows = summary.own_loop();
  if (!rows || rows->condition->is(0)) return "it has no rows";
  analysis.model.row_loop = static_cast<int>(rows - summary.loops.data());

  const std::optional<Bound> bound = solve(*rows, rows->condition, analysis.terms);
  if (!bound) return "its condition is not a fixed bound on a counter";
  if (rows->header_writes_memory) return "its header writes to memory";
  for (Term term : {rows->start, rows->step, bound->limit, bound->shift})
    if (term && !analysis.speculation.is_safe(term, {}))
      return "its number of rows is not known before it starts";
  analysis.model.bound = *bound;

  analysis.model.is_sparse =
      std::ranges::any_of(summary.accesses,
                          [](const Access& access) { return has_varying_load(access.address); }) ||
      std::ranges::any_of(summary.loops, [](const Loop& loop) {
        return loop.depth > 1 && (has_varying_load(loop.start) || has_varying_load(loop.condition));
      });
  weigh_rows(analysis);
  return {};
}

}  // namespace quartet::compiler
