#include "compiler/summary/term.h"

#include <algorithm>
#include <set>

namespace quartet::compiler {
namespace {

// Multiplying out more monomials than this costs more than the normal form is worth.
constexpr std::size_t kMostMonomials = 32;
// Each squaring doubles the factors of a monomial.
constexpr std::size_t kHighestDegree = 8;
// A choice of pointers keeps the user's form up to this many routes. Each `if (c) ++p` doubles them.
constexpr std::size_t kMostPlainRoutes = 8;

std::int64_t wrapping_multiply_add(std::int64_t a, std::int64_t b, std::int64_t c) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) * b + c);
}

std::int64_t wrapped(std::int64_t value, const Type& type) {
  const int spare = 64 - 8 * static_cast<int>(type.bytes);
  const std::uint64_t raised = static_cast<std::uint64_t>(value) << spare;
  return type.is_signed ? static_cast<std::int64_t>(raised) >> spare
                        : static_cast<std::int64_t>(raised >> spare);
}

bool is_truth_value(Term term) {
  return term->type->kind == Type::Kind::boolean || term->is(0) || term->is(1);
}

std::vector<Term> factors_of(Term term) {
  return term->op == Op::product ? term->operands : std::vector{term};
}

std::size_t degree(const Linear& linear) {
  std::size_t highest = 0;
  for (const auto& [part, factor] : linear.parts) highest = std::max(highest, factors_of(part).size());
  return highest;
}

// A pointer is base + index, for the one base whose condition holds.
struct Route {
  Term condition = nullptr, index = nullptr;
};
using Routes = std::map<Term, Route, TermOrder>;

Routes routes_by_base(Terms& terms, Term pointer) {
  const Term zero = terms.constant(0);
  if (pointer->op == Op::element) {
    Routes routes = routes_by_base(terms, (*pointer)[0]);
    for (auto& [base, route] : routes) route.index = terms.add(route.index, (*pointer)[1]);
    return routes;
  }
  if (pointer->op != Op::select) return {{pointer, {terms.constant(1), zero}}};

  const Term condition = (*pointer)[0];
  Routes routes = routes_by_base(terms, (*pointer)[1]), others = routes_by_base(terms, (*pointer)[2]);
  for (const auto& [base, route] : routes) others.try_emplace(base, zero, route.index);
  for (const auto& [base, other] : others) {
    Route& route = routes.try_emplace(base, zero, other.index).first->second;
    route = {terms.select(condition, route.condition, other.condition),
             terms.select(condition, route.index, other.index)};
  }
  return routes;
}

}  // namespace

Linear::Linear(Term term) {
  if (term->op != Op::constant && term->op != Op::sum) {
    parts[term] = 1;
    return;
  }
  constant = term->number;
  for (std::size_t k = 0; k < term->operands.size(); ++k) parts[term->operands[k]] = term->factors[k];
}

const Type* Terms::pointer_to(const Type* element) {
  const Type*& known = pointers_[element];
  if (!known) known = new_type({.kind = Type::Kind::pointer, .bytes = 8, .element = element});
  return known;
}

Term Terms::make(Node node) {
  const bool has_own_level = node.op == Op::after || node.op == Op::reload || node.op == Op::unknown;
  if (!has_own_level)
    for (Term operand : node.operands) node.level = std::max(node.level, operand->level);
  node.id = static_cast<int>(nodes_.size());
  Key key{node.op,      node.type,     node.operands, node.number, node.text,
          node.factors, node.variable, node.field,    node.level};
  return &nodes_.try_emplace(std::move(key), std::move(node)).first->second;
}

Term Terms::constant(std::int64_t value) {
  return make({.op = Op::constant, .type = integer_, .number = value});
}

Term Terms::symbol(std::string name, const Type* type, int level) {
  return make({.op = Op::symbol, .type = type, .text = std::move(name), .level = level});
}

Term Terms::unknown(const Type* type, int level, std::vector<Term> operands) {
  return make({.op = Op::unknown,
               .type = type,
               .operands = std::move(operands),
               .number = ++unknowns_,
               .level = level});
}

Term Terms::address(Variable* variable) {
  return make({.op = Op::address, .type = pointer_to(variable->type), .variable = variable});
}

Term Terms::member(Term object, const Field* field) {
  return make({.op = Op::member, .type = pointer_to(field->type), .operands = {object}, .field = field});
}

Term Terms::element(Term pointer, Term index) {
  if (pointer->op == Op::element) return element((*pointer)[0], add((*pointer)[1], index));
  if (index->is(0)) return pointer;
  return make({.op = Op::element, .type = pointer->type, .operands = {pointer, index}});
}

Term Terms::first(Term array) {
  const Type* pointee = array->type->element;
  if (!pointee || !pointee->element) return unknown(array->type, array->level, {array});
  return make({.op = Op::first, .type = pointer_to(pointee->element), .operands = {array}});
}

Term Terms::data(Term vector) {
  return make({.op = Op::data, .type = pointer_to(vector->type->element->element), .operands = {vector}});
}

Term Terms::distance(Term to, Term from) {
  if (to->op == Op::element) return add(distance((*to)[0], from), (*to)[1]);
  if (from->op == Op::element) return subtract(distance(to, (*from)[0]), (*from)[1]);
  if (to == from) return constant(0);
  return make({.op = Op::distance, .type = integer_, .operands = {to, from}});
}

Term Terms::add(Term a, Term b, std::int64_t factor_of_b) {
  Linear total(a);
  const Linear added(b);
  for (const auto& [part, factor] : added.parts)
    total.parts[part] = wrapping_multiply_add(factor, factor_of_b, total.parts[part]);

  Node node{.op = Op::sum, .type = integer_};
  node.number = wrapping_multiply_add(added.constant, factor_of_b, total.constant);
  for (const auto& [part, factor] : total.parts) {
    if (factor == 0) continue;
    node.operands.push_back(part);
    node.factors.push_back(factor);
  }
  if (node.operands.empty()) return constant(node.number);
  if (node.number == 0 && node.factors == std::vector<std::int64_t>{1}) return node[0];
  return make(std::move(node));
}

Term Terms::multiply(Term a, Term b) {
  const Linear left(a), right(b);
  if (left.parts.size() * right.parts.size() > kMostMonomials ||
      degree(left) + degree(right) > kHighestDegree)
    return binary("*", integer_, a, b);
  Term total = add(constant(0), b, left.constant);
  for (const auto& [x, x_factor] : left.parts) {
    total = add(total, x, wrapping_multiply_add(x_factor, right.constant, 0));
    for (const auto& [y, y_factor] : right.parts) {
      std::vector<Term> factors = factors_of(x);
      std::ranges::copy(factors_of(y), std::back_inserter(factors));
      std::ranges::sort(factors, TermOrder{});
      const Term monomial = make({.op = Op::product, .type = integer_, .operands = std::move(factors)});
      total = add(total, monomial, wrapping_multiply_add(x_factor, y_factor, 0));
    }
  }
  return total;
}

Term Terms::binary(const std::string& op, const Type* type, Term a, Term b) {
  if (type->is_integer()) {
    if (op == "<<" && b->op == Op::constant && b->number >= 0 && b->number < 63)
      return add(constant(0), a, std::int64_t{1} << b->number);
    if ((op == "|" || op == "&") && a->op == Op::constant && b->op == Op::constant)
      return constant(op == "|" ? a->number | b->number : a->number & b->number);
    if ((op == "|" || op == "&") && is_truth_value(a) && is_truth_value(b)) type = boolean_;
  }
  return make({.op = Op::binary, .type = type, .operands = {a, b}, .text = op});
}

Term Terms::convert(const Type* type, Term value, bool from_unsigned) {
  if (type->kind == Type::Kind::integer && value->op == Op::constant && type->bytes <= 8)
    return constant(wrapped(value->number, *type));
  if (type->kind == Type::Kind::integer && value->type->kind == Type::Kind::boolean) return value;
  if (value->type == type && type != integer_) return value;
  if (value->op == Op::constant && value->number >= 0) from_unsigned = false;
  return make({.op = Op::convert, .type = type, .operands = {value}, .number = from_unsigned});
}

Term Terms::less(Term a, Term b, bool is_unsigned) {
  if (a->op == Op::constant && b->op == Op::constant)
    return constant(is_unsigned
                        ? static_cast<std::uint64_t>(a->number) < static_cast<std::uint64_t>(b->number)
                        : a->number < b->number);
  return make({.op = Op::less, .type = boolean_, .operands = {a, b}, .number = is_unsigned});
}

Term Terms::equal(Term a, Term b) {
  if (a->type->is_integer() && b->type->is_integer()) {
    if (const Term difference = subtract(a, b); difference->op == Op::constant)
      return constant(difference->is(0));
    if (is_truth_value(a) && b->is(0)) return logical_not(a);
  }
  return make({.op = Op::equal, .type = boolean_, .operands = {a, b}});
}

Term Terms::is_true(Term value) {
  if (value->op == Op::address || value->op == Op::self) return constant(1);
  return logical_not(equal(value, zero(value->type)));
}

Term Terms::logical_not(Term condition) {
  if (condition->op == Op::constant) return constant(condition->is(0));
  if (condition->op == Op::logical_not) return (*condition)[0];
  return make({.op = Op::logical_not, .type = boolean_, .operands = {condition}});
}

Term Terms::all(const Guard& conditions) {
  Guard conjuncts;
  for (Term condition : conditions) extend(conjuncts, condition);
  if (std::ranges::any_of(conjuncts, [](Term conjunct) { return conjunct->is(0); })) return constant(0);
  if (conjuncts.empty()) return constant(1);
  if (conjuncts.size() == 1) return conjuncts[0];
  return make({.op = Op::all, .type = boolean_, .operands = std::move(conjuncts)});
}

Guard Terms::either(const Guard& a, const Guard& b) {
  const auto [a_rest, b_rest] = std::ranges::mismatch(a, b);
  const Term in_a = all({a_rest, a.end()}), in_b = all({b_rest, b.end()});
  Guard joined(a.begin(), a_rest);
  if (in_a != logical_not(in_b)) extend(joined, either(in_a, in_b));
  return joined;
}

Term Terms::select(Term condition, Term then, Term otherwise) {
  const Term choice = plain_select(condition, then, otherwise);
  const bool has_many_routes =
      choice->type->kind == Type::Kind::pointer && count_routes(choice, kMostPlainRoutes) > kMostPlainRoutes;
  return has_many_routes ? with_each_base_once(choice) : choice;
}

Term Terms::with_each_base_once(Term choice) {
  const Routes routes = routes_by_base(*this, choice);
  if (count_routes(choice, routes.size()) == routes.size()) return choice;
  Term result = nullptr;
  for (const auto& [base, route] : routes) {
    const Term pointer = element(base, route.index);
    result = result ? plain_select(route.condition, pointer, result) : pointer;
  }
  return result;
}

Term Terms::plain_select(Term condition, Term then, Term otherwise) {
  if (condition->op == Op::constant) return condition->is(0) ? otherwise : then;
  if (then == otherwise) return then;
  if (condition->op == Op::logical_not) return plain_select((*condition)[0], otherwise, then);
  const Type* type = then->op == Op::constant ? otherwise->type : then->type;
  if (type->is_integer()) type = is_truth_value(then) && is_truth_value(otherwise) ? boolean_ : integer_;
  return make({.op = Op::select, .type = type, .operands = {condition, then, otherwise}});
}

Term Terms::rebuild(Term term, std::vector<Term> operands) {
  if (operands == term->operands) return term;
  switch (term->op) {
    case Op::element:
      return element(operands[0], operands[1]);
    case Op::distance:
      return distance(operands[0], operands[1]);
    case Op::sum: {
      Term total = constant(term->number);
      for (std::size_t k = 0; k < operands.size(); ++k) total = add(total, operands[k], term->factors[k]);
      return total;
    }
    case Op::product: {
      Term total = constant(1);
      for (Term factor : operands) total = multiply(total, factor);
      return total;
    }
    case Op::convert:
      return convert(term->type, operands[0], term->number != 0);
    case Op::less:
      return less(operands[0], operands[1], term->number != 0);
    case Op::equal:
      return equal(operands[0], operands[1]);
    case Op::logical_not:
      return logical_not(operands[0]);
    case Op::all:
      return all(operands);
    case Op::select:
      return select(operands[0], operands[1], operands[2]);
    default: {
      Node node = *term;
      node.operands = std::move(operands);
      if (node.op != Op::after && node.op != Op::carried && node.op != Op::reload && node.op != Op::unknown)
        node.level = 0;
      return make(std::move(node));
    }
  }
}

Term Terms::rewrite(Term term, const std::function<Term(Term)>& replacement) {
  std::map<Term, Term> done;
  const std::function<Term(Term)> visit = [&](Term part) {
    if (const auto known = done.find(part); known != done.end()) return known->second;
    Term result = replacement(part);
    if (!result) {
      std::vector<Term> operands;
      std::ranges::transform(part->operands, std::back_inserter(operands), visit);
      result = rebuild(part, std::move(operands));
    }
    return done[part] = result;
  };
  return visit(term);
}

Term Terms::substitute(Term term, Term from, Term to) {
  return rewrite(term, [&](Term part) { return part == from ? to : nullptr; });
}

void traverse(Term term, const std::function<bool(Term)>& visit) {
  std::set<Term> seen;
  std::vector<Term> pending{term};
  while (!pending.empty()) {
    const Term part = pending.back();
    pending.pop_back();
    if (seen.insert(part).second && visit(part))
      pending.insert(pending.end(), part->operands.rbegin(), part->operands.rend());
  }
}

bool contains(Term term, const std::function<bool(Term)>& wanted) {
  bool found = false;
  traverse(term, [&](Term part) {
    found = found || wanted(part);
    return !found;
  });
  return found;
}

bool contains(Term term, Term part) {
  return contains(term, [part](Term candidate) { return candidate == part; });
}

std::size_t count_routes(Term address, std::size_t most) {
  std::size_t routes = 0;
  for (std::vector<Term> pending{address}; !pending.empty() && routes <= most;) {
    const Term next = pending.back();
    pending.pop_back();
    if (next->op == Op::select)
      pending.insert(pending.end(), {(*next)[1], (*next)[2]});
    else if (next->op == Op::element || next->op == Op::member || next->op == Op::first)
      pending.push_back((*next)[0]);
    else
      ++routes;
  }
  return routes;
}

void extend(Guard& guard, Term condition) {
  if (condition->op == Op::all) {
    for (Term conjunct : condition->operands) extend(guard, conjunct);
  } else if (!condition->is(1)) {
    add_once(guard, condition);
  }
}

}  // namespace quartet::compiler
