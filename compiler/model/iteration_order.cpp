#include "compiler/model/iteration_order.h"

#include <algorithm>

#include "compiler/model/updates.h"
#include "compiler/summary/access_path.h"

namespace quartet::compiler {
namespace {

using Wanted = std::function<bool(Term)>;

// Of floating-point numbers, a minimum or maximum depends on the order where zeros or NaNs meet.
bool commutes(const std::optional<Update>& update, const Type* type) {
  return update &&
         (!type->is_floating() || update->combine == Combine::sum || update->combine == Combine::product);
}

class OrderFinder {
 public:
  OrderFinder(const Summary& summary, const LoopModel& model, int loop)
      : summary_(summary), model_(model), loop_(summary.loops[loop]), id_(loop) {
    for (const Access& access : summary.accesses)
      if (summary.is_inside(access.context.loop, loop) && !is_cell(access.address))
        memory_.push_back(&access);
  }

  std::string variables() const {
    for (const Carried& cell : loop_.carried)
      if (!(cell.is_set_by_advance && cell.step) && !is_free(cell))
        return quoted(cell.cell) + " depends on the order of a row's entries";
    return {};
  }

  std::string memory() const {
    const auto is_inside = [&](const Obstacle& call) { return summary_.is_inside(call.loop, id_); };
    if (std::ranges::any_of(summary_.obstacles, is_inside)) return "its entry loop makes an unseen call";
    for (const Access* write : memory_)
      if (write->is_write && !has_own_element(*write) && !is_only_combined(AccessPath(write->address)))
        return quoted(write->address) + " depends on the order of a row's entries";
    return {};
  }

 private:
  bool depends(Term term, const Wanted& wanted) const { return term && depends_on(summary_, term, wanted); }
  bool depends(const Guard& guard, const Wanted& wanted) const {
    return std::ranges::any_of(guard, [&](Term term) { return depends(term, wanted); });
  }

  // Whether the wanted value reaches anything in the loop but its own cell, or its own access path's new
  // values.
  bool is_seen(const Wanted& wanted, const Carried* own_cell, const AccessPath* own_path) const {
    const auto by_access = [&](const Access* access) {
      const bool is_own = own_path && AccessPath(access->address).overlaps(*own_path);
      return depends(access->address, wanted) || depends(access->context.guard, wanted) ||
             (access->is_write && !is_own && depends(access->value, wanted));
    };
    const auto by_cell = [&](const Carried& cell) {
      const bool matters =
          is_read_after(model_, loop_, cell.cell) || depends_on(summary_, cell.last, cell.head);
      return &cell != own_cell && matters && depends(cell.last, wanted);
    };
    const auto by_use = [&](const Use& use) {
      return summary_.is_inside(use.context.loop, id_) &&
             (depends(use.value, wanted) || depends(use.context.guard, wanted));
    };
    return std::ranges::any_of(memory_, by_access) || std::ranges::any_of(loop_.carried, by_cell) ||
           std::ranges::any_of(summary_.uses, by_use);
  }

  // A temporary, or a variable that is only combined into. The summary puts a closed form in place of one
  // that advances, so its uses cannot be seen.
  bool is_free(const Carried& cell) const {
    if (cell.step || is_seen([&](Term part) { return part == cell.head; }, &cell, nullptr)) return false;
    return !is_read_after(model_, loop_, cell.cell) ||
           commutes(match_update(summary_, cell.last, cell.head), cell.head->type);
  }

  bool has_own_element(const Access& write) const {
    const Term address = write.address;
    if (address->op != Op::element || (*address)[0]->level >= loop_.depth) return false;
    const auto is_elsewhere = [&](const Access* other) {
      return other->address != address && AccessPath(other->address).overlaps(AccessPath(address));
    };
    return slope((*address)[1], loop_, *summary_.terms).value_or(0) != 0 &&
           std::ranges::none_of(memory_, is_elsewhere);
  }

  bool is_only_combined(const AccessPath& path) const {
    std::vector<const Access*> writes;
    for (const Access* access : memory_)
      if (access->is_write && AccessPath(access->address).overlaps(path)) writes.push_back(access);
    const std::optional<Update> update = common_update(summary_, writes, path);
    return update &&
           std::ranges::all_of(writes,
                               [&](const Access* write) { return commutes(update, write->value->type); }) &&
           !is_seen(old_value_in(path), nullptr, &path);
  }

  const Summary& summary_;
  const LoopModel& model_;
  const Loop& loop_;
  int id_;
  std::vector<const Access*> memory_;
};

}  // namespace

bool is_read_after(const LoopModel& model, const Loop& loop, Term cell) {
  const Variable* variable = AccessPath(cell).variable();
  const auto own = std::ranges::find(model.privates, variable, &Private::variable);
  const bool is_temporary =
      variable->is_local ? variable->level > 0 : own != model.privates.end() && !own->is_kept;
  return !is_temporary || loop.read_afterwards.contains(cell);
}

std::string why_variables_need_order(const Summary& summary, const LoopModel& model, int loop) {
  return OrderFinder(summary, model, loop).variables();
}

std::string why_order_matters(const Summary& summary, const LoopModel& model, int loop) {
  const OrderFinder finder(summary, model, loop);
  const std::string reason = finder.variables();
  return reason.empty() ? finder.memory() : reason;
}

}  // namespace quartet::compiler
