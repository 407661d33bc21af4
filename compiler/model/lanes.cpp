// Whether the rows' own statements are worth a second, vectorised instantiation.
#include <algorithm>

#include "compiler/model/steps.h"

namespace quartet::compiler {
namespace {

// A logical or latest combination must know which rows assigned, and std::fmin stays a call.
bool fits_lanes(const Reduction& reduction) {
  static constexpr Combine kFit[] = {Combine::sum,     Combine::product,         Combine::min,
                                     Combine::max,     Combine::bit_and,         Combine::bit_or,
                                     Combine::bit_xor, Combine::compensated_sum, Combine::compensation};
  return has(kFit, reduction.combine);
}

// Any other kernel leaves some rows to the user's entry loop, and lanes would share an offer.
bool kernel_settles_all_rows(const Product& product) {
  return !product.target && !product.is_offered && product.combine == Combine::sum &&
         product.scalar->kind == Type::Kind::real;
}

// A masked store is slower than a branch on many processors.
bool is_conditional_store(const Array& array) {
  return array.use == quartet::Use::write && !array.is_in_every_row;
}

// The lanes would share it.
bool is_scratch_array(const Variable& variable) {
  return variable.is_local && (variable.type->kind == Type::Kind::array ||
                               std::ranges::any_of(variable.type->owned, [](const Field* field) {
                                 return field->type->kind != Type::Kind::pointer;
                               }));
}

// As a complex number has.
bool has_parts(const Access& access) {
  const Type* const element = access.address->type->element;
  return !access.count || !access.count->is(1) || !element->is_scalar() ||
         element->kind == Type::Kind::complex;
}

// A compiler makes all accesses to an element's parts at one place, so a later access to that element under
// another name may overtake the store. The runtime cannot tell such an element from a single number.
bool store_may_be_overtaken(const Analysis& analysis) {
  const std::vector<Access>& accesses = analysis.summary.accesses;
  for (auto store = accesses.begin(); store != accesses.end(); ++store) {
    const auto may_overtake = [&](const Access& later) {
      return later.address->level > 0 && later.address != store->address &&
             may_overlap(*store, later, analysis.strict_aliasing);
    };
    if (store->is_write && store->address->level > 0 && has_parts(*store) &&
        std::any_of(store + 1, accesses.end(), may_overtake))
      return true;
  }
  return false;
}

void find_conditional_arrays(const Analysis& analysis) {
  for (const Access& access : analysis.summary.accesses) {
    const bool is_conditional =
        access.context.loop == analysis.model.row_loop && access.context.guard != analysis.in_row();
    if (!is_conditional || access.address->op != Op::element || access.address->level == 0) continue;
    const Term base = (*access.address)[0];
    if (analysis.is_safe_ahead(base)) add_once(analysis.model.conditional_arrays, base);
  }
}

}  // namespace

void find_lanes(const Analysis& analysis) {
  LoopDescription& model = analysis.model;
  const bool has_no_entry_loop = model.product ? kernel_settles_all_rows(*model.product) : !model.is_sparse;
  model.has_lanes = has_no_entry_loop && analysis.summary.loops.size() == (model.product ? 2U : 1U) &&
                    !analysis.purpose.wants_nest && !model.has_opaque_calls && !model.is_ordered &&
                    model.scatters.empty() && std::ranges::all_of(model.reductions, fits_lanes) &&
                    std::ranges::none_of(model.arrays, is_conditional_store) &&
                    std::ranges::none_of(analysis.terms.variables(), is_scratch_array) &&
                    !store_may_be_overtaken(analysis);
  if (model.has_lanes) find_conditional_arrays(analysis);
}

}  // namespace quartet::compiler
