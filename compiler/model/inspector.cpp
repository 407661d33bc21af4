// The inspector: the user's own bounds and index expressions, with everything else left out.
#include <algorithm>

#include "compiler/model/footprint.h"

namespace quartet::compiler {

bool widen_to_run(const Analysis& analysis, Touch& touch, bool is_exact) {
  Terms& terms = analysis.terms;
  if (touch.context.loop == kNoLoop || touch.context.loop == analysis.model.row_loop) return false;
  const Loop& loop = analysis.summary.loops[touch.context.loop];
  const Term count = trip_count(loop, terms);
  const bool is_whole =
      loop.leaves->is(0) && touch.context.guard == analysis.speculation.safe_part(body_guard(loop));
  if (!count || !touch.count || !touch.count->is(1) || touch.address->op != Op::element ||
      (is_exact && !is_whole))
    return false;

  const Term base = (*touch.address)[0], index = (*touch.address)[1];
  const std::int64_t factor = slope(index, loop, terms).value_or(0);
  if ((factor != 1 && factor != -1) || base->level >= loop.depth) return false;
  Term lowest = terms.substitute(index, loop.counter, loop.start);
  if (factor != loop.step->number) lowest = terms.add(terms.subtract(lowest, count), terms.constant(1));

  Touch run{{loop.context.loop, analysis.speculation.safe_part(loop.context.guard)},
            touch.array,
            terms.element(base, lowest),
            count};
  if (!analysis.speculation.is_safe(run.address, run.context.guard))
    extend(run.context.guard, is_entered(loop, terms));
  if (!analysis.speculation.is_safe(run.address, run.context.guard) ||
      !analysis.speculation.is_safe(count, run.context.guard))
    return false;
  // The guard then no longer says that every element is touched.
  if (!is_whole || !analysis.speculation.is_all_safe(loop.context.guard))
    run.context.guard.push_back(terms.unknown(terms.boolean(), 1));
  if (is_exact) run.context.guard = analysis.speculation.safe_part(run.context.guard);
  touch = std::move(run);
  return true;
}

bool can_touch(const Analysis& analysis, const Access& access) {
  const Speculation& speculation = analysis.speculation;
  const Guard guard = speculation.safe_part(access.context.guard);
  const bool is_in_row = access.context.loop == analysis.model.row_loop;
  return analysis.is_in_rows(access.context) && access.count && speculation.is_safe(access.address, guard) &&
         speculation.is_safe(access.count, guard) && (is_in_row || speculation.follow(access.context.loop));
}

void add_touch(const Analysis& analysis, const Access& access, int array) {
  const Summary& summary = analysis.summary;
  Touch touch{{access.context.loop, analysis.speculation.safe_part(access.context.guard)},
              array,
              access.address,
              access.count};
  // What a loop reads again and again is touched once, outside it.
  while (touch.context.loop != analysis.model.row_loop) {
    const Loop& loop = summary.loops[touch.context.loop];
    const auto varies = [&](Term term) { return term->level >= loop.depth; };
    Guard guard = touch.context.guard;
    std::ranges::replace(guard, loop.condition, is_entered(loop, analysis.terms));
    std::erase(guard, analysis.terms.constant(1));
    if (varies(touch.address) || varies(touch.count) || std::ranges::any_of(guard, varies) ||
        !analysis.speculation.is_all_safe(guard))
      break;
    touch.context.guard = std::move(guard);
    touch.context.loop = loop.context.loop;
  }
  widen_to_run(analysis, touch, true);

  std::vector<Touch>& touches = analysis.model.inspector.touches;
  const auto covers = [&](const Touch& other) {
    return other.array == array && other.address == touch.address && other.count == touch.count &&
           std::ranges::mismatch(other.context.guard, touch.context.guard).in1 == other.context.guard.end();
  };
  if (std::ranges::none_of(touches, covers)) touches.push_back(std::move(touch));
}

std::vector<Term> inspector_terms(const Analysis& analysis, bool with_values) {
  const LoopDescription& model = analysis.model;
  const Guard in_row = analysis.in_row();
  std::vector<Term> terms;
  const auto add = [&](const Guard& guard, std::initializer_list<Term> others) {
    std::ranges::copy_if(guard, std::back_inserter(terms), [&](Term term) { return !has(in_row, term); });
    std::ranges::copy_if(others, std::back_inserter(terms), [](Term term) { return term != nullptr; });
  };
  for (const InspectedLoop& inspected : model.inspector.loops) {
    const Loop& loop = analysis.summary.loops[inspected.loop];
    add(inspected.context.guard, {loop.start, loop.step, inspected.leaves});
    add(inspected.condition, {});
  }
  if (model.product)
    for (const Entry& entry : model.product->entries) {
      add(entry.context.guard, {entry.target, entry.column, with_values ? entry.value : nullptr});
      if (with_values) terms.insert(terms.end(), entry.more_values.begin(), entry.more_values.end());
    }
  if (const std::optional<Nest>& nest = model.nest; nest && nest->column) {
    const Loop& loop = analysis.summary.loops[nest->loop];
    add(nest->guard, {loop.start, loop.step, loop.condition, nest->column});
    if (with_values && nest->value) add(nest->value_guard, {nest->value});
  }
  for (const Touch& touch : model.inspector.touches) add(touch.context.guard, {touch.address, touch.count});
  return terms;
}

void plan_inspector(const Analysis& analysis) {
  LoopDescription& model = analysis.model;
  std::vector<InspectedLoop>& loops = model.inspector.loops;
  loops.clear();
  const auto need = [&](int loop) {
    for (; loop != model.row_loop; loop = analysis.summary.loops[loop].context.loop)
      if (!has(loops, loop, &InspectedLoop::loop))
        if (std::optional<InspectedLoop> inspected = analysis.speculation.follow(loop))
          loops.push_back(std::move(*inspected));
  };
  for (const Touch& touch : model.inspector.touches) need(touch.context.loop);
  if (model.product)
    for (const Entry& entry : model.product->entries) need(entry.context.loop);

  // A loop is also needed for where it stopped, and its own bounds may need earlier ones.
  for (std::size_t known = SIZE_MAX; known != loops.size();) {
    known = loops.size();
    for (Term term : inspector_terms(analysis, true))
      traverse(term, [&](Term part) {
        if (part->op != Op::exit) return true;
        need(static_cast<int>(part->number));
        const auto stopped = std::ranges::find(loops, part->number, &InspectedLoop::loop);
        invariant(stopped != loops.end(), "the inspector can follow a loop whose end it uses");
        stopped->is_read_afterwards = true;
        return false;
      });
  }
  std::ranges::sort(loops, {}, &InspectedLoop::loop);
}

}  // namespace quartet::compiler
