// Finds the work that a kernel can do: an entry loop that gathers, or a whole forall that scatters.
#include <algorithm>
#include <ranges>
#include <utility>

#include "clang/Basic/SourceManager.h"
#include "compiler/model/entry_loop.h"
#include "compiler/model/footprint.h"

namespace quartet::compiler {
namespace {

bool has_kernel(const Type* type) {
  return has_real_kernel(type->kind == Type::Kind::complex ? type->element : type);
}

class GatherFinder : EntryLoop {
 public:
  GatherFinder(const Analysis& analysis, int loop) : EntryLoop(analysis, loop) {}

  Refusal run() {
    if (Refusal why = check_shape()) return why;
    for (const auto step : {&GatherFinder::find_accumulator, &GatherFinder::find_entry,
                            &GatherFinder::add_pick, &GatherFinder::check_helper, &GatherFinder::check_order})
      if (Refusal why = (this->*step)()) return why;
    product_.output = sole_output();
    model.product = std::move(product_);
    return {};
  }

 private:
  // `if (c) hit = true`, `hit = hit || c` and `hit |= c` all set a flag if any entry says so.
  std::optional<Update> match_flag(const Carried& cell) const {
    std::optional<Update> update = match_update(summary, cell.last, cell.head);
    Guard guard;
    const Term last = cell.last;
    const bool sets_if_true = last->op == Op::select && (*last)[1]->is(1) && (*last)[2] == cell.head;
    const bool sets_if_false = last->op == Op::select && (*last)[2]->is(1) && (*last)[1] == cell.head;
    if ((sets_if_true || sets_if_false) && !contains((*last)[0], cell.head)) {
      extend(guard, sets_if_true ? (*last)[0] : terms.logical_not((*last)[0]));
    } else if (update && update->contributions.size() == 1 && cell.head->type->kind == Type::Kind::boolean &&
               (update->combine == Combine::logical_or || update->combine == Combine::bit_or)) {
      guard = update->contributions[0].guard;
      extend(guard, update->contributions[0].term);
    } else {
      return std::nullopt;
    }
    return Update{.combine = Combine::logical_or, .contributions = {{guard, nullptr}}};
  }

  // As in `if (col[j] == i) d = val[j]`. Only a sweep's copy keeps such a value.
  std::optional<Entry> match_pick(Term address) const {
    const Carried* cell = loop_.find(address);
    const Variable* variable = address->variable;
    const auto is_plain_private = [&](const Private& own) {
      return own.variable == variable && own.assignments.empty();
    };
    if (!model.is_ordered || loop_.is_in_helper || !cell || cell->is_set_by_start ||
        address->op != Op::address || !can_name(*variable) ||
        !(variable->is_local || std::ranges::any_of(model.privates, is_plain_private)))
      return std::nullopt;
    Guard guard = body_guard(loop_);
    Term value = cell->last;
    while (value->op == Op::select && ((*value)[1] == cell->head || (*value)[2] == cell->head)) {
      const bool picks_if_true = (*value)[2] == cell->head;
      extend(guard, picks_if_true ? (*value)[0] : terms.logical_not((*value)[0]));
      value = (*value)[picks_if_true ? 1 : 2];
    }
    if (!speculation.is_all_safe(guard) || !speculation.is_safe(value, guard) || reads_source(value) ||
        reads_source(terms.all(guard)))
      return std::nullopt;
    return Entry{
        .context = {product_.loop, speculation.safe_part(guard)}, .value = value, .picked = variable};
  }

  Refusal add_pick() {
    if (!pick_) return {};
    if (pick_->value->type != product_.scalar || old_->type != product_.scalar)
      return "its entry loop has results of two types";
    product_.entries.push_back(*pick_);
    return {};
  }

  Refusal find_accumulator() {
    std::vector<Term> cells = result_cells();
    const std::vector<const Access*> stores = EntryLoop::stores();
    for (auto cell = cells.begin(); cells.size() + stores.size() == 2 && cell != cells.end(); ++cell) {
      pick_ = match_pick(*cell);
      if (!pick_) continue;
      cells.erase(cell);
      break;
    }
    if (cells.size() + stores.size() != 1) return "its entry loop does not have exactly one result";

    if (stores.empty()) {
      const Carried* cell = loop_.find(cells[0]);
      if (!cell || cell->step || cell->is_set_by_start || cell->cell->op != Op::address ||
          !can_name(*cell->cell->variable))
        return "its entry loop's result is not in a plain variable";
      product_.accumulator = cell->cell->variable;
      if (loop_.is_in_helper) find_text(cell->cell);
      old_ = cell->head;
      update_ = old_->type->is_integer() ? match_flag(*cell) : match_update(summary, cell->last, old_);
      if (update_) add_body_guard(*update_);
    } else {
      const Access& store = *stores[0];
      if (store.address->level >= loop_.depth || !find_text(store.address) || !store.value ||
          is_redirected(store))
        return "its entry loop writes to more than its own row";
      old_ = store.previous;
      update_ = match_update(summary, store);
    }
    return {};
  }

  // One that names the accumulator before the loop has started, and after it has ended.
  bool find_text(Term address) {
    const auto text = loop_.assigned.find(address);
    const std::optional<ItemRange> items =
        text != loop_.assigned.end() ? forall.tokens.find(text->second) : std::nullopt;
    if (!items) return false;
    for (const Term cell : loop_.written)
      for (std::size_t item = items->first; cell != address && item < items->end; ++item)
        if (forall.tokens.spelling(item) == AccessPath(cell).variable()->name) return false;
    product_.accumulator_text = text->second;
    return true;
  }

  Refusal find_entry() {
    if (!update_ || !update_->is_direct || update_->contributions.size() != 1 ||
        needs_every_assignment(product_.accumulator))
      return "its entry loop is not one sum, minimum, maximum or flag, kept in one type";
    const bool is_flag = old_->type->is_integer() && product_.accumulator;
    const std::optional<Semiring> semiring = is_flag ? Semiring::plus_times : semiring_of(update_->combine);
    if (!semiring || (!is_flag && !has_kernel(old_->type)))
      return "no kernel combines values of this type in this way";
    product_.semiring = *semiring;
    product_.combine = update_->combine;
    product_.scalar =
        is_flag ? terms.new_type({.kind = Type::Kind::real, .bytes = sizeof(float), .name = "float"})
                : old_->type;

    const Contribution& part = update_->contributions[0];
    const auto is_source = [&](Term term) { return matrix.is_at_column(term); };
    if (is_flag) speculation.disregard({terms.logical_not(old_)});
    if (Refusal why = add_entry(*this, product_, product_.loop, part, is_source)) return why;

    // Stopping at the first hit changes nothing for a flag.
    Guard until_hit = body_guard(loop_);
    extend(until_hit, loop_.leaves);
    const bool stops_at_hit = is_flag && until_hit == part.guard;
    if (stops_at_hit) speculation.ignore_stop(product_.loop);
    if (!speculation.follows_exactly(product_.loop) || reads_source(loop_.leaves) != stops_at_hit ||
        reads_source(loop_.condition))
      return "where its entry loop stops depends on more than the matrix";
    return {};
  }

  // A kernel's result stands in for a whole call if it can, since the helper then needs no edit.
  Refusal check_helper() {
    if (!loop_.is_in_helper) return {};
    const auto is_sum_from_zero = [&](const Carried& cell) {
      return cell.head == old_ && is_positive_zero(cell.initial);
    };
    const bool is_whole_call = loop_.returned_by.isValid() && product_.combine == Combine::sum &&
                               std::ranges::any_of(loop_.carried, is_sum_from_zero);
    product_.is_offered = !is_whole_call;
    return is_whole_call ? "" : obstacle_to_offer();
  }

  Refusal obstacle_to_offer() const {
    const clang::SourceLocation start = loop_.range.getBegin();
    const std::optional<ItemRange> items = forall.tokens.find_statement(loop_.range);
    const auto has_it = [&](const Placed& each) {
      return each.directive->kind == Directive::Kind::forall && each.items.contains(items->first);
    };
    const clang::SourceManager& sources = forall.tokens.sources();
    if (!items || sources.isInSystemHeader(sources.getExpansionLoc(start)))
      return "its entry loop is in a system header, in a function that does more than return a sum from zero";
    if (!forall.syntax.body.contains(items->first) && std::ranges::any_of(forall.unit.placed, has_it))
      return "its entry loop is part of another forall";
    if (forall.unit.has_device()) return "its entry loop is in a function that the device may need as it is";
    if (model.has_opaque_calls ||
        std::ranges::count(summary.loops, start, [](const Loop& each) { return each.range.getBegin(); }) > 1)
      return "a row may call the function with its entry loop more than once";
    return product_.accumulator_text.isValid() ? "" : "its entry loop's result is not in a plain variable";
  }

  // For `s = 0; for (...) s += ...; y[i] = s;` and nothing else.
  Term sole_output() const {
    if (product_.combine != Combine::sum || !product_.accumulator ||
        product_.scalar->kind != Type::Kind::real || !rows().step->is(1) || !model.reductions.empty() ||
        model.keeps_last_values() || model.is_ordered || has_side_effects(summary, model.row_loop) ||
        std::ranges::count_if(summary.accesses, is_store) != 1)
      return nullptr;
    const Access& store = *std::ranges::find_if(summary.accesses, is_store);
    const Term sum = store.value;
    if (!sum || sum->op != Op::after || sum->number != product_.loop ||
        (*sum)[0]->variable != product_.accumulator || store.context.loop != model.row_loop ||
        store.context.guard != in_row())
      return nullptr;
    const bool starts_at_zero = is_positive_zero(loop_.find((*sum)[0])->initial);
    return starts_at_zero && shifted_base(*this, store.address, rows().counter) ? store.address : nullptr;
  }

  // A kernel reads its source before the row starts. If the row has written it by then, packing must find
  // that no entry reads that element.
  Refusal check_order() {
    if (!contains(product_.source, [](Term part) { return part->op == Op::reload; })) return {};
    const AccessPath source(product_.source_pointer);
    bool is_after_loop = false;
    for (const Access& access : summary.accesses | std::views::reverse) {
      is_after_loop = is_after_loop || access.context.loop == product_.loop;
      product_.writes_source_early |=
          is_after_loop && access.is_write && AccessPath(access.address).overlaps(source);
    }
    return model.is_ordered ? "" : "it reads the vector that it writes";
  }

  std::optional<Update> update_;
  std::optional<Entry> pick_;
  Term old_ = nullptr;
};

Refusal find_transposed(const Analysis& analysis) {
  const LoopDescription& model = analysis.model;
  const Scatter& scatter = model.scatters[0];
  if (model.scatters.size() > 1 || !model.reductions.empty() || model.keeps_last_values() ||
      has_side_effects(analysis.summary, model.row_loop))
    return "it does more than scatter into one array";
  Product product{
      .scalar = scatter.base->type->element, .entries = {}, .accumulator_text = {}, .target = scatter.base};
  const std::optional<Semiring> semiring = semiring_of(scatter.combine);
  if (!semiring || !has_kernel(product.scalar)) return "no kernel scatters values of this type in this way";
  product.semiring = *semiring;

  const auto is_source = [&](Term term) {
    return is_load(term) && term->level > 0 && !analysis.matrix.is_at_entry(term) &&
           !analysis.matrix.is_pattern(term);
  };
  for (const Access& write : analysis.summary.accesses) {
    if (!write.is_write || is_cell(write.address)) continue;
    if (array_base(write.address) != scatter.base) return "it does more than scatter into one array";
    const std::optional<Update> update = match_update(analysis.summary, write);
    const bool is_exact =
        write.context.loop == model.row_loop || analysis.speculation.follows_exactly(write.context.loop);
    if (!update || !update->is_direct || !is_exact) return "its entries cannot be known before the loop runs";
    for (const Contribution& part : update->contributions) {
      if (Refusal why = add_entry(analysis, product, write.context.loop, part, is_source)) return why;
      product.entries.back().target = analysis.terms.distance(write.address, scatter.base);
    }
  }
  analysis.model.product = std::move(product);
  return {};
}

}  // namespace

bool is_positive_zero(Term term) {
  while (term->op == Op::convert) term = (*term)[0];
  return term->is(0) || (term->op == Op::literal && (term->text == "0.0" || term->text == "0.0f"));
}

bool has_real_kernel(const Type* type) {
  return type->kind == Type::Kind::real && (type->name == "float" || type->name == "double");
}

// As in `x[i] = s / val[diagonal[i]]`, which would bring in the array that the copy stands for. An element of
// any other array may well change in every run.
void find_row_pick(const Analysis& analysis) {
  LoopDescription& model = analysis.model;
  if (!model.is_ordered || !model.has_gather() || model.product->pick()) return;
  const std::vector<Access>& accesses = analysis.summary.accesses;
  const Term values = model.product->entries[0].value;
  const auto is_among_values = [&](Term address) {
    return values && contains(values, [&](Term part) {
             if (!analysis.matrix.is_at_entry(part)) return false;
             const Term base = array_base((*part)[0]), own = array_base(address);
             return own == base || (own->level > 0 && base->level > 0);
           });
  };
  const auto is_pick = [&](const Access& read) {
    const Term load = loaded_by(read);
    const Guard& guard = read.context.guard;
    const std::optional<ItemRange> text = analysis.forall.tokens.find(read.origin.lvalue);
    const auto shares_text = [&](const Access& other) {
      return &other != &read && other.origin.lvalue == read.origin.lvalue;
    };
    return load && load->op == Op::load && load->type == model.product->scalar && load->level == 1 &&
           read.context.loop == model.row_loop && text && analysis.forall.syntax.body.contains(text->first) &&
           is_among_values(read.address) && !is_strided(analysis, read) &&
           analysis.speculation.is_all_safe(guard) && analysis.speculation.is_safe(load, guard) &&
           std::ranges::none_of(accesses, shares_text);
  };
  const auto first = std::ranges::find_if(accesses, is_pick);
  if (first == accesses.end()) return;
  Entry pick{.context = first->context, .value = first->value};
  for (const Access& read : accesses)
    if (read.value == pick.value && read.context.guard == pick.context.guard && is_pick(read))
      pick.lvalues.push_back(read.origin.lvalue);
  model.product->entries.push_back(std::move(pick));
  if (model.csr) model.csr->gives_terms = false;
}

void find_product(const Analysis& analysis) {
  LoopDescription& model = analysis.model;
  if (!model.is_sparse) return;
  model.no_product = "it has no entry loop";
  if (!model.scatters.empty()) model.no_product = find_transposed(analysis);
  bool is_first = model.scatters.empty();
  const auto search = [&](bool is_in_helper, Refusal (*find)(const Analysis&, int)) {
    for (int id = 0; id < std::ssize(analysis.summary.loops) && !model.product; ++id) {
      const Loop& loop = analysis.summary.loops[id];
      if (loop.context.loop != model.row_loop || loop.is_in_helper != is_in_helper) continue;
      const Speculation before = analysis.speculation;
      const Refusal why = find(analysis, id);
      if (why) analysis.speculation = before;
      if (std::exchange(is_first, false) || !why) model.no_product = {why.reason, loop.range.getBegin()};
    }
  };
  // An entry loop in the forall's own text is the better find, as a mesh or a device can use no other.
  for (const bool is_in_helper : {false, true})
    search(is_in_helper, [](const Analysis& same, int loop) { return GatherFinder(same, loop).run(); });
  if (model.is_ordered || !model.scatters.empty()) return;
  is_first = true;
  search(false, find_general_product);
}

}  // namespace quartet::compiler
