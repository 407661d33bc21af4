// Turns what an entry contributes into arithmetic that all lanes can do together. Loads become operands, and
// conditions choose between values that are both computed. So nothing in it may trap, whatever the operands.
#include <algorithm>

#include "compiler/model/steps.h"

namespace quartet::compiler {
namespace {

// Past this, the copy saves too small a share of the time to repay compiling the term.
constexpr int kMostOperations = 400;
// A guard is computed again for its load, and not in lanes.
constexpr int kMostGuardParts = 4;
// How deep into a sum QUARTET_CHECK looks for cancellation.
constexpr int kSummandDepth = 3;
// In multiplications.
constexpr int kDivisionCost = 4, kRootCost = 6;

bool fits_lane(const Type* type) { return has_real_kernel(type) || (type->is_integer() && type->bytes <= 8); }

bool is_builtin(Term call, std::initializer_list<const char*> names) {
  return std::ranges::any_of(names, [&](const std::string& name) {
    return call->text == "__builtin_" + name || call->text == "__builtin_" + name + "f";
  });
}

bool cannot_trap(Term term) {
  switch (term->op) {
    case Op::binary: {
      const Term right = (*term)[1];
      const bool is_shift = term->text == "<<" || term->text == ">>";
      return !term->type->is_integer() || !(is_shift || term->text == "/" || term->text == "%") ||
             (right->op == Op::constant && right->number > 0);
    }
    case Op::convert:
      return term->type->kind != Type::Kind::integer || (*term)[0]->type->is_integer();
    case Op::call:
      return is_builtin(term, {"sqrt", "fabs", "copysign"});
    default:
      return has(std::array{Op::sum, Op::product, Op::negate, Op::less, Op::at_most, Op::equal,
                            Op::logical_not, Op::all, Op::select},
                 term->op);
  }
}

class Lowering : Analysis {
 public:
  Lowering(const Analysis& analysis, Product& product)
      : Analysis(analysis), product_(product), general_(*product.general), entry_(product.entries[0]) {
    product_.column_symbol = terms.symbol("column", terms.integer(), 1);
    general_.math = terms.symbol("math", terms.new_type());
  }

  Refusal run(const std::vector<Update>& updates) {
    std::vector<Term> wholes;
    for (const Update& update : updates)
      for (const Contribution& part : update.contributions)
        wholes.insert(wholes.end(), {part.term, test_of(part)});
    choose_scalar(wholes);
    for (std::size_t k = 0; k < updates.size(); ++k) add_up(general_.totals[k], updates[k]);
    if (general_.operations > kMostOperations || general_.values.size() > kQuartetMostValues)
      why_ = "its terms are too large";
    if (why_) return why_;
    name_shared_parts();
    for (const Binding& each : general_.values) {
      const Term value = terms.convert(product_.scalar, each.value);
      entry_.value ? entry_.more_values.push_back(value) : static_cast<void>(entry_.value = value);
    }
    std::vector<Term> operands;
    for (const auto* bindings : {&general_.of_row, &general_.of_entry})
      std::ranges::transform(*bindings, std::back_inserter(operands), &Binding::value);
    product_.source = terms.unknown(product_.scalar, 1, operands);
    return {};
  }

 private:
  const Guard& guard() const { return entry_.context.guard; }
  Term beyond_guard(Guard conditions) const {
    std::erase_if(conditions, [&](Term condition) { return has(guard(), condition); });
    return terms.all(conditions);
  }
  Term test_of(const Contribution& part) const { return beyond_guard(part.guard); }
  bool is_value(Term term) const { return matrix.is_at_entry(term) && term != entry_.column; }

  void choose_scalar(const std::vector<Term>& wholes) {
    const auto needs_double = [&](Term part) { return is_value(part) && part->type->name != "float"; };
    const bool is_double = contains(terms.unknown(terms.boolean(), 0, wholes), needs_double);
    product_.scalar = terms.new_type(
        {.kind = Type::Kind::real, .bytes = is_double ? 8 : 4, .name = is_double ? "double" : "float"});
  }

  Term call(const std::string& function, const Type* type, std::vector<Term> arguments) const {
    return terms.make({.op = Op::call, .type = type, .operands = std::move(arguments), .text = function});
  }
  // Integers are computed as `long`.
  const Type* lane_type(const Type* type) const {
    return type->kind == Type::Kind::integer ? terms.integer() : type;
  }
  Term pick(const Type* type, Term condition, Term then, Term otherwise) const {
    return call("quartet::pick<" + type->name + ">", type, {condition, then, otherwise});
  }

  void add_up(Total& total, const Update& update) {
    const Type* type = total.address->type->element;
    const bool is_sum = total.semiring == Semiring::plus_times, is_real = type->is_floating();
    const char* const tag = is_sum ? "Sum" : total.semiring == Semiring::min_plus ? "Min" : "Max";
    for (const Contribution& part : update.contributions) {
      Term term = lower(part.term);
      if (is_sum && is_real) term = with_summands(term, kSummandDepth);
      if (part.is_subtracted)
        term = is_real ? terms.negate(type, term) : terms.subtract(terms.constant(0), term);
      if (const Term test = test_of(part); !test->is(1)) {
        const Term neutral = call(std::string("quartet::") + tag + "::neutral<" + type->name + ">", type, {});
        term = pick(lane_type(type), lower(test), term, neutral);
        general_.branches += tests_.insert(test).second ? 1 : 0;
      }
      if (is_real && update.contributions.size() > 1) term = summand(term);
      total.term = !total.term ? term
                   : is_real   ? terms.binary("+", type, total.term, term)
                               : terms.add(total.term, term);
      ++general_.operations;
    }
  }

  Term summand(Term term) const { return call("quartet::summand", term->type, {general_.math, term}); }
  Term with_summands(Term term, int depth) const {
    if (depth == 0 || term->op != Op::binary || (term->text != "+" && term->text != "-")) return term;
    const Term right = with_summands((*term)[1], depth - 1);
    return terms.binary("+", term->type, summand(with_summands((*term)[0], depth - 1)),
                        summand(term->text == "-" ? terms.negate(term->type, right) : right));
  }

  Term bind(std::vector<Binding>& bindings, Term value, const Type* type) {
    bindings.push_back({terms.symbol("operand " + std::to_string(++symbols_), type), value});
    return bindings.back().symbol;
  }
  // A truth value is as wide as the numbers beside it.
  Term operand(std::vector<Binding>& bindings, Term value) {
    const Term symbol = bind(bindings, value, value->type->is_integer() ? terms.integer() : value->type);
    return value->type->kind == Type::Kind::boolean ? terms.is_true(symbol) : symbol;
  }

  Term refuse(const char* why, Term term) {
    if (!why_) why_ = why;
    return term;
  }

  Term lower(Term term) {
    if (const auto known = lowered_.find(term); known != lowered_.end()) return known->second;
    return lowered_[term] = why_ ? term : lower_new(term);
  }

  Term lower_new(Term term) {
    if (!fits_lane(term->type)) return refuse("no kernel computes with values of this type", term);
    const auto is_input = [](Term part) {
      return part->level > 0 || reads_memory(part) || part->op == Op::address;
    };
    const auto is_exit = [](Term part) { return part->op == Op::exit; };
    if (term->level <= 1 && !contains(term, is_exit) && speculation.is_safe(term, guard()))
      return contains(term, is_input) ? operand(general_.of_row, term) : term;
    if (is_value(term)) {
      if (term->type->is_integer() && term->type->bytes > 4)
        return refuse("its values are 64-bit integers", term);
      const Term stored = bind(general_.values, term, product_.scalar);
      return term->type->name == stored->type->name
                 ? stored
                 : terms.make({.op = Op::convert, .type = term->type, .operands = {stored}});
    }
    // Vectors cannot convert a `long`.
    const bool converts_load = term->op == Op::convert && term->type->is_floating() &&
                               (*term)[0]->type->is_integer() && is_load((*term)[0]) && !is_value((*term)[0]);
    if (is_load(term) || converts_load) return load_for_entry(term, converts_load ? (*term)[0] : term);
    if (!cannot_trap(term))
      return refuse(term->op == Op::call || term->op == Op::binary || term->op == Op::convert
                        ? "its term has an operation that lanes cannot do together"
                        : "its term depends on more than the row, the entry's values and the column",
                    term);
    return lower_operation(term);
  }

  Term lower_operation(Term term) {
    Node node = *term;
    for (Term& part : node.operands) part = lower(part);
    general_.operations += term->text == "/" ? kDivisionCost : 1;
    if (term->op == Op::select) return pick(lane_type(term->type), node[0], node[1], node[2]);
    if (term->op == Op::all) return call("quartet::all_hold", term->type, node.operands);
    if (!is_builtin(term, {"sqrt"})) return terms.make(std::move(node));
    general_.operations += kRootCost;
    general_.roots.push_back(term->type);
    return call("quartet::root<" + std::to_string(general_.roots.size() - 1) + ">", term->type,
                {general_.math, node[0]});
  }

  // The conditions under which the loop makes a load, if they are the same each time.
  Term guard_of(Term load) const {
    std::vector<Term> tests;
    for (const Access& read : summary.accesses)
      if (loaded_by(read) == load && read.context.loop == product_.loop)
        add_once(tests, beyond_guard(read.context.guard));
    if (tests.size() != 1) return nullptr;
    int parts = 0;
    traverse(tests[0], [&](Term part) {
      parts += part->operands.empty() || is_load(part) ? 0 : 1;
      return !is_load(part);
    });
    return parts <= kMostGuardParts ? tests[0] : nullptr;
  }

  Term load_for_entry(Term term, Term load) {
    if (!speculation.is_safe(term, guard())) {
      const Term test = guard_of(load);
      if (test)
        term = terms.make(
            {.op = Op::select, .type = term->type, .operands = {test, term, terms.zero(term->type)}});
      if (!speculation.is_safe(term, guard()))
        return refuse("a condition decides whether it may read a vector", term);
      ++general_.branches;
    }
    const Term abstracted = terms.substitute(term, entry_.column, product_.column_symbol);
    if (abstracted->level > 1 || contains(abstracted, [](Term part) { return part->op == Op::exit; }))
      return refuse("its term depends on more than the row, the entry's values and the column", term);
    ++general_.loads;
    return operand(general_.of_entry, abstracted);
  }

  void name_shared_parts() {
    std::map<Term, int> uses;
    const std::function<void(Term)> count = [&](Term part) {
      if (++uses[part] == 1) std::ranges::for_each(part->operands, count);
    };
    std::map<Term, Term> named;
    const std::function<Term(Term)> name = [&](Term part) {
      if (named.contains(part)) return named[part];
      Node node = *part;
      for (Term& each : node.operands) each = name(each);
      const Term made = terms.make(std::move(node));
      const bool is_shared =
          uses[part] > 1 && contains(part, [](Term leaf) { return leaf->op == Op::symbol; });
      return named[part] = is_shared && !part->operands.empty()
                               ? bind(general_.locals, made, lane_type(part->type))
                               : made;
    };
    for (const Total& total : general_.totals) count(total.term);
    for (Total& total : general_.totals) total.term = name(total.term);
  }

  Product& product_;
  GeneralTerm& general_;
  Entry& entry_;
  std::map<Term, Term> lowered_;
  std::set<Term> tests_;
  int symbols_ = 0;
  Refusal why_;
};

}  // namespace

Refusal lower_terms(const Analysis& analysis, Product& product, const std::vector<Update>& updates) {
  return Lowering(analysis, product).run(updates);
}

}  // namespace quartet::compiler
