#include "compiler/summary/machine.h"

#include <algorithm>
#include <span>
#include <utility>

namespace quartet::compiler {
namespace {

// Each step down a tree, as in `p = c ? p->left : p->right`, doubles the objects that a pointer may lead to.
constexpr std::size_t kMostObjectsChosenFrom = 256;

}  // namespace

Term Machine::unknown(const Type* type, std::vector<Term> operands) {
  return terms_.unknown(type, depth(), std::move(operands));
}

std::int64_t Machine::version_of(const State& in, const AccessPath& path) const {
  std::int64_t version = 0;
  for (const Clobber& clobber : in.clobbers)
    if (clobber.path.overlaps(path)) version = std::max(version, clobber.version);
  return version;
}

// A std::vector is run like any other class, but its two pointers get names that generated code can use.
Term Machine::vector_view(Term address) {
  if (address->type->element->kind != Type::Kind::pointer) return nullptr;
  std::int64_t offset = 0;
  for (Term object = address; object->op == Op::member && object->field->offset != Field::kUnplaced;) {
    offset += object->field->offset;
    object = (*object)[0];
    const Type* type = object->type->element;
    if (!type || type->kind != Type::Kind::vector) continue;
    const Term data = terms_.data(object);
    const Term size = terms_.make({.op = Op::size, .type = terms_.integer(), .operands = {object}});
    if (offset == 0) return data;
    return offset == sizeof(void*) ? terms_.element(data, size) : nullptr;
  }
  return nullptr;
}

Term Machine::peek(const State& in, Term address) {
  if (const auto cell = in.cells.find(address); cell != in.cells.end()) return cell->second.value;
  const Type* type = address->type->element;
  const AccessPath path(address);
  if (path.is_local()) {
    // A local vector's elements are local too, wherever they now lie.
    const Term view = vector_view(address);
    return view && view->op == Op::data ? view : unknown(type, {address});
  }
  if (const std::int64_t version = version_of(in, path))
    return terms_.make(
        {.op = Op::reload, .type = type, .operands = {address}, .number = version, .level = depth()});
  if (const Term view = vector_view(address)) return view;
  return terms_.make({.op = Op::load, .type = type, .operands = {address}});
}

std::optional<Term> Machine::split(Term address, const std::function<Term(Term)>& action) {
  const Term root = AccessPath(address).root;
  if (root->op != Op::select) return std::nullopt;
  const auto is_in_variable = [](Term arm) {
    return AccessPath(arm).variable() || AccessPath(arm).root->op == Op::select;
  };
  // An array picked before the loop is one array. Anything else is worth following on each side.
  if (root->level == 0 && !is_in_variable((*root)[1]) && !is_in_variable((*root)[2])) return std::nullopt;
  if (has_lost_track_ || count_routes(root, kMostObjectsChosenFrom) > kMostObjectsChosenFrom) {
    has_lost_track_ = true;
    summary_.obstacles.push_back(
        {Obstacle::Kind::serial, {}, "a pointer may lead to too many objects", false, loop});
    return nullptr;
  }
  const auto side = [&](std::size_t arm) {
    return (*root)[arm]->op == Op::constant ? nullptr
                                            : action(terms_.substitute(address, root, (*root)[arm]));
  };
  return branch((*root)[0], [&] { return side(1); }, [&] { return side(2); });
}

void Machine::record(Access access, const Origin& origin) {
  if (state.is_dead) return;
  access.context = context();
  access.origin = origin;
  const AccessPath path(access.address);
  if (!path.is_local())
    summary_.accesses.push_back(std::move(access));
  else if (access.is_write && (path.is_indexed || !access.value))
    summary_.local_writes.push_back({std::move(access), summary_.accesses.size()});
}

void Machine::use(Use::Kind kind, Term value, Term count) {
  if (!state.is_dead) summary_.uses.push_back({context(), kind, value, count});
}

void Machine::escape_cells(const AccessPath& path) {
  if (!path.variable()) return;
  for (const auto& [address, cell] : state.cells)
    if (AccessPath(address).overlaps(path)) use(Use::Kind::escape, load(address, {}));
}

Term Machine::load(Term address, const Origin& origin) {
  if (const auto result = split(address, [&](Term side) { return load(side, {origin.location}); }))
    return *result ? *result : unknown(address->type->element);
  if (const auto cell = state.cells.find(address); cell != state.cells.end()) {
    for (std::size_t id = 0; cell->second.writers != 0 && id < summary_.loops.size(); ++id)
      if (cell->second.writers >> id % 64 & 1) summary_.loops[id].read_afterwards.insert(address);
  } else if (!is_cell(address)) {
    escape_cells(AccessPath(address));
  }
  const Term value = peek(state, address);
  record({.address = address, .count = terms_.constant(1), .value = value}, origin);
  return value;
}

void Machine::store(Term address, Term value, const Origin& origin) {
  if (split(address, [&](Term side) { return store(side, value, {origin.location}), nullptr; })) return;
  const AccessPath path(address);
  record({.address = address,
          .count = terms_.constant(1),
          .value = value,
          .previous = path.is_local() ? nullptr : peek(state, address),
          .is_write = true},
         origin);
  if (is_cell(address)) {
    state.cells[address] = {value};
    return;
  }
  if (path.is_local()) use(Use::Kind::escape, unknown(value->type, {address, value}));
  clobber(path);
}

void Machine::touch_span(Span how, Term address, Term count, const Origin& origin) {
  if (split(address, [&](Term side) { return touch_span(how, side, count, origin), nullptr; })) return;
  if (how == Span::read) escape_cells(AccessPath(address));
  record({.address = address,
          .count = count,
          .is_write = how != Span::read,
          .is_clearing = how == Span::cleared,
          .is_guess = how == Span::guessed},
         origin);
  use(Use::Kind::escape, unknown(address->type, count ? std::vector{address, count} : std::vector{address}));
  if (how != Span::read) clobber(AccessPath(address));
}

void Machine::clobber(const AccessPath& path) {
  escape_cells(path);
  if (path.variable())
    std::erase_if(state.cells, [&](const auto& cell) { return AccessPath(cell.first).overlaps(path); });
  std::erase_if(state.clobbers, [&](const Clobber& clobber) { return clobber.path == path; });
  state.clobbers.push_back({path, ++versions_});
}

void Machine::forget(const Variable* variable) {
  std::erase_if(state.cells, [&](const auto& cell) { return AccessPath(cell.first).variable() == variable; });
  std::erase_if(state.clobbers, [&](const Clobber& clobber) { return clobber.path.variable() == variable; });
}

void Machine::assume(Term condition) {
  if (condition->is(0) || has(state.guard, terms_.logical_not(condition)))
    state.is_dead = true;
  else
    extend(state.guard, condition);
}

Term Machine::branch(Term condition, const std::function<Term()>& then,
                     const std::function<Term()>& otherwise) {
  const State before = state;
  const auto run = [&](Term assumed, const std::function<Term()>& arm, bool& is_whole) {
    state = before;
    assume(assumed);
    const State start{.is_dead = state.is_dead, .guard = state.guard, .cells = {}, .clobbers = {}};
    const Term result = state.is_dead ? nullptr : arm();
    is_whole = is_whole && state.is_dead == start.is_dead && state.guard == start.guard;
    return state.is_dead ? nullptr : result;
  };
  bool is_whole = true;  // no jump left either arm
  const Term first = run(condition, then, is_whole);
  State after_then = std::move(state);
  const Term second = run(terms_.logical_not(condition), otherwise, is_whole);
  state = join(std::move(after_then), state);
  if (is_whole) state.guard = before.guard;
  if (first && second) return terms_.select(condition, first, second);
  return first ? first : second;
}

std::vector<Clobber> Machine::join_clobbers(const State& a, const State& b) {
  std::vector<Clobber> joined;
  for (const State* side : {&a, &b})
    for (const Clobber& clobber : side->clobbers) {
      if (has(joined, clobber.path, &Clobber::path)) continue;
      const bool agree = version_of(a, clobber.path) == version_of(b, clobber.path);
      joined.push_back({clobber.path, agree ? clobber.version : ++versions_});
    }
  return joined;
}

State Machine::join(State a, const State& b) {
  if (a.is_dead) return b;
  if (b.is_dead) return a;
  const Term in_a = terms_.all({std::ranges::mismatch(a.guard, b.guard).in1, a.guard.end()});
  State joined{.guard = terms_.either(a.guard, b.guard), .cells = {}, .clobbers = join_clobbers(a, b)};
  for (const State* side : {static_cast<const State*>(&a), &b})
    for (const auto& [address, cell] : side->cells) {
      Cell& result = joined.cells[address];
      result.writers |= cell.writers;
      if (result.value) continue;
      const State& other = side == &a ? b : a;
      const AccessPath path(address);
      const bool is_unset = path.is_local() && !other.cells.contains(address) && !version_of(other, path);
      result.value = is_unset ? cell.value : terms_.select(in_a, peek(a, address), peek(b, address));
    }
  return joined;
}

Machine::Checkpoint Machine::checkpoint() const {
  return {state,
          summary_.accesses.size(),
          summary_.local_writes.size(),
          summary_.uses.size(),
          summary_.loops.size(),
          summary_.obstacles.size()};
}

bool Machine::has_only_read_since(const Checkpoint& checkpoint) const {
  const auto is_unchanged = [&](const auto& cell) {
    const auto old = checkpoint.state.cells.find(cell.first);
    if (old == checkpoint.state.cells.end()) return AccessPath(cell.first).variable()->name.empty();
    return old->second.value == cell.second.value;
  };
  return summary_.obstacles.size() == checkpoint.obstacles &&
         summary_.local_writes.size() == checkpoint.local_writes &&
         std::ranges::none_of(std::span(summary_.accesses).subspan(checkpoint.accesses), &Access::is_write) &&
         !has(std::span(summary_.uses).subspan(checkpoint.uses), Use::Kind::abort, &Use::kind) &&
         std::ranges::all_of(state.cells, is_unchanged);
}

void Machine::restore(const Checkpoint& checkpoint) {
  state = checkpoint.state;
  summary_.accesses.resize(checkpoint.accesses);
  summary_.local_writes.resize(checkpoint.local_writes);
  summary_.uses.resize(checkpoint.uses);
  summary_.loops.resize(checkpoint.loops);
  summary_.obstacles.resize(checkpoint.obstacles);
}

}  // namespace quartet::compiler
