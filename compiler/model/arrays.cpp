// How the runtime is told which elements one access touches: by a formula, by its container, or by the
// inspector.
#include <algorithm>
#include <utility>

#include "compiler/model/footprint.h"

namespace quartet::compiler {
namespace {

using Kind = quartet::Access::Kind;

// Wrapping at 32 bits would put an index far outside any array.
Term unwrapped(Term index) {
  return index->op == Op::convert && index->type->kind == Type::Kind::integer && index->type->bytes == 4 &&
                 (*index)[0]->type->is_integer()
             ? (*index)[0]
             : index;
}

// Writes to a variable that nothing can point at need no test.
bool is_shared_write(const Access& access) {
  const Variable* variable = AccessPath(access.address).variable();
  return access.is_write && !access.is_guess &&
         !(is_cell(access.address) && !variable->is_reference && !variable->may_be_aliased);
}

quartet::Use use_of(const Analysis& analysis, const Access& access) {
  const auto writes_it = [&](const Access& other) {
    return is_shared_write(other) && other.address == access.address;
  };
  if (std::ranges::none_of(analysis.summary.accesses, writes_it)) return quartet::Use::read;
  if (is_cell(access.address) || has(analysis.model.reductions, access.address, &Reduction::address))
    return quartet::Use::reduce;
  return has(analysis.model.scatters, array_base(access.address), &Scatter::base) ? quartet::Use::scatter
                                                                                  : quartet::Use::write;
}

bool is_affine(const Analysis& analysis, Term address) {
  if (address->level == 0) return true;
  if (address->op == Op::member || address->op == Op::first) return is_affine(analysis, (*address)[0]);
  if (address->op != Op::element || !is_affine(analysis, (*address)[0])) return false;
  const Term counter = analysis.rows().counter;
  return std::ranges::all_of(Linear(unwrapped((*address)[1])).parts, [&](const auto& scaled) {
    const std::vector<Term> factors =
        scaled.first->op == Op::product ? scaled.first->operands : std::vector{scaled.first};
    return std::ranges::count(factors, counter) <= 1 &&
           std::ranges::all_of(factors, [&](Term factor) { return factor == counter || factor->level == 0; });
  });
}

// One element for each row, or a window that an inner loop of fixed length sweeps.
bool make_strided(const Analysis& analysis, const Access& access, Array& array) {
  Touch touch{access.context, 0, access.address, access.count};
  while (touch.address->level > 1 && widen_to_run(analysis, touch, false)) {
  }
  if (!touch.count || !is_affine(analysis, touch.address) || !analysis.is_safe_ahead(touch.count) ||
      !analysis.speculation.is_safe(touch.address, analysis.in_row()))
    return false;
  array.kind = Kind::strided;
  array.address = touch.address;
  array.elements = touch.count;
  array.is_in_every_row = touch.context.guard == analysis.in_row();
  return true;
}

// The std::vector or array that an address lies in.
Term owner_of(const Analysis& analysis, Term address) {
  const Term base = array_base(address);
  if (!analysis.is_safe_ahead(base)) return nullptr;
  return base->op == Op::data ? (*base)[0] : base->op == Op::first ? array_around(base) : nullptr;
}

// As in x[column * ld + k], for a few k.
void set_block_base(const Analysis& analysis, const Access& access, Array& array) {
  const auto set = [&](const DenseBlock& block, Term width) {
    if (!analysis.is_safe_ahead(block.base) || !analysis.is_safe_ahead(block.spacing) ||
        !analysis.is_safe_ahead(width) || block.spacing->is(0))
      return;
    array.address = block.base;
    array.is_at_column = true;
    array.spacing = block.spacing;
    array.elements = width;
  };
  if (analysis.model.dense_product && analysis.model.dense_product->source_element == access.address)
    return set(analysis.model.dense_product->source, analysis.model.dense_product->width);
  Touch run{access.context, 0, access.address, access.count};
  if (!widen_to_run(analysis, run, false) || run.address->op != Op::element) return;
  const Term column = analysis.model.csr->column;
  if (const Term spacing = spacing_of(analysis.terms, run.address, column, run.address->type->element))
    set({analysis.terms.substitute(run.address, column, analysis.terms.constant(0)), spacing}, run.count);
}

// Beside CSR arrays, the runtime can bound what is indexed by entry or by column without the inspector.
void set_base(const Analysis& analysis, const Access& access, Array& array) {
  const Term base = array_base(access.address);
  array.address = analysis.is_safe_ahead(base) ? base : nullptr;
  if (array.is_in_source && analysis.model.product->source_pointer)
    array.address = analysis.model.product->source_pointer;
  if (!analysis.model.csr || array.use != quartet::Use::read || !access.count || !access.count->is(1)) return;
  const Term at_entry = shifted_base(analysis, access.address, analysis.model.csr->position);
  const Term at_column = shifted_base(analysis, access.address, analysis.model.csr->column);
  if (at_entry || at_column) array.address = at_entry ? at_entry : at_column;
  array.is_at_entry = at_entry != nullptr;
  array.is_at_column = at_column != nullptr;
  if (!at_entry && !at_column && !analysis.model.is_ordered) set_block_base(analysis, access, array);
}

bool is_written(const Analysis& analysis, const AccessPath& path) {
  return std::ranges::any_of(analysis.summary.accesses, [&](const Access& write) {
    return is_shared_write(write) && AccessPath(write.address).overlaps(path);
  });
}

// Ranks exchange what a write names, so one that some rows skip is better followed by the inspector.
bool needs_inspector_on_ranks(const Analysis& analysis, const Access& access, quartet::Use use) {
  return analysis.purpose.on_ranks && use == quartet::Use::write && access.address->level > 0 &&
         !owner_of(analysis, access.address) && !exists_in_every_row(analysis, access) &&
         can_touch(analysis, access);
}

// Whether the inspector may need what a row reads.
bool feeds_control(const Analysis& analysis, const Access& read) {
  const Term load = loaded_by(read);
  const auto needs_it = [&](Term term) { return contains(term, load); };
  const auto steers = [&](const Access& access) {
    return needs_it(access.address) ||
           std::ranges::any_of(analysis.speculation.safe_part(access.context.guard), needs_it);
  };
  return !load || std::ranges::any_of(analysis.summary.accesses, steers);
}

}  // namespace

bool is_tested(const Analysis& analysis, const Access& access) {
  if (access.is_write) return is_shared_write(access);
  // It costs next to nothing to test a strided read, so its type is not relied on.
  const auto is_worth_testing = [&] {
    const Term load = loaded_by(access);
    return access.address->level > 0 && !(load && analysis.matrix.is_pattern(load)) &&
           is_strided(analysis, access);
  };
  return std::ranges::any_of(analysis.summary.accesses, [&](const Access& write) {
    return is_shared_write(write) && (may_overlap(access, write, analysis.strict_aliasing) ||
                                      (may_be_punned(access, write) && is_worth_testing()));
  });
}

bool is_source(const Analysis& analysis, const Access& access) {
  const std::optional<Product>& product = analysis.model.product;
  if (!product || access.is_write || access.address->level == 0) return false;
  if (product->general && access.address->level == 1 && feeds_control(analysis, access)) return false;
  return std::ranges::any_of(product->entries, [&](const Entry& entry) {
    return entry.column && contains(product->source, [&](Term part) {
             return reads_memory(part) && analysis.terms.substitute((*part)[0], product->column_symbol,
                                                                    entry.column) == access.address;
           });
  });
}

bool is_strided(const Analysis& analysis, const Access& access) {
  Array probe;
  return make_strided(analysis, access, probe);
}

std::optional<Array> array_of(const Analysis& analysis, const Access& access, Role role, bool may_inspect) {
  Array array{.use = use_of(analysis, access), .role = role, .named_by = access.address};
  array.is_unaliased = !is_tested(analysis, access);
  array.is_in_source = is_source(analysis, access);
  const bool may_stride =
      role == Role::none && array.use != quartet::Use::scatter &&
      !(array.is_in_source && !analysis.model.product->target && access.address->level > 1) &&
      !needs_inspector_on_ranks(analysis, access, array.use);
  const bool on_ranks = analysis.purpose.on_ranks;
  if (!may_stride || !make_strided(analysis, access, array)) {
    const Term source_base = on_ranks && array.is_in_source ? base_at_column(analysis, access) : nullptr;
    const Term owner = source_base ? nullptr : owner_of(analysis, access.address);
    array.kind = owner ? Kind::within : Kind::indirect;
    array.address = owner;
    if (!owner) set_base(analysis, access, array);
    if (source_base && std::exchange(array.address, source_base) != source_base) array.is_at_column = false;
    // A read that cannot be followed may still be cleared by its container.
    const bool needs_inspector =
        on_ranks || !owner || role != Role::none || is_written(analysis, AccessPath(access.address));
    array.is_inspected = may_inspect && needs_inspector && can_touch(analysis, access);
    if (!array.is_inspected && (!owner || array.use != quartet::Use::read || role != Role::none))
      return std::nullopt;
  }
  array.is_in_every_row = array.is_in_every_row && (access.is_write || array.use == quartet::Use::read);
  if (on_ranks)
    array.on_ranks = describe_for_ranks(analysis, access, array, owner_of(analysis, access.address));
  return array;
}

}  // namespace quartet::compiler
