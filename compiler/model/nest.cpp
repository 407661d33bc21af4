// The general nest: the entry loop whose entries a distribution deals out, with its Loff, Roff and stride.
#include <algorithm>

#include "compiler/model/iteration_order.h"
#include "compiler/model/steps.h"

namespace quartet::compiler {
namespace {

// What a bound adds to the part of it that depends on the row.
Term shift_of(Term bound, Terms& terms) {
  const Linear linear(bound);
  Term shift = terms.constant(linear.constant);
  for (const auto& [part, factor] : linear.parts)
    if (part->level == 0) shift = terms.add(shift, part, factor);
  return shift;
}

// A loop of any other form counts as running over whole rows.
Nest with_section(const Analysis& analysis, int id) {
  Terms& terms = analysis.terms;
  const Loop& loop = analysis.summary.loops[id];
  const Term zero = terms.constant(0), one = terms.constant(1);
  Nest nest{.loop = id, .loff = zero, .roff = one, .stride = one};
  const std::optional<Bound> bound = solve(loop, loop.condition, terms);
  if (!bound) return nest;

  const bool falls = loop.step->op == Op::constant && loop.step->number < 0;
  const Term last = bound->is_inclusive() ? bound->limit : terms.add(bound->limit, one, falls ? 1 : -1);
  const Term loff = shift_of(falls ? last : loop.start, terms);
  const Term roff = terms.subtract(zero, shift_of(falls ? loop.start : last, terms));
  const Term stride = falls ? terms.subtract(zero, loop.step) : loop.step;
  if (!analysis.is_safe_ahead(loff) || !analysis.is_safe_ahead(roff) || !analysis.is_safe_ahead(stride))
    return nest;
  // A shift of both bounds, as where entries count from 1, skips nothing.
  const bool skips = !terms.add(loff, roff)->is(1);
  nest.loff = skips ? loff : zero;
  nest.roff = skips ? roff : one;
  nest.stride = stride;
  return nest;
}

class NestFinder : Analysis {
 public:
  NestFinder(const Analysis& analysis, int id)
      : Analysis(analysis), loop_(summary.loops[id]), nest_(with_section(analysis, id)) {}

  bool find_column() {
    for (const Access& access : summary.accesses) {
      const Term load = loaded_by(access);
      if (!load || load->level != loop_.depth || !contains(load, loop_.counter) || !matrix.is_pattern(load) ||
          !matrix.is_at_entry(load))
        continue;
      nest_.column = load;
      return true;
    }
    return false;
  }

  std::string run() {
    if (loop_.is_in_helper) return "its entry loop is in another function";
    if (!loop_.leaves->is(0) || loop_.has_jump_out) return "its entry loop may stop early";
    if (!find_guard() || !is_known()) return "its entries cannot be known before the loop runs";
    if (loop_.header_writes_memory || loop_.condition_has_effects || !find_advancing())
      return "the header of its entry loop does more than count entries";
    nest_.fixed_order = why_order_matters(summary, model, nest_.loop);
    if (purpose.wants_value) find_value();
    model.nest = std::move(nest_);
    return {};
  }

 private:
  bool needs_only_row_and_entry(Term term) const {
    return !contains(term, [&](Term part) {
      return part->op == Op::exit ||
             (part->op == Op::counter && part != loop_.counter && part != rows().counter);
    });
  }

  // A loop between the rows and the entries repeats the same entries, if it runs at all.
  bool find_guard() {
    for (Term condition : loop_.context.guard) {
      if (has(in_row(), condition)) continue;
      for (int id = loop_.context.loop; id != model.row_loop; id = summary.loops[id].context.loop)
        if (const Loop& around = summary.loops[id]; condition == around.condition)
          condition = is_entered(around, terms);
      if (!condition->is(1)) nest_.guard.push_back(condition);
    }
    // A product with dense matrices of no width reads no column, and does nothing for any entry.
    if (model.dense_product && !speculation.is_safe(nest_.column, body_guard(loop_)))
      extend(nest_.guard, model.csr->premise);
    return std::ranges::all_of(nest_.guard, [&](Term term) { return needs_only_row_and_entry(term); });
  }

  bool is_known() const {
    Guard listed = body_guard(loop_);
    for (Term condition : nest_.guard) extend(listed, condition);
    return speculation.follows_exactly(nest_.loop) && speculation.is_safe(nest_.column, listed) &&
           std::ranges::all_of(std::vector{loop_.start, loop_.step, loop_.condition, nest_.column},
                               [&](Term term) { return needs_only_row_and_entry(term); });
  }

  void find_value() {
    for (const Access& access : summary.accesses) {
      const Term load = loaded_by(access);
      if (load && !nest_.value && load->level == loop_.depth && contains(load, loop_.counter) &&
          matrix.is_at_entry(load) && has_real_kernel(load->type) && needs_only_row_and_entry(load) &&
          is_made_by_each_entry(access))
        nest_.value = load;
    }
  }

  // Or only by a loop inside, which runs for all entries or for none.
  bool is_made_by_each_entry(const Access& read) {
    if (read.context.guard == body_guard(loop_)) return true;
    const Loop& inner = summary.loops[read.context.loop];
    const Term runs = is_entered(inner, terms);
    const auto is_elsewhere = [&](const Access& other) {
      return other.address == read.address && !summary.is_inside(other.context.loop, read.context.loop);
    };
    if (inner.context.guard != body_guard(loop_) || read.context.guard != body_guard(inner) ||
        !is_safe_ahead(runs) || std::ranges::any_of(summary.accesses, is_elsewhere))
      return false;
    if (!runs->is(1)) nest_.value_guard = {runs};
    return true;
  }

  bool find_advancing() {
    for (const Carried& cell : loop_.carried) {
      if (!cell.is_set_by_advance) continue;
      const Variable* variable = AccessPath(cell.cell).variable();
      const bool can_jump = cell.cell->op == Op::address || variable->type->is_contiguous_iterator;
      if (!can_jump || !cell.step || !is_safe_ahead(cell.step) || variable->name.empty() ||
          is_read_after(model, loop_, cell.cell))
        return false;
      nest_.advancing.push_back({variable, cell.step});
    }
    return !nest_.advancing.empty();
  }

  const Loop& loop_;
  Nest nest_;
};

}  // namespace

void find_nest(const Analysis& analysis) {
  LoopDescription& model = analysis.model;
  if (model.has_gather()) {
    model.no_nest = "its entries depend on more than the matrix";  // should the product be given up
    model.nest = with_section(analysis, model.product->loop);
    return;
  }
  // A scatter needs one only if its product is given up.
  for (int id = 0; id < std::ssize(analysis.summary.loops) && !model.nest; ++id) {
    if (id == model.row_loop || !analysis.summary.is_inside(id, model.row_loop)) continue;
    NestFinder finder(analysis, id);
    if (!finder.find_column()) continue;
    const std::string reason = finder.run();
    if (model.no_nest.empty()) model.no_nest = reason;
  }
  if (model.no_nest.empty()) model.no_nest = "it has no entry loop that reads columns";
}

}  // namespace quartet::compiler
