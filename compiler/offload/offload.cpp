#include "compiler/offload/offload.h"

#include <algorithm>

#include "compiler/model/speculation.h"
#include "compiler/summary/access_path.h"

namespace quartet::compiler {
namespace {

// Each row makes its own copy of a variable that advances, in one jump, from text that cannot be renamed.
bool can_advance(const Advancing& advancing) {
  const Type& type = *advancing.variable->type;
  return (type.is_scalar() || type.is_contiguous_iterator) && !contains(advancing.step, [](Term part) {
           return part->op == Op::self || (part->op == Op::address && !part->variable->is_shadowable);
         });
}

// As those of one colour of a sweep are. Whether they depend on each other is then tested on each run.
bool has_listed_rows(const Summary& summary) {
  return std::ranges::all_of(summary.accesses, [](const Access& access) {
    const auto is_listed = [](Term part) { return is_load(part) && part->level == 1; };
    return !access.is_write || is_cell(access.address) ||
           (access.address->level == 1 && contains(access.address, is_listed));
  });
}

bool needs_order(Combine combine, const Type* type) {
  return combine != Combine::sum && combine != Combine::product && (!type || !type->is_integer());
}

// Colours change the order of the rows, and are found by the inspector.
Refusal obstacle_to_colouring(const LoopDescription& model) {
  for (const Scatter& scatter : model.scatters) {
    const Array& target = model.arrays[scatter.array];
    if (!model.inspector.has_key || (!target.is_inspected && target.kind != quartet::Access::Kind::strided))
      return Refusal{"no matrix says which elements of " + quoted(scatter.base) + " it updates"};
    if (needs_order(scatter.combine, scatter.base->type->element))
      return Refusal{"the order of its updates to " + quoted(scatter.base) + " may show"};
  }
  const auto is_ordered = [](const Reduction& each) {
    return needs_order(each.combine, each.address->type->element);
  };
  if (std::ranges::any_of(model.reductions, is_ordered) || model.keeps_last_values())
    return Refusal{"it scatters, and also has a result that needs its rows in order"};
  return {};
}

Refusal obstacle_in(const Summary& summary, const LoopDescription& model) {
  if (model.as_written) return model.as_written;
  if (!summary.obstacles.empty()) return Refusal{summary.obstacles[0].reason, summary.obstacles[0].where};
  if (model.is_ordered && !has_listed_rows(summary))
    return Refusal{"a row may read what an earlier one writes"};
  if (const Refusal why = is_coloured(model) ? obstacle_to_colouring(model) : Refusal()) return why;
  if (std::ranges::any_of(summary.terms->variables(), &Variable::is_in_pack))
    return Refusal{"it uses a parameter pack"};
  for (const Advancing& advancing : model.advancing)
    if (!can_advance(advancing))
      return Refusal{"the device cannot tell each row's '" + advancing.variable->name + "'"};
  for (const Private& variable : model.privates)
    if (variable.is_kept && !variable.variable->type->is_number())
      return Refusal{"the last value of '" + variable.variable->name + "' is used, and is not a number"};
  return {};
}

}  // namespace

bool is_coloured(const LoopModel& model) {
  return !model.scatters.empty() && !(model.product && model.product->target);
}

std::optional<device::Request> device_request(const Directive& forall, const Unit& unit) {
  if (forall.target == Target::device) return device::Request::clause;
  if (forall.target == Target::host || forall.mapping.is_given()) return std::nullopt;
  if (unit.options.offload) return device::Request::option;
  const auto is_device_hold = [](const Directive& each) {
    return each.kind == Directive::Kind::hold && each.target == Target::device;
  };
  return std::ranges::any_of(unit.directives, is_device_hold) ? std::optional(device::Request::hold)
                                                              : std::nullopt;
}

std::variant<Offload, Refusal> plan_offload(const Forall& forall, const LoopDescription& model,
                                            device::Request request) {
  if (forall.directive.mapping.is_given())
    return Refusal{"its other clauses deal the matrix to several processors, and a device is only one"};
  if (const Refusal obstacle = obstacle_in(forall.summary, model)) return obstacle;
  if (forall.directive.packs() && (!model.product || model.is_ordered)) {
    return Refusal{"format(" + forall.directive.format->text + ") " +
                   (model.product
                        ? "takes terms out of their order, which the rows of a sweep on a device must keep"
                        : "needs a product of a sparse matrix, and a device finds none in it")};
  }
  Offload offload{request, find_names(forall), find_inputs(forall, model)};
  if (offload.names.obstacle) return offload.names.obstacle;
  if (offload.inputs.obstacle) return offload.inputs.obstacle;
  for (const DeviceInput& input : offload.inputs.inputs)
    if (input.variable && input.variable->op == Op::address && input.variable->variable->name.empty())
      return Refusal{"it uses a variable that generated code cannot name"};
  return offload;
}

}  // namespace quartet::compiler
