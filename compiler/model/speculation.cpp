#include "compiler/model/speculation.h"

#include <algorithm>

#include "compiler/summary/access_path.h"

namespace quartet::compiler {
namespace {

Guard with(Guard guard, Term condition) {
  extend(guard, condition);
  return guard;
}

void add_to(Guard& needs, const Guard& more) {
  for (Term condition : more) add_once(needs, condition);
}

Term whole_object(Term address) {
  while (address->op == Op::member) address = (*address)[0];
  return address;
}

}  // namespace

bool is_load(Term term) { return term->op == Op::load || term->op == Op::data || term->op == Op::size; }

bool reads_memory(Term term) { return is_load(term) || term->op == Op::reload; }

bool is_store(const Access& access) { return access.is_write && !(is_cell(access.address) && access.value); }

Term loaded_by(const Access& read) {
  if (read.is_write || !read.value) return nullptr;
  if (read.value->op == Op::load) return (*read.value)[0] == read.address ? read.value : nullptr;
  // The end of a std::vector is its data plus its size.
  const Term loaded = read.value->op == Op::element ? (*read.value)[1] : read.value;
  return is_load(loaded) && whole_object((*loaded)[0]) == whole_object(read.address) ? loaded : nullptr;
}

std::optional<std::int64_t> slope(Term term, const Loop& loop, Terms& terms) {
  const std::int64_t factor = Linear(term).parts[loop.counter];
  return terms.add(term, loop.counter, -factor)->level < loop.depth ? std::optional(factor) : std::nullopt;
}

Guard body_guard(const Loop& loop) { return with(loop.context.guard, loop.condition); }

Term is_entered(const Loop& loop, Terms& terms) {
  return terms.substitute(loop.condition, loop.counter, loop.start);
}

std::optional<Bound> solve(const Loop& loop, Term condition, Terms& terms) {
  const bool is_negated = condition->op == Op::logical_not;
  const Term comparison = is_negated ? (*condition)[0] : condition;
  if (comparison->op != Op::less && !(comparison->op == Op::equal && is_negated)) return std::nullopt;
  const auto unwrapped = [&](Term side) {
    const bool rises = loop.step->op == Op::constant && loop.step->number > 0;
    return rises && side->op == Op::convert && side->type == loop.counter_type && side->level == loop.depth
               ? (*side)[0]
               : side;
  };
  const Term left = unwrapped((*comparison)[0]), right = unwrapped((*comparison)[1]);
  if (!left->type->is_integer() || !right->type->is_integer()) return std::nullopt;

  const Term difference = terms.subtract(left, right);
  const std::int64_t factor = slope(difference, loop, terms).value_or(0);
  if (factor != 1 && factor != -1) return std::nullopt;
  Bound bound{.limit = terms.add(loop.counter, difference, -factor)};
  // Moving terms across an unsigned comparison changes where it wraps, so those beside the counter are noted.
  // One that the counter is taken from, as in `n - i > 3`, is compared as signed.
  if (comparison->op == Op::less && comparison->number) {
    const Term side = left->level >= loop.depth ? left : right;
    const std::int64_t sign = Linear(side).parts[loop.counter];
    const Term shift = terms.add(terms.subtract(terms.constant(0), loop.counter), side, sign);
    bound.is_unsigned = sign == 1 && shift->level < loop.depth;
    if (shift->level < loop.depth && !shift->is(0)) bound.shift = shift;
  }
  if (comparison->op == Op::equal)
    bound.test = Bound::Test::until;
  else if (is_negated)
    bound.test = factor == 1 ? Bound::Test::down_to : Bound::Test::up_to;
  else
    bound.test = factor == 1 ? Bound::Test::below : Bound::Test::above;
  return bound;
}

Term trip_count(const Loop& loop, Terms& terms) {
  const std::optional<Bound> bound = solve(loop, loop.condition, terms);
  if (!bound || !(loop.step->is(1) || loop.step->is(-1))) return nullptr;
  const bool rises = bound->test == Bound::Test::below || bound->test == Bound::Test::up_to;
  if (bound->test != Bound::Test::until && rises != loop.step->is(1)) return nullptr;
  return terms.add(terms.constant(bound->is_inclusive()), terms.subtract(bound->limit, loop.start),
                   loop.step->number);
}

// What varies only with loops down to `level` happens in any deeper loop that is entered at all.
bool Speculation::happens(const Context& context, int level, const Guard& guard, Guard& needs) const {
  const auto entry_test_for = [&](Term condition) -> Term {
    for (int id = context.loop; id != kNoLoop && summary_->loops[id].depth > level;
         id = summary_->loops[id].context.loop)
      if (const Loop& loop = summary_->loops[id]; loop.condition == condition)
        return is_entered(loop, *summary_->terms);
    return nullptr;
  };
  Guard used;
  for (Term condition : context.guard) {
    if (has(disregarded_, condition)) continue;
    const Term test = has(guard, condition) ? condition : entry_test_for(condition);
    if (!test || !(test->is(1) || has(guard, test))) return false;
    if (!test->is(1)) used.push_back(test);
  }
  add_to(needs, used);
  return true;
}

bool Speculation::is_dereferenceable(Term address, const Guard& guard) const {
  Guard needs;
  return is_dereferenceable(address, guard, needs);
}

// Variables exist, and so does all of an object once one member of it is read.
bool Speculation::is_dereferenceable(Term address, const Guard& guard, Guard& needs) const {
  const Term object = whole_object(address);
  if (object->op == Op::address || object->op == Op::self) return true;
  if (object->op == Op::load && (*object)[0]->op == Op::member && (*object)[0]->field->is_reference)
    return true;
  return std::ranges::any_of(summary_->accesses, [&](const Access& access) {
    return access.count && access.count->is(1) && whole_object(access.address) == object &&
           happens(access.context, object->level, guard, needs);
  });
}

bool Speculation::is_safe_load(Term load, const Guard& guard, Guard& needs) const {
  const Term address = (*load)[0];
  if (load->op == Op::load && !load->type->is_scalar()) return false;
  if (!is_safe(address, guard, needs) || !is_dereferenceable(address, guard, needs)) return false;
  // A cell is copied for each thread, so its original stays as it is until the loop has run.
  const AccessPath path(address);
  return std::ranges::none_of(summary_->accesses, [&](const Access& access) {
    return is_store(access) && AccessPath(access.address).overlaps(path);
  });
}

bool Speculation::follows_exactly(int loop) const {
  if (!findings_.is_exact.contains(loop))
    findings_.is_exact[loop] = follow(loop).value_or(InspectedLoop()).is_exact;
  return findings_.is_exact[loop];
}

bool Speculation::is_safe(Term term, const Guard& guard) const {
  Guard needs;
  return is_safe(term, guard, needs);
}

bool Speculation::is_safe(Term term, const Guard& guard, Guard& needs) const {
  const auto is_met = [&](const auto& found) {
    return std::ranges::all_of(found.second, [&](Term condition) { return has(guard, condition); });
  };
  const auto [first, end] = findings_.needs.equal_range(term);
  auto found = std::find_if(first, end, is_met);
  if (found == end) {
    Guard own;
    if (!derive(term, guard, own)) return false;
    found = findings_.needs.emplace(term, std::move(own));
  }
  add_to(needs, found->second);
  return true;
}

// For a term that is evaluated only if the condition holds.
bool Speculation::is_safe_given(Term condition, Term term, const Guard& guard, Guard& needs) const {
  Guard own;
  if (!is_safe(term, with(guard, condition), own)) return false;
  for (Term given : with({}, condition)) std::erase(own, given);
  add_to(needs, own);
  return true;
}

bool Speculation::derive(Term term, const Guard& guard, Guard& needs) const {
  Terms& terms = *summary_->terms;
  const auto has_safe_operands = [&] {
    return std::ranges::all_of(term->operands, [&](Term operand) { return is_safe(operand, guard, needs); });
  };
  switch (term->op) {
    case Op::carried:
    case Op::after:
    case Op::unknown:
    case Op::reload:
      return false;
    case Op::address:
      return !term->variable->is_local && !term->variable->name.empty();
    case Op::member:
      return term->field->offset != Field::kUnplaced && has_safe_operands();
    case Op::load:
    case Op::data:
    case Op::size:
      return is_safe_load(term, guard, needs);
    case Op::exit:
      return follows_exactly(static_cast<int>(term->number));
    case Op::select:
      return is_safe((*term)[0], guard, needs) && is_safe_given((*term)[0], (*term)[1], guard, needs) &&
             is_safe_given(terms.logical_not((*term)[0]), (*term)[2], guard, needs);
    case Op::all: {
      Guard so_far = guard, own;
      for (Term conjunct : term->operands) {
        if (!is_safe(conjunct, so_far, own)) return false;
        extend(so_far, conjunct);
      }
      std::erase_if(own, [&](Term condition) { return !has(guard, condition); });
      add_to(needs, own);
      return true;
    }
    default: {
      bool may_trap = false, is_evaluated = false;
      for (const Use& use : summary_->uses)
        if (use.kind == Use::Kind::division && use.value == term) {
          may_trap = true;
          is_evaluated = is_evaluated || happens(use.context, term->level, guard, needs);
        }
      return (!may_trap || is_evaluated) && term->type->is_scalar() && has_safe_operands();
    }
  }
}

Guard Speculation::safe_part(const Guard& guard) const {
  Guard known;
  for (Term condition : guard)
    if (!has(disregarded_, condition) && is_safe(condition, known)) known.push_back(condition);
  return known;
}

bool Speculation::is_all_safe(const Guard& guard) const {
  const Guard known = safe_part(guard);
  return std::ranges::all_of(
      guard, [&](Term condition) { return has(known, condition) || has(disregarded_, condition); });
}

std::optional<InspectedLoop> Speculation::follow(int id) const {
  const Loop& loop = summary_->loops[id];
  if (loop.depth > 2 && !follow(loop.context.loop)) return std::nullopt;
  InspectedLoop inspected{
      .loop = id, .context = {loop.context.loop, safe_part(loop.context.guard)}, .condition = {}};
  if (!is_safe(loop.start, inspected.context.guard) || !is_safe(loop.step, inspected.context.guard))
    return std::nullopt;

  const Guard inside = safe_part(body_guard(loop));
  for (Term condition : inside)
    if (!has(inspected.context.guard, condition)) inspected.condition.push_back(condition);
  if (id != unstopped_ && is_safe(loop.leaves, inside)) inspected.leaves = loop.leaves;
  const bool stops_alike = inspected.leaves && is_all_safe(body_guard(loop));
  inspected.is_exact = (loop.depth <= 2 || follows_exactly(loop.context.loop)) &&
                       (stops_alike || (id == unstopped_ && is_all_safe(body_guard(loop))));

  // Past a stop that it cannot see, the inspector goes on only as far as a bound on the counter allows.
  const auto is_bound = [&](Term condition) { return solve(loop, condition, *summary_->terms).has_value(); };
  if (!stops_alike && std::ranges::none_of(inspected.condition, is_bound)) return std::nullopt;
  if (!inspected.leaves) inspected.leaves = summary_->terms->constant(0);
  return inspected;
}

}  // namespace quartet::compiler
