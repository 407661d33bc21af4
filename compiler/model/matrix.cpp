#include "compiler/model/matrix.h"

#include <algorithm>

#include "compiler/model/speculation.h"
#include "compiler/summary/access_path.h"

namespace quartet::compiler {
namespace {

// The part of an address's index that says which entry it is.
Term position(Term address, const Loop& loop, Terms& terms) {
  while (address->op == Op::member || address->op == Op::first ||
         (address->op == Op::element && (*address)[1]->level < loop.depth))
    address = (*address)[0];
  if (address->op != Op::element || (*address)[0]->level == loop.depth) return nullptr;
  const Term index = (*address)[1];
  if (contains(index, [&](Term part) { return reads_memory(part) && part->level == loop.depth; }))
    return nullptr;
  Term varying = terms.constant(0);
  for (const auto& [part, factor] : Linear(index->op == Op::convert ? (*index)[0] : index).parts)
    if (part->level > 0) varying = terms.add(varying, part, factor);
  return varying;
}

// x[k] for k = 0, 1, ... is a vector, which every row reads from the top.
bool differs_by_row(Term address, const Loop& loop) {
  const auto is_outer = [&](Term part) { return part->level > 0 && part->level < loop.depth; };
  return loop.depth == 1 || loop.start->level > 0 || contains(address, is_outer);
}

}  // namespace

MatrixLoads::MatrixLoads(const Summary& summary, bool writes_by_index) {
  const bool is_flat = std::ranges::none_of(summary.loops, [](const Loop& loop) { return loop.depth > 1; });
  for (const Loop& loop : summary.loops)
    if (loop.depth > 1 || (is_flat && !loop.is_in_helper && writes_by_index)) add_loop(summary, loop);
}

void MatrixLoads::add_loop(const Summary& summary, const Loop& loop) {
  std::multimap<Term, Term, TermOrder> at_position;
  for (const Access& access : summary.accesses)
    if (const Term load = loaded_by(access);
        load && load->op == Op::load && contains(load, loop.counter) && load->level == loop.depth)
      if (const Term where = position(access.address, loop, *summary.terms);
          where && differs_by_row(access.address, loop))
        at_position.emplace(where, load);

  std::set<Term> columns;
  for (const auto& [where, load] : at_position) {
    const auto picks = [&](const Access& access) { return contains(access.address, load); };
    if (load->type->is_integer() && std::ranges::any_of(summary.accesses, picks)) columns.insert(load);
  }
  // A flat loop with one index array is a list of rows, which may change. With two it is a list of entries.
  if (columns.size() < (loop.depth == 1 ? 2U : 1U)) return;

  for (const auto& [where, load] : at_position) {
    const auto [first, last] = at_position.equal_range(where);
    if (std::none_of(first, last, [&](const auto& other) { return columns.contains(other.second); }))
      continue;
    at_entry_.insert(load);
    add_bounds((*load)[0], loop.depth);
  }
  pattern_.insert(columns.begin(), columns.end());
  add_bounds(loop.start, loop.depth);
  add_bounds(loop.condition, loop.depth);
}

// A load that only picks the row, or picks between bounds, is a list or a mask.
void MatrixLoads::add_bounds(Term term, int depth) {
  std::set<Term> seen;
  for (std::vector<Term> pending{term}; !pending.empty();) {
    const Term part = pending.back();
    pending.pop_back();
    if (is_load(part) && part->level > 0 && part->level < depth) pattern_.insert(part);
    if (!reads_memory(part) && seen.insert(part).second)
      pending.insert(pending.end(), part->operands.begin() + (part->op == Op::select), part->operands.end());
  }
}

bool MatrixLoads::is_at_column(Term term) const {
  return reads_memory(term) && contains((*term)[0], [&](Term part) { return is_at_entry(part); });
}

}  // namespace quartet::compiler
