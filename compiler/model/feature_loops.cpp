// Finds the *feature loops* of a sparse body: those inside an entry loop that run along a dense vector or
// block. The body is then worth a second instantiation, in which the host compiler may vectorise them.
#include <algorithm>

#include "compiler/model/entry_loop.h"
#include "compiler/model/iteration_order.h"

namespace quartet::compiler {
namespace {

namespace tok = clang::tok;

bool is_along_arrays(const Analysis& analysis, int id) {
  const Loop& loop = analysis.summary.loops[id];
  bool moves = false;
  for (const Access& access : analysis.summary.accesses) {
    if (access.context.loop != id || access.address->level < loop.depth) continue;
    const auto is_indirect = [&](Term part) { return reads_memory(part) && part->level >= loop.depth; };
    if (contains(access.address, is_indirect)) return false;
    moves = true;
  }
  return moves;
}

// Whether its header is `for (k = first; k < bound; ++k)` and no more, as OpenMP demands.
bool is_canonical(const Tokens& tokens, ItemRange items, const std::string& counter) {
  if (tokens.kind(items.first) != tok::kw_for) return false;
  std::vector<std::vector<std::string>> parts(1);
  int depth = 1;
  for (std::size_t item = items.first + 2; item < items.end; ++item) {
    const tok::TokenKind kind = tokens.kind(item);
    depth += (kind == tok::l_paren) - (kind == tok::r_paren);
    if (depth == 0) break;
    if (has(std::array{tok::comma, tok::amp, tok::ampamp, tok::pipe, tok::pipepipe, tok::caret, tok::question,
                       tok::equalequal, tok::exclaimequal, tok::l_brace, tok::greater},
            kind))
      return false;
    kind == tok::semi ? static_cast<void>(parts.emplace_back())
                      : parts.back().push_back(tokens.spelling(item));
  }
  if (parts.size() != 3 || parts[1].size() < 3) return false;
  const auto named = std::ranges::find(parts[0], counter);
  return parts[0].end() - named > 2 && named[1] == "=" && std::ranges::count(parts[0], "=") == 1 &&
         parts[1][0] == counter && parts[1][1] == "<" && std::ranges::count(parts[1], "<") == 1 &&
         (parts[2] == std::vector<std::string>{"++", counter} ||
          parts[2] == std::vector<std::string>{counter, "++"});
}

// Of a loop that does nothing but add up terms from zero, such as a dot product.
class SumFinder : EntryLoop {
 public:
  SumFinder(const Analysis& analysis, int loop) : EntryLoop(analysis, loop) {}

  // The variable, or null for any other loop.
  const Variable* run() const {
    const auto is_stored = [&](const LocalWrite& local) {
      return local.write.context.loop == product_.loop && !is_cell(local.write.address);
    };
    if (check_shape() || !loop_.leaves->is(0) || loop_.condition_has_effects || !stores().empty() ||
        std::ranges::any_of(summary.local_writes, is_stored))
      return nullptr;
    const Variable* sum = nullptr;
    for (const Term cell : loop_.written) {
      const Carried* carried = loop_.find(cell);
      if (cell->op != Op::address || cell->variable->is_assigned_by_alias) return nullptr;
      const bool is_result = is_read_after(model, loop_, cell);
      // Under OpenMP, a loop that makes no trip leaves its counter unset.
      if (carried && (carried->is_set_by_advance ? is_result : carried->step != nullptr)) return nullptr;
      if (!is_result) continue;
      if (sum || !carried || !is_sum_from_zero(*carried)) return nullptr;
      sum = cell->variable;
    }
    return sum && can_name(*sum) && !needs_every_assignment(sum) ? sum : nullptr;
  }

 private:
  // Lanes start from +0, which would change a sum of -0.
  bool is_sum_from_zero(const Carried& cell) const {
    const std::optional<Update> update = match_update(summary, cell.last, cell.head);
    // As the previous element is.
    const auto is_carried = [&](Term part) { return part->op == Op::carried && part->level >= loop_.depth; };
    const auto needs_order = [&](const Contribution& part) {
      return contains(part.term, is_carried) || contains(terms.all(part.guard), is_carried);
    };
    return update && update->combine == Combine::sum && update->is_direct && !cell.is_set_by_start &&
           has_real_kernel(cell.head->type) && is_positive_zero(cell.initial) &&
           std::ranges::none_of(update->contributions, needs_order);
  }
};

// Whether the rows take consecutive stretches of all entries, whose indices nothing in the loop can change.
bool takes_all_entries(const Analysis& analysis, const Loop& entries) {
  const Loop& rows = analysis.rows();
  Terms& terms = analysis.terms;
  const auto may_change = [](const Array& array) {
    return array.role == Role::pattern && !array.is_unaliased;
  };
  const Term next_start =
      terms.substitute(entries.start, rows.counter, terms.add(rows.counter, terms.constant(1)));
  return entries.depth == 2 && entries.context.guard == analysis.in_row() && rows.step->is(1) &&
         entries.step->is(1) && entries.leaves->is(0) && !entries.has_jump_out &&
         analysis.speculation.is_safe(entries.start, analysis.in_row()) &&
         trip_count(entries, terms) == terms.subtract(next_start, entries.start) &&
         std::ranges::none_of(analysis.model.arrays, may_change);
}

// Where the loop starts to read the row of a dense block that the entry's column picks. Otherwise null.
Term gathered_by(const Analysis& analysis, int id) {
  const Loop &loop = analysis.summary.loops[id], &entries = analysis.summary.loops[loop.context.loop];
  Terms& terms = analysis.terms;
  if (!takes_all_entries(analysis, entries)) return nullptr;
  Guard guard = body_guard(entries);
  extend(guard, is_entered(loop, terms));
  const auto is_column = [&](Term part) { return analysis.matrix.is_at_entry(part); };
  for (const Access& access : analysis.summary.accesses) {
    if (access.context.loop != id || access.address->op != Op::element ||
        slope((*access.address)[1], loop, terms) != 1)
      continue;
    const Term first = terms.substitute(access.address, loop.counter, loop.start);
    if (contains(first, is_column) && !contains(first, analysis.rows().counter) &&
        analysis.speculation.is_safe(first, guard))
      return first;
  }
  return nullptr;
}

}  // namespace

void find_feature_loops(const Analysis& analysis) {
  LoopDescription& model = analysis.model;
  if (!model.is_sparse || model.product || model.dense_product || model.is_ordered ||
      model.has_opaque_calls || analysis.purpose.wants_nest || analysis.purpose.for_device)
    return;
  const std::vector<Loop>& loops = analysis.summary.loops;
  for (int id = 0; id < std::ssize(loops); ++id) {
    const Loop& loop = loops[id];
    const Term trips = loop.depth > 2 && loop.step->is(1) ? trip_count(loop, analysis.terms) : nullptr;
    const auto is_inner = [&](const Loop& other) { return other.context.loop == id; };
    if (!trips || !analysis.is_safe_ahead(trips) || std::ranges::any_of(loops, is_inner) ||
        !is_along_arrays(analysis, id))
      continue;
    if (!model.features) model.features.emplace();
    if (trips->op != Op::constant && !model.features->width) model.features->width = trips;

    const std::optional<ItemRange> items = analysis.forall.tokens.find_statement(loop.range);
    const bool is_short = trips->op == Op::constant && trips->number < kQuartetLeastFeatures;
    if (is_short || loop.is_in_helper || !items) continue;
    // Only where its trips are those that the runtime tests is the loop sure to read the columns.
    const bool may_fetch =
        !model.features->gather && (trips->op == Op::constant || trips == model.features->width);
    if (const Term first = may_fetch ? gathered_by(analysis, id) : nullptr)
      model.features->gather = {*items, loop.context.loop, first, trips};
    if (!is_canonical(analysis.forall.tokens, *items, loop.counter_name)) continue;
    if (const Variable* sum = SumFinder(analysis, id).run()) model.features->sums.push_back({*items, sum});
  }
}

}  // namespace quartet::compiler
