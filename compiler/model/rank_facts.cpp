// What ranks must know of a loop besides its footprint.
#include <algorithm>

#include "compiler/model/footprint.h"

namespace quartet::compiler {
namespace {

bool holds_numbers(const Access& access) {
  const Type* type = access.address->type->element;
  return type && type->is_number();
}

// A long double has padding bytes.
bool has_comparable_bytes(const Type& type) {
  return (type.kind == Type::Kind::complex ? type.element->bytes : type.bytes) <= 8;
}

// Whether the inspector runs the loops around an access just as far as the user's code does.
bool is_followed_exactly(const Analysis& analysis, const Access& access) {
  return access.context.loop == analysis.model.row_loop || access.context.loop == kNoLoop ||
         analysis.speculation.follows_exactly(access.context.loop);
}

// Under no condition but that the loops around it go on.
bool is_unconditional(const Summary& summary, const Access& access) {
  return std::ranges::all_of(access.context.guard,
                             [&](Term condition) { return summary.is_loop_condition(condition); });
}

// Whether the accesses cover every case of the conditions after the first `known`, as both arms of an `if`
// do.
bool covers_all_cases(Terms& terms, const std::vector<Guard>& guards, std::size_t known) {
  const auto those_with = [&](Term condition) {
    std::vector<Guard> found;
    std::ranges::copy_if(guards, std::back_inserter(found),
                         [&](const Guard& guard) { return guard[known] == condition; });
    return found;
  };
  if (std::ranges::any_of(guards, [&](const Guard& guard) { return guard.size() <= known; })) return true;
  if (guards.empty()) return false;
  const Term condition = guards.front()[known];
  return covers_all_cases(terms, those_with(condition), known + 1) &&
         covers_all_cases(terms, those_with(terms.logical_not(condition)), known + 1);
}

// Whether each row has written the address by the time that it makes this access.
bool is_overwritten(const Analysis& analysis, const Access& access) {
  return std::any_of(analysis.summary.accesses.data(), &access + 1, [&](const Access& write) {
    return write.is_write && write.address == access.address && write.count == access.count &&
           write.context.guard == analysis.in_row();
  });
}

// As in `i + width < n ? x[i + width] : 0`.
Term condition_on_counter(const Analysis& analysis, const Access& access) {
  const auto needs_more = [](Term part) {
    return part->level > 1 || (part->level > 0 && reads_memory(part));
  };
  const Guard known = analysis.speculation.safe_part(access.context.guard), in_row = analysis.in_row();
  Guard conditions;
  for (Term condition : known) {
    if (contains(condition, needs_more)) break;
    if (!has(in_row, condition)) conditions.push_back(condition);
  }
  return conditions.empty() ? nullptr : analysis.terms.all(conditions);
}

// The scalars that may be read, but that are not compared on every run because they may as well be unset.
void find_other_inputs(const Analysis& analysis) {
  LoopDescription& model = analysis.model;
  const auto add = [&](Term address, Term count) {
    const bool is_named = count && count->is(1) && analysis.is_safe_ahead(address) &&
                          analysis.speculation.is_dereferenceable(address, analysis.in_row());
    add_once(model.other_inputs, is_named ? address : nullptr);
  };
  for (const Access& read : analysis.summary.accesses) {
    const Type* type = read.address->type->element;
    const auto is_first_value = [&](Term part) {
      return part->op == Op::load && (*part)[0] == read.address && !has(model.compared_scalars, part);
    };
    if (!read.is_write && !may_be_remote(read) && !(type && type->kind == Type::Kind::pointer) &&
        (!read.value || contains(read.value, is_first_value)))
      add(read.address, read.count);
  }
  // Each rank starts a minimum and its like from its own value.
  for (const Reduction& reduction : model.reductions)
    if (reduction.combine != Combine::sum && reduction.combine != Combine::product)
      add(reduction.address, analysis.terms.constant(1));
}

}  // namespace

bool may_be_remote(const Access& read) {
  if (read.is_write || read.is_guess) return false;
  const Type* type = read.address->type->element;
  if (type && type->kind == Type::Kind::pointer) return false;
  const AccessPath path(read.address);
  // A reference, or a pointer that is only followed, may lead to an element too.
  return path.is_indexed || read.address->level > 0 ||
         (path.fields.empty() && holds_numbers(read) && (!path.variable() || path.variable()->is_reference));
}

bool exists_in_every_row(const Analysis& analysis, const Access& access) {
  const Guard in_row = analysis.in_row();
  if (is_unconditional(analysis.summary, access) && access.address->level > 1)
    return is_followed_exactly(analysis, access);
  if (access.address->level > 1) return false;
  if (analysis.speculation.is_dereferenceable(access.address, in_row)) return true;
  std::vector<Guard> guards;
  for (const Access& other : analysis.summary.accesses) {
    if (other.address == access.address && other.count == access.count && analysis.is_in_rows(other.context))
      guards.push_back(other.context.guard);
  }
  return covers_all_cases(analysis.terms, guards, in_row.size());
}

Term base_at_column(const Analysis& analysis, const Access& read) {
  const Product& product = *analysis.model.product;
  if (product.source_pointer || product.target || product.entries.size() != 1) return nullptr;
  return shifted_base(analysis, read.address, product.entries[0].column);
}

ArrayOnRanks describe_for_ranks(const Analysis& analysis, const Access& access, const Array& array,
                                Term owner) {
  const Speculation& speculation = analysis.speculation;
  const Type* type = access.address->type->element;
  ArrayOnRanks facts;
  facts.is_floating = type && type->is_floating();
  facts.element_bytes = holds_numbers(access) ? type->bytes : 1;
  facts.is_uncompared = (type && type->kind == Type::Kind::pointer) || is_overwritten(analysis, access);
  if (array.kind == quartet::Access::Kind::strided) {
    facts.is_exact = access.context.guard == analysis.in_row();
    facts.is_unsure = !facts.is_exact && !exists_in_every_row(analysis, access);
    facts.container = owner;
    facts.condition = condition_on_counter(analysis, access);
  } else if (array.is_inspected) {
    const bool is_followed = is_followed_exactly(analysis, access);
    facts.is_exact = is_followed && speculation.is_all_safe(access.context.guard);
    facts.is_unsure = array.kind == quartet::Access::Kind::indirect && !facts.is_exact &&
                      !(is_followed && speculation.is_dereferenceable(
                                           access.address, speculation.safe_part(access.context.guard)));
  }
  facts.is_exact = facts.is_exact && array.use == quartet::Use::read && holds_numbers(access) &&
                   has_comparable_bytes(*type);
  // A role keeps an access from being strided, so the remote reads list it again.
  facts.is_also_strided = array.role != Role::none && !array.is_in_source && may_be_remote(access) &&
                          is_strided(analysis, access) && exists_in_every_row(analysis, access);
  facts.is_source_element = array.is_in_source && base_at_column(analysis, access);
  return facts;
}

void add_to(Array& array, const ArrayOnRanks& more, Terms& terms) {
  ArrayOnRanks& facts = array.on_ranks;
  // Strided accesses that are merged name the same elements.
  const bool is_same = array.kind == quartet::Access::Kind::strided;
  facts.is_unsure = is_same ? facts.is_unsure && more.is_unsure : facts.is_unsure || more.is_unsure;
  facts.is_exact = is_same ? facts.is_exact || more.is_exact : facts.is_exact && more.is_exact;
  facts.is_source_element = facts.is_source_element && more.is_source_element;
  facts.is_also_strided = facts.is_also_strided && more.is_also_strided;
  facts.is_uncompared = facts.is_uncompared && more.is_uncompared;
  if (facts.condition != more.condition)
    facts.condition =
        facts.condition && more.condition ? terms.either(facts.condition, more.condition) : nullptr;
}

// Whether the loop can be split, and which scalars ranks compare.
void find_rank_facts(const Analysis& analysis) {
  LoopDescription& model = analysis.model;
  for (const Access& access : analysis.summary.accesses) {
    if (access.is_write && !is_cell(access.address) && !holds_numbers(access))
      model.no_split = "what it writes to " + quoted(access.address) +
                       " is not a number, and may mean nothing to another rank";
    const Term load = loaded_by(access);
    const bool is_scalar = load && load->op == Op::load && load->type->is_number() &&
                           !AccessPath(access.address).is_indexed &&
                           is_unconditional(analysis.summary, access);
    if ((is_scalar || (load && load->op == Op::size)) && analysis.is_safe_ahead(load))
      add_once(model.compared_scalars, load);
  }
  find_other_inputs(analysis);
  if (model.has_opaque_calls) model.no_split = "a call may write what no other rank would hear of";
}

}  // namespace quartet::compiler
