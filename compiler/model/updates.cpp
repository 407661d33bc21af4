#include "compiler/model/updates.h"

#include <algorithm>
#include <ranges>

namespace quartet::compiler {
namespace {

class Matcher {
 public:
  Matcher(const Summary& summary, Term old)
      : summary_(summary), terms_(*summary.terms), old_(old), heads_{old} {}

  std::optional<Update> run(Term updated) {
    // A term is made after its operands, so every route to the newest one is known.
    for (reach(updated, {}); !routes_.empty();) {
      auto newest = routes_.extract(std::prev(routes_.end()));
      if (!match(newest.key(), any_of(std::move(newest.mapped())))) return std::nullopt;
    }
    if (update_.contributions.empty()) return std::nullopt;
    const bool is_arithmetic = update_.combine == Combine::sum || update_.combine == Combine::product;
    const bool is_bitwise = update_.combine >= Combine::bit_and && update_.combine <= Combine::bit_xor;
    if (is_converted_ && !is_arithmetic && !is_bitwise) return std::nullopt;
    return update_;
  }

 private:
  bool involves_old(Term term) const { return depends_on(summary_, term, old_); }

  // The position of the only one that involves the old value.
  std::optional<std::size_t> sole(const std::vector<Term>& candidates) const {
    const auto involved = [this](Term term) { return involves_old(term); };
    if (std::ranges::count_if(candidates, involved) != 1) return std::nullopt;
    return std::ranges::find_if(candidates, involved) - candidates.begin();
  }

  // An earlier update that both arms of an `if` build on is matched once, for all the routes to it.
  bool reach(Term term, const Guard& guard) {
    if (!has(heads_, term)) routes_[term].push_back(guard);
    return true;
  }

  // Those that parted last are joined first, as their last conditions then cancel.
  Guard any_of(std::vector<Guard> routes) const {
    std::ranges::sort(routes, [](const Guard& a, const Guard& b) {
      return std::ranges::lexicographical_compare(a, b, TermOrder{});
    });
    const auto common = [&](std::size_t k) {
      return std::ranges::mismatch(routes[k], routes[k + 1]).in1 - routes[k].begin();
    };
    while (routes.size() > 1) {
      const std::size_t k = std::ranges::max(std::views::iota(std::size_t{0}, routes.size() - 1), {}, common);
      routes[k] = terms_.either(routes[k], routes[k + 1]);
      routes.erase(routes.begin() + static_cast<std::ptrdiff_t>(k) + 1);
    }
    return routes[0];
  }

  bool add(Combine combine, Term inner, const Guard& guard, Contribution contribution) {
    if (!update_.contributions.empty() && update_.combine != combine) return false;
    update_.combine = combine;
    update_.contributions.push_back(std::move(contribution));
    return reach(inner, guard);
  }

  bool match(Term term, const Guard& guard) {
    if (term->op == Op::after) return match_loop(term, guard);
    if (term->op == Op::select) return match_choice(term, guard);
    if (term->op == Op::logical_not && (*term)[0]->op == Op::all)
      return match_logical((*term)[0], guard, true);
    if (term->op == Op::all) return match_logical(term, guard, false);

    const std::optional<std::size_t> position = sole(term->operands);
    if (!position) return false;
    const Term inner = (*term)[*position];
    switch (term->op) {
      case Op::sum:
        return term->factors[*position] == 1 &&
               add(Combine::sum, inner, guard, {guard, terms_.subtract(term, inner)});
      case Op::product:
        return add(Combine::product, inner, guard,
                   {guard, terms_.substitute(term, inner, terms_.constant(1))});
      case Op::convert:
        // Integers wrap alike in any order. Between an integer and floating point, each step rounds.
        is_converted_ = true;
        update_.is_direct = false;
        return term->type->is_integer() == inner->type->is_integer() &&
               term->type->bytes >= old_->type->bytes && reach(inner, guard);
      case Op::binary:
      case Op::call:
        return term->operands.size() == 2 && match_operator(term, *position, guard);
      default:
        return false;
    }
  }

  bool match_operator(Term term, std::size_t position, const Guard& guard) {
    static const std::map<std::string, Combine> kCombines = {{"+", Combine::sum},
                                                             {"-", Combine::sum},
                                                             {"*", Combine::product},
                                                             {"&", Combine::bit_and},
                                                             {"|", Combine::bit_or},
                                                             {"^", Combine::bit_xor},
                                                             {"__builtin_fmin", Combine::number_min},
                                                             {"__builtin_fminf", Combine::number_min},
                                                             {"__builtin_fmax", Combine::number_max},
                                                             {"__builtin_fmaxf", Combine::number_max}};
    const auto found = kCombines.find(term->text);
    const bool is_subtracted = term->text == "-";
    return found != kCombines.end() && !(is_subtracted && position == 1) &&
           add(found->second, (*term)[position], guard, {guard, (*term)[1 - position], is_subtracted});
  }

  // a || b is !(!a && !b).
  bool match_logical(Term conjunction, const Guard& guard, bool is_or) {
    const std::optional<std::size_t> position = sole(conjunction->operands);
    if (!position || old_->type->kind != Type::Kind::boolean) return false;
    Guard others = conjunction->operands;
    const Term inner = others[*position];
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(*position));
    if (!is_or) return add(Combine::logical_and, inner, guard, {guard, terms_.all(others)});
    return add(Combine::logical_or, terms_.logical_not(inner), guard,
               {guard, terms_.logical_not(terms_.all(others))});
  }

  bool match_loop(Term after, const Guard& guard) {
    const Carried& carried = *summary_.loops[after->number].find((*after)[0]);
    update_.is_direct = false;
    heads_.push_back(carried.head);
    return reach(carried.initial, guard) && reach(carried.last, guard);
  }

  bool match_choice(Term choice, const Guard& guard) {
    const Term condition = (*choice)[0];
    if (involves_old(condition)) return match_extremum(choice, guard);
    Guard then = guard, otherwise = guard;
    extend(then, condition);
    extend(otherwise, terms_.logical_not(condition));
    return reach((*choice)[1], then) && reach((*choice)[2], otherwise);
  }

  bool match_extremum(Term choice, const Guard& guard) {
    Guard conditions;
    extend(conditions, (*choice)[0]);
    const std::optional<std::size_t> position = sole(conditions);
    if (!position) return false;
    const bool is_negated = conditions[*position]->op == Op::logical_not;
    const Term comparison = is_negated ? (*conditions[*position])[0] : conditions[*position];
    conditions.erase(conditions.begin() + static_cast<std::ptrdiff_t>(*position));
    const std::optional<std::size_t> side = sole(comparison->operands);
    if ((comparison->op != Op::less && comparison->op != Op::at_most) || !side) return false;

    const Term best = (*comparison)[*side], candidate = (*comparison)[1 - *side];
    const bool takes_if_chosen = (*choice)[1] == candidate && (*choice)[2] == best;
    if (!takes_if_chosen && !(conditions.empty() && (*choice)[1] == best && (*choice)[2] == candidate))
      return false;
    // The comparison is false for a NaN, so what happens then decides how NaNs are treated.
    const bool takes_if_true = takes_if_chosen != is_negated;
    const bool is_minimum = takes_if_true == (*side == 1);
    const bool is_floating = best->type->is_floating();
    if (is_floating && comparison->op == Op::at_most) update_.has_tie_rule = false;
    // The runtime compares in the accumulator's type.
    if (!is_floating && (comparison->number != 0) != old_->type->is_wide_unsigned()) return false;

    Contribution contribution{guard, candidate};
    for (Term condition : conditions) extend(contribution.guard, condition);
    const Combine combine = takes_if_true || !is_floating
                                ? (is_minimum ? Combine::min : Combine::max)
                                : (is_minimum ? Combine::latest_min : Combine::latest_max);
    return add(combine, best, guard, std::move(contribution));
  }

  const Summary& summary_;
  Terms& terms_;
  Term old_;
  std::vector<Term> heads_;
  std::map<Term, std::vector<Guard>, TermOrder> routes_;  // to the terms yet to be matched
  Update update_;
  bool is_converted_ = false;
};

// A floating-point term as it would be without rounding: multiples of its parts that are not sums.
using ExactSum = std::map<Term, int, TermOrder>;

// `whole` is not taken apart. Nor is anything once the steps have run out.
void add_exactly(ExactSum& sum, Term term, int factor, Term whole, int& steps) {
  const bool is_open = term != whole && --steps > 0;
  if (is_open && term->op == Op::negate) return add_exactly(sum, (*term)[0], -factor, whole, steps);
  if (is_open && term->op == Op::binary && (term->text == "+" || term->text == "-")) {
    add_exactly(sum, (*term)[0], factor, whole, steps);
    return add_exactly(sum, (*term)[1], term->text == "+" ? factor : -factor, whole, steps);
  }
  if (is_open && term->op == Op::select) {
    ExactSum then, otherwise;
    add_exactly(then, (*term)[1], 1, whole, steps);
    add_exactly(otherwise, (*term)[2], 1, whole, steps);
    if (then == otherwise) return add_exactly(sum, (*term)[1], factor, whole, steps);
  }
  if ((sum[term] += factor) == 0) sum.erase(term);
}

ExactSum exactly(Term term, Term whole = nullptr) {
  constexpr int kMostSteps = 256;
  ExactSum sum;
  int steps = kMostSteps;
  add_exactly(sum, term, 1, whole, steps);
  return sum;
}

}  // namespace

bool depends_on(const Summary& summary, Term term, const std::function<bool(Term)>& wanted) {
  std::set<Term> followed;
  const std::function<bool(Term)> is_or_carries = [&](Term part) {
    if (wanted(part)) return true;
    const bool is_value = part->op == Op::carried || part->op == Op::after;
    if (!(is_value || part->op == Op::counter || part->op == Op::exit) || !followed.insert(part).second)
      return false;
    // What the rows carry is the question being asked, not part of the answer.
    const Loop& loop = summary.loops[part->number];
    if (loop.depth == 1 && !loop.is_in_helper) return false;
    const Carried* carried = is_value ? loop.find((*part)[0]) : nullptr;
    const std::vector<Term> sources =
        carried ? std::vector{carried->initial, carried->last} : std::vector{loop.start, loop.step};
    return std::ranges::any_of(sources, [&](Term source) { return contains(source, is_or_carries); });
  };
  return contains(term, is_or_carries);
}

bool depends_on(const Summary& summary, Term term, Term wanted) {
  return depends_on(summary, term, [wanted](Term part) { return part == wanted; });
}

std::optional<Update> match_update(const Summary& summary, Term updated, Term old) {
  return Matcher(summary, old).run(updated);
}

std::optional<Update> match_update(const Summary& summary, const Access& write) {
  if (!write.value) return std::nullopt;
  Guard comparison, rest;
  for (Term condition : write.context.guard)
    (contains(condition, write.previous) ? comparison : rest).push_back(condition);
  Terms& terms = *summary.terms;
  std::optional<Update> update =
      match_update(summary, terms.select(terms.all(comparison), write.value, write.previous), write.previous);
  if (update)
    for (Contribution& contribution : update->contributions)
      contribution.guard.insert(contribution.guard.begin(), rest.begin(), rest.end());
  return update;
}

// Without rounding the error would stay as it is, or be moved into the sum. So any split of the rows is only
// a reassociation.
std::optional<Compensated> match_compensated(const Summary& summary, const Carried& sum,
                                             const Carried& error) {
  if (sum.head->type->kind != Type::Kind::real || sum.head->type != error.head->type) return std::nullopt;
  const auto involves_either = [&](Term term) {
    return depends_on(summary, term, [&](Term part) { return part == sum.head || part == error.head; });
  };
  Term new_sum = sum.last, new_error = error.last;
  // Rows that skip both.
  while (new_sum->op == Op::select && new_error->op == Op::select && (*new_sum)[0] == (*new_error)[0] &&
         !involves_either((*new_sum)[0])) {
    const std::size_t skips = (*new_sum)[1] == sum.head ? 1 : 2;
    if ((*new_sum)[skips] != sum.head || (*new_error)[skips] != error.head) return std::nullopt;
    new_sum = (*new_sum)[3 - skips];
    new_error = (*new_error)[3 - skips];
  }
  const int sign = -exactly(new_error, new_sum)[new_sum];
  const ExactSum left = exactly(new_error);
  const bool feeds_back = left.empty();
  ExactSum added = exactly(new_sum);
  if (std::abs(sign) != 1 || added[sum.head] != 1 || added[error.head] != (feeds_back ? sign : 0) ||
      (!feeds_back && left != ExactSum{{error.head, 1}}))
    return std::nullopt;
  added.erase(sum.head);
  added.erase(error.head);
  if (std::ranges::any_of(std::views::keys(added), involves_either)) return std::nullopt;
  return Compensated{error.cell->variable, sign, feeds_back};
}

std::function<bool(Term)> old_value_in(const AccessPath& path) {
  return [path](Term part) {
    return (part->op == Op::reload || part->op == Op::load) && AccessPath((*part)[0]).overlaps(path);
  };
}

std::optional<Update> common_update(const Summary& summary, const std::vector<const Access*>& writes,
                                    const AccessPath& path) {
  const auto affects = [&](Term term) { return depends_on(summary, term, old_value_in(path)); };
  Update common;
  for (const Access* write : writes) {
    const std::optional<Update> update = match_update(summary, *write);
    if (!update || (write != writes[0] && common.combine != update->combine) || affects(write->address))
      return std::nullopt;
    common.combine = update->combine;
    common.has_tie_rule &= update->has_tie_rule;
    for (const Contribution& part : update->contributions)
      if (affects(part.term) || std::ranges::any_of(part.guard, affects)) return std::nullopt;
  }
  return common;
}

bool is_observed(const Summary& summary, const std::function<bool(Term)>& wanted,
                 const std::function<bool(const Access&)>& excepted) {
  const auto affects = [&](Term term) { return term && depends_on(summary, term, wanted); };
  const auto guards = [&](const Context& context) { return std::ranges::any_of(context.guard, affects); };
  const auto is_made_anyway = [&](const Access& read) {
    return std::ranges::any_of(summary.accesses, [&](const Access& other) {
      return other.address == read.address && std::ranges::all_of(other.context.guard, [&](Term condition) {
               return !affects(condition) && has(read.context.guard, condition);
             });
    });
  };
  const auto observes = [&](const Access& access) {
    // What is written to a cell matters only where it is read.
    if ((excepted && excepted(access)) || (is_cell(access.address) && access.value)) return false;
    if (affects(access.address) || affects(access.count)) return true;
    if (access.is_write) return affects(access.value) || guards(access.context);
    return guards(access.context) && access.address->level > 0 && !is_made_anyway(access);
  };
  return std::ranges::any_of(summary.accesses, observes) ||
         std::ranges::any_of(summary.uses,
                             [&](const Use& use) { return affects(use.value) || guards(use.context); }) ||
         std::ranges::any_of(summary.loops, [&](const Loop& loop) {
           return affects(loop.condition) || affects(loop.leaves) || guards(loop.context);
         });
}

}  // namespace quartet::compiler
