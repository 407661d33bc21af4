// Whether the rows' own statements are worth a second, vectorised instantiation.
#include <algorithm>

#include "compiler/model/steps.h"

namespace quartet::compiler {
namespace {

// A logical or latest combination must know which rows assigned, and std::fmin stays a call.
bool fits_lanes(const Reduction& reduction) {
  static constexpr Combine kFit[] = {Combine::sum,     Combine::product, Combine::min,    Combine::max,
                                     Combine::bit_and, Combine::bit_or,  Combine::bit_xor};
  return std::ranges::count(kFit, reduction.combine) > 0;
}

// Any other kernel leaves some rows to the user's entry loop.
bool kernel_settles_all_rows(const Product& product) {
  return !product.target && product.combine == Combine::sum && product.scalar->kind == Type::Kind::real;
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

}  // namespace

std::string find_lanes(Analysis& analysis) {
  LoopModel& model = analysis.model;
  const bool has_no_entry_loop = model.product ? kernel_settles_all_rows(*model.product) : !model.is_sparse;
  model.has_lanes = has_no_entry_loop && analysis.summary.loops.size() == (model.product ? 2U : 1U) &&
                    !analysis.options.wants_nest && !model.has_opaque_calls && !model.is_ordered &&
                    model.scatters.empty() && std::ranges::all_of(model.reductions, fits_lanes) &&
                    std::ranges::none_of(model.arrays, is_conditional_store) &&
                    std::ranges::none_of(analysis.terms.variables(), is_scratch_array);
  return {};
}

}  // namespace quartet::compiler
