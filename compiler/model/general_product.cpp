// Finds an entry loop whose terms fit no semiring, but only add to some totals, so that its order is free.
#include <algorithm>

#include "compiler/model/entry_loop.h"

namespace quartet::compiler {
namespace {

// More would not stay in the first-level cache.
constexpr std::size_t kMostTotals = 32;

bool is_spelt_by_fields(Term cell) {
  for (; cell->op != Op::address; cell = (*cell)[0])
    if (cell->op == Op::member && (!cell->field->is_accessible || cell->field->name.empty() ||
                                   cell->field->is_reference || cell->field->offset == Field::kUnplaced))
      return false;
  return true;
}

class GeneralFinder : EntryLoop {
 public:
  GeneralFinder(const Analysis& analysis, int loop) : EntryLoop(analysis, loop) {}

  Refusal run() {
    if (Refusal why = check_shape()) return why;
    for (const auto step :
         {&GeneralFinder::check_bounds, &GeneralFinder::add_cells, &GeneralFinder::add_stores,
          &GeneralFinder::find_entry, &GeneralFinder::find_terms})
      if (Refusal why = (this->*step)()) return why;
    model.product = std::move(product_);
    return {};
  }

 private:
  Refusal check_bounds() {
    const auto is_inside = [&](const LocalWrite& local) { return local.write.context.loop == product_.loop; };
    if (loop_.condition_has_effects ||
        std::ranges::any_of(summary.local_writes, [&](const LocalWrite& local) {
          return is_inside(local) && !is_cell(local.write.address);
        }))
      return "its entry loop does more than combine entries";
    if (!loop_.leaves->is(0) || reads_source(loop_.condition) || !speculation.follows_exactly(product_.loop))
      return "where its entry loop stops depends on more than its bounds";
    return {};
  }

  Refusal add(Term address, const std::optional<Update>& update) {
    const Type* type = address->type->element;
    const bool is_integer = type->kind == Type::Kind::integer && (type->bytes == 4 || type->bytes == 8);
    const std::optional<Semiring> semiring = update ? semiring_of(update->combine) : std::nullopt;
    const bool is_sum = semiring == Semiring::plus_times;
    // Integers wrap alike in any type that is wide enough.
    if (!semiring || !(update->is_direct || (is_integer && is_sum)) ||
        (!is_sum && (update->contributions.size() > 1 || !is_cell(address))))
      return quoted(address) + " is not a sum, minimum or maximum of the entries, kept in one type";
    if (!is_integer && !has_real_kernel(type)) return "no kernel combines values of this type in this way";
    const std::size_t place =
        std::ranges::find(general_.totals, address, &Total::address) - general_.totals.begin();
    if (place == updates_.size()) {
      general_.totals.push_back({*semiring, address});
      updates_.push_back(*update);
    } else {
      std::ranges::copy(update->contributions, std::back_inserter(updates_[place].contributions));
    }
    if (!is_sum) product_.combine = update->combine;
    return updates_.size() > kMostTotals ? "its entry loop has too many results" : "";
  }

  Refusal add_cells() {
    for (const Term address : result_cells()) {
      const Carried* cell = loop_.find(address);
      const Variable* variable = AccessPath(address).variable();
      if (!cell || cell->is_set_by_start || cell->is_set_by_advance || !can_name(*variable) ||
          !is_spelt_by_fields(address) || needs_every_assignment(variable))
        return "its entry loop leaves " + quoted(address) + " a value that a kernel could not";
      std::optional<Update> update = cell->step ? Update{.contributions = {{{}, cell->step}}}
                                                : match_update(summary, cell->last, cell->head);
      if (update) add_body_guard(*update);
      if (Refusal why = add(address, update)) return why;
    }
    return {};
  }

  Refusal add_stores() {
    for (const Access* store : stores()) {
      const bool is_plain = !contains(store->address, [](Term part) { return part->op == Op::exit; });
      if (store->address->level != 1 || is_redirected(*store) || !is_plain ||
          !speculation.is_safe(store->address, loop_.context.guard))
        return "its entry loop writes to more than its own row";
      if (Refusal why = add(store->address, match_update(summary, *store))) return why;
    }
    return updates_.empty() ? "its entry loop has no result" : "";
  }

  // Anything that is floating-point and not in the matrix is likely to change between runs.
  bool is_on_matrix(Term condition) const {
    return !reads_source(condition) && !contains(condition, [&](Term part) {
      return reads_memory(part) && part->type->is_floating() && !matrix.is_at_entry(part);
    });
  }

  // Entries that no total takes are left out of the copy.
  Guard common_guard() const {
    Guard guard = body_guard(loop_);
    for (const Term condition : updates_[0].contributions[0].guard) {
      if (has(guard, condition)) continue;
      const auto is_common = [&](const Update& update) {
        return std::ranges::all_of(update.contributions,
                                   [&](const Contribution& part) { return has(part.guard, condition); });
      };
      if (!std::ranges::all_of(updates_, is_common) || !is_on_matrix(condition) ||
          !speculation.is_safe(condition, guard))
        break;
      guard.push_back(condition);
    }
    return guard;
  }

  Refusal find_entry() {
    Entry entry{.context = {product_.loop, common_guard()}};
    std::vector<Term> columns;
    for (const Access& read : summary.accesses)
      if (read.context.loop == product_.loop)
        traverse(read.address, [&](Term part) {
          if (matrix.is_at_entry(part) && part->type->is_integer()) add_once(columns, part);
          return !matrix.is_at_entry(part);
        });
    if (columns.size() != 1)
      return columns.empty() ? "its entries read no vector" : "its entries have more than one column";
    entry.column = columns[0];
    if (!speculation.is_all_safe(entry.context.guard) ||
        !speculation.is_safe(entry.column, entry.context.guard))
      return "its entries cannot be known before the loop runs";
    product_.entries = {entry};
    return {};
  }

  // The copy has every entry's values, also where a condition on a vector keeps the loop from reading them.
  Refusal find_terms() {
    product_.general = std::move(general_);
    if (Refusal why = lower_terms(*this, product_, updates_)) return why;
    const Guard& guard = product_.entries[0].context.guard;
    Guard others;
    for (const Access& access : summary.accesses) {
      if (access.context.loop != product_.loop || is_cell(access.address)) continue;
      const Term load = loaded_by(access);
      // The inspector will compute this address for every entry.
      if (!(load && matrix.is_at_entry(load)) && !speculation.is_safe(access.address, guard))
        return "a condition on a vector decides which indices it reads";
      for (const Term condition : access.context.guard)
        if (condition->level == loop_.depth && !has(guard, condition)) add_once(others, condition);
    }
    speculation.disregard(others);
    product_.general->skips_reads = !others.empty();
    const auto is_known = [&](const Binding& each) { return speculation.is_safe(each.value, guard); };
    return std::ranges::all_of(product_.general->values, is_known)
               ? ""
               : "its entries cannot be known before the loop runs";
  }

  GeneralTerm general_;
  std::vector<Update> updates_;  // of each total
};

}  // namespace

Refusal find_general_product(const Analysis& analysis, int loop) {
  return GeneralFinder(analysis, loop).run();
}

}  // namespace quartet::compiler
