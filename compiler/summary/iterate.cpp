#include "compiler/summary/iterate.h"

#include <algorithm>
#include <utility>

namespace quartet::compiler {
namespace {

// The body is run until no new cell or access path turns out to change, each changing cell standing for its
// value in any iteration. Cells that merely advance are then rewritten in terms of one counter, and it is run
// again.
class Iteration {
 public:
  Iteration(Machine& machine, Summary& summary, std::vector<Jump>& jumps, const LoopParts& parts)
      : machine_(machine), summary_(summary), terms_(*summary.terms), jumps_(jumps), parts_(parts) {}

  void run() {
    const State before = machine_.state;
    draft_.header_writes_memory = writes_memory(parts_.start);
    begin();
    do run_body();
    while (widen() || find_counter());
    finish(before);
  }

 private:
  struct Induction {
    Term step = nullptr;
    const Type* wraps_at = nullptr;
  };

  Loop& loop() { return summary_.loops[id_]; }
  Term loop_term(Op op, const Type* type, std::vector<Term> operands, int level) {
    return terms_.make(
        {.op = op, .type = type, .operands = std::move(operands), .number = id_, .level = level});
  }
  Term carried(Term cell) { return loop_term(Op::carried, cell->type->element, {cell}, draft_.depth); }

  bool writes_memory(const std::function<void()>& part) {
    const auto first = static_cast<std::ptrdiff_t>(summary_.accesses.size());
    part();
    return std::any_of(summary_.accesses.begin() + first, summary_.accesses.end(),
                       [](const Access& access) { return access.is_write && !is_cell(access.address); });
  }

  void advance() {
    if (machine_.state.is_dead) return;
    const State before = machine_.state;
    if (writes_memory(parts_.advance)) loop().header_writes_memory = true;
    const std::vector<Term> advanced = changed_cells(machine_.state, before);
    for (Carried& cell : loop().carried) cell.is_set_by_advance = has(advanced, cell.cell);
  }

  void begin() {
    entry_ = machine_.checkpoint();
    first_jump_ = jumps_.size();
    id_ = static_cast<int>(summary_.loops.size());
    draft_.context = machine_.context();
    draft_.depth = machine_.depth() + 1;
    draft_.range = parts_.range;
    draft_.is_in_helper = parts_.is_in_helper;
    draft_.counter = loop_term(Op::counter, terms_.integer(), {}, draft_.depth);
    draft_.start = terms_.constant(0);
    draft_.step = terms_.constant(1);
  }

  void run_body() {
    machine_.restore(entry_);
    jumps_.erase(jumps_.begin() + static_cast<std::ptrdiff_t>(first_jump_), jumps_.end());
    summary_.loops.push_back(draft_);
    machine_.loop = id_;
    for (const AccessPath& path : clobbered_) machine_.clobber(path);
    for (const Carried& cell : draft_.carried) machine_.state.cells[cell.cell].value = cell.head;
    head_ = machine_.state;

    Term condition = nullptr;
    if (writes_memory([&] { condition = parts_.condition(); })) loop().header_writes_memory = true;
    loop().condition = condition;
    loop().condition_has_effects = !changed_cells(machine_.state, head_).empty();
    exhausted_ = machine_.state;
    exhausted_.is_dead = exhausted_.is_dead || condition->is(1);
    extend(exhausted_.guard, terms_.logical_not(condition));
    machine_.assume(condition);
    body_guard_ = machine_.state.guard;

    parts_.body();
    land(machine_, jumps_, first_jump_,
         [](const Jump& jump) { return jump.kind == Jump::Kind::next_iteration; });
    advance();
    back_edge_ = machine_.state;
    last_ = back_edge_;
    for (std::size_t k = jumps_.size(); k-- > first_jump_;) last_ = machine_.join(jumps_[k].state, last_);
  }

  // Those of `now` that differ in `then`, leaving out what is declared inside the loop.
  std::vector<Term> changed_cells(const State& now, const State& then) const {
    std::vector<Term> changed;
    for (const auto& [address, cell] : now.cells) {
      const auto old = then.cells.find(address);
      if (AccessPath(address).variable()->level < draft_.depth &&
          (old == then.cells.end() || old->second.value != cell.value))
        changed.push_back(address);
    }
    return changed;
  }

  bool widen() {
    if (last_.is_dead) return false;
    const std::size_t known = draft_.carried.size() + clobbered_.size();
    for (Term cell : changed_cells(last_, head_))
      if (!draft_.find(cell)) {
        machine_.loop = draft_.context.loop;
        draft_.carried.push_back(
            {.cell = cell, .initial = machine_.peek(entry_.state, cell), .head = carried(cell)});
      }
    for (const Clobber& clobber : last_.clobbers) {
      const AccessPath& path = clobber.path;
      const auto old = std::ranges::find(head_.clobbers, path, &Clobber::path);
      const bool is_inner =
          path.variable() ? path.variable()->level >= draft_.depth : path.root->level >= draft_.depth;
      if (!is_inner && (old == head_.clobbers.end() || old->version != clobber.version) &&
          !has(clobbered_, path))
        clobbered_.push_back(path);
    }
    if (draft_.carried.size() + clobbered_.size() == known) return false;
    // What was concluded while these looked constant no longer holds.
    for (Carried& cell : draft_.carried)
      cell = {.cell = cell.cell, .initial = cell.initial, .head = carried(cell.cell)};
    has_counter_ = false;
    return true;
  }

  Induction induction(const Carried& cell) {
    Induction found;
    Term next = machine_.peek(back_edge_, cell.cell);
    if (next->op == Op::convert && next->type->kind == Type::Kind::integer) {
      found.wraps_at = next->type;
      next = (*next)[0];
    }
    if (next->op == Op::element && (*next)[0] == cell.head)
      found.step = (*next)[1];
    else if (next->type->kind == Type::Kind::integer && cell.head->type->kind == Type::Kind::integer)
      found.step = terms_.subtract(next, cell.head);
    return found.step && !found.step->is(0) && found.step->level < draft_.depth ? found : Induction{};
  }

  // As in `val[j]` or `val[j - 1]`, where a wrap at 32 bits would leave the array.
  bool is_indexed_by(Term address, Term counter) const {
    if (address->op == Op::member || address->op == Op::first) return is_indexed_by((*address)[0], counter);
    if (address->op != Op::element) return false;
    const Term index = (*address)[1];
    return Linear(index).parts.contains(counter) ||
           (index->op == Op::convert && index->type->bytes >= 4 &&
            (*index)[0] == terms_.subtract(counter, terms_.constant(1))) ||
           is_indexed_by((*address)[0], counter);
  }

  // As in `for (unsigned j = head; j != tail; ++j) ... val[j & mask]`.
  bool may_go_round_ring(const Carried& cell, bool descends) const {
    const auto bounds_it = [&](Term condition) {
      const Term test = condition->op == Op::logical_not ? (*condition)[0] : condition;
      return (test->op == Op::less || (test->op == Op::equal && descends)) && has(test->operands, cell.head);
    };
    const auto is_of_loop = [&](Term condition) {
      return has(body_guard_, condition) || summary_.is_loop_condition(condition);
    };
    const auto always_indexes = [&](const Access& access) {
      return is_indexed_by(access.address, cell.head) &&
             std::ranges::all_of(access.context.guard, is_of_loop);
    };
    return !cell.initial->is(0) && std::ranges::none_of(body_guard_, bounds_it) &&
           std::ranges::none_of(summary_.accesses, always_indexes);
  }

  // Whether a narrow counter reaches the loop's end before it could wrap.
  bool stops_before_wrapping(const Carried& cell, const Type& type) {
    const bool is_negated = loop().condition->op == Op::logical_not;
    const Term comparison = is_negated ? (*loop().condition)[0] : loop().condition;
    const bool descends = cell.step->op == Op::constant && cell.step->number < 0;
    // Only a row counter's range is tested at run time, and an entry counter may go round a ring.
    if (draft_.depth > 1 && type.bytes < 4)
      return !is_negated && comparison->op == Op::less && (*comparison)[0] == cell.head && cell.step->is(1);
    if (draft_.depth > 1 && may_go_round_ring(cell, descends)) return false;
    if (comparison->op == Op::equal) return !descends || (*comparison)[1]->is(0);
    if (comparison->op != Op::less) return !descends;
    return !descends || contains((*comparison)[is_negated ? 0 : 1], cell.head);
  }

  bool find_counter() {
    if (has_counter_ || back_edge_.is_dead) return false;
    has_counter_ = true;
    std::map<const Carried*, const Type*> wraps_at;
    const Carried* leader = nullptr;
    for (Carried& cell : draft_.carried) {
      const Induction found = induction(cell);
      if (!found.step) continue;
      cell.step = found.step;
      wraps_at[&cell] = found.wraps_at;
      if (!leader && contains(loop().condition, cell.head)) leader = &cell;
    }
    if (wraps_at.empty()) return false;
    if (leader && wraps_at[leader] && stops_before_wrapping(*leader, *wraps_at[leader]))
      draft_.counter_type = std::exchange(wraps_at[leader], nullptr);
    if (leader && !leader->step->is(1) && !leader->step->is(-1) && wraps_at.size() > 1) leader = nullptr;
    follow(leader);

    const Term iterations = terms_.multiply(terms_.subtract(draft_.counter, draft_.start), draft_.step);
    for (Carried& cell : draft_.carried) {
      if (!cell.step) continue;
      const Term moved = &cell == leader ? terms_.subtract(draft_.counter, draft_.start)
                                         : terms_.multiply(iterations, cell.step);
      cell.head = cell.head->type->kind == Type::Kind::pointer ? terms_.element(cell.initial, moved)
                                                               : terms_.add(cell.initial, moved);
      if (wraps_at[&cell]) cell.head = terms_.convert(wraps_at[&cell], cell.head);
    }
    return true;
  }

  // The counter runs as the user's does; for a pointer, as its index does. With no leader it runs 0, 1, ...
  void follow(const Carried* leader) {
    draft_.start = terms_.constant(0);
    draft_.step = leader ? leader->step : terms_.constant(1);
    if (!leader) return;
    if (leader->head->type->kind != Type::Kind::pointer) {
      draft_.start = leader->initial;
      if (const std::string& name = AccessPath(leader->cell).variable()->name; name.size() == 1)
        draft_.counter_name = name;
    } else if (leader->initial->op == Op::element) {
      draft_.start = (*leader->initial)[1];
    }
  }

  Term seen_from_outside(Term term) {
    const int level = draft_.depth - 1;
    return terms_.rewrite(term, [&](Term part) -> Term {
      if (part->level <= level) return part;
      if (part == draft_.counter) return loop_term(Op::exit, part->type, {}, level);
      if (part->op == Op::carried) return loop_term(Op::after, part->type, part->operands, level);
      const bool is_opaque =
          part->op == Op::exit || part->op == Op::after || part->op == Op::unknown || part->op == Op::reload;
      return is_opaque ? terms_.unknown(part->type, level, {part}) : nullptr;
    });
  }

  // The guard keeps only how the loop was left, and forgets that it was still running.
  void leave(State& state, bool was_running) {
    std::erase_if(state.cells,
                  [&](const auto& cell) { return AccessPath(cell.first).variable()->level >= draft_.depth; });
    for (auto& [address, cell] : state.cells) cell.value = seen_from_outside(cell.value);
    const auto own = std::ranges::mismatch(state.guard, draft_.context.guard).in1;
    const Term route = seen_from_outside(terms_.all({own, state.guard.end()}));
    state.guard.erase(own, state.guard.end());
    if (was_running || jumps_.size() > first_jump_) state.guard.push_back(route);
  }

  void finish(const State& before) {
    Term leaves = terms_.constant(0);
    for (std::size_t k = first_jump_; k < jumps_.size(); ++k) {
      const Guard& guard = jumps_[k].state.guard;
      leaves =
          terms_.either(leaves, terms_.all({std::ranges::mismatch(guard, body_guard_).in1, guard.end()}));
      if (jumps_[k].kind != Jump::Kind::out_of_loop)
        loop().has_jump_out = true;
      else if (loop().first_break.isInvalid())
        loop().first_break = jumps_[k].where;
    }
    loop().leaves = leaves;
    machine_.loop = id_;
    for (Carried& cell : loop().carried) {
      cell.last = machine_.peek(last_, cell.cell);
      const auto old = before.cells.find(cell.cell);
      const auto started = entry_.state.cells.find(cell.cell);
      cell.is_set_by_start = started != entry_.state.cells.end() &&
                             (old == before.cells.end() || old->second.value != started->second.value);
    }

    machine_.loop = draft_.context.loop;
    for (std::size_t k = first_jump_; k < jumps_.size(); ++k) leave(jumps_[k].state, true);
    leave(exhausted_, false);
    machine_.state = std::move(exhausted_);
    land(machine_, jumps_, first_jump_,
         [](const Jump& jump) { return jump.kind == Jump::Kind::out_of_loop; });
    if (!loop().has_jump_out) machine_.state.guard = draft_.context.guard;
    for (Term cell : changed_cells(machine_.state, before)) {
      loop().written.insert(cell);
      machine_.state.cells[cell].writers |= std::uint64_t{1} << id_ % 64;
    }
  }

  Machine& machine_;
  Summary& summary_;
  Terms& terms_;
  std::vector<Jump>& jumps_;
  const LoopParts& parts_;

  int id_ = 0;
  Loop draft_;
  std::vector<AccessPath> clobbered_;
  bool has_counter_ = false;
  Machine::Checkpoint entry_ = {};
  std::size_t first_jump_ = 0;
  Guard body_guard_;
  State head_, exhausted_, back_edge_, last_;
};

}  // namespace

void land(Machine& machine, std::vector<Jump>& jumps, std::size_t first,
          const std::function<bool(const Jump&)>& lands) {
  // Latest first: then each pair of guards differs in one condition, which the join removes.
  for (std::size_t k = jumps.size(); k-- > first;) {
    if (!lands(jumps[k])) continue;
    machine.state = machine.join(std::move(jumps[k].state), machine.state);
    jumps.erase(jumps.begin() + static_cast<std::ptrdiff_t>(k));
  }
}

void iterate(Machine& machine, Summary& summary, std::vector<Jump>& jumps, const LoopParts& parts) {
  Iteration(machine, summary, jumps, parts).run();
}

}  // namespace quartet::compiler
