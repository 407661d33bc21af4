#include "compiler/annotate/shape.h"

#include "compiler/model/speculation.h"
#include "compiler/summary/access_path.h"

namespace quartet::annotate {
namespace {

using namespace compiler;

// Whether the term loads an element of an array, at an index that is `wanted`.
bool loads_element(Term term, const std::function<bool(Term)>& wanted) {
  const auto is_element = [&](Term part) { return part->op == Op::element && wanted((*part)[1]); };
  return term &&
         contains(term, [&](Term part) { return reads_memory(part) && contains((*part)[0], is_element); });
}

// A loop over a vector that is known to be shorter would never be worth a team.
constexpr std::int64_t kFewestRows = 1000;

bool varies(Term term) { return term->level > 0; }

bool is_indirect(const Access& access) { return !access.is_guess && loads_element(access.address, varies); }

bool is_floating(const Type* type) {
  if (!type || type->is_scalar()) return type && type->is_floating();
  return type->is_all_numbers;
}

bool holds_floating(const Access& access) {
  return !access.is_guess && is_floating(access.address->type->element);
}

class Shaper {
 public:
  explicit Shaper(const Summary& summary) : summary_(summary), rows_(*summary.own_loop()) {}

  Shape run() const {
    Shape shape;
    bool has_other_rows = false;
    for (const Loop& loop : summary_.loops) {
      if (!is_entry_loop(loop)) continue;
      (has_bounds(loop, std::bind_front(&Shaper::follows_row, this)) ? shape.has_entry_loop
                                                                     : has_other_rows) = true;
      for (const Loop& inner : summary_.loops)
        if (summary_.is_inside(id(inner), id(loop))) shape.entry_loops.push_back(&inner);
    }
    shape.is_entry_loop = loads_element(rows_.start, [](Term index) { return index->op != Op::constant; });
    const bool repeats = !shape.has_entry_loop && (has_other_rows || any_access(&Shaper::is_repeated_store));
    shape.computes = any_access(&Shaper::is_vector_element) && any_access(&Shaper::is_result);
    const bool walks_graph =
        shape.has_entry_loop && std::ranges::any_of(summary_.accesses, is_indirect) &&
        std::ranges::any_of(summary_.accesses, [&](const Access& access) { return is_written(access); });
    shape.has_work = !repeats && (shape.computes || walks_graph) && (shape.has_entry_loop || !is_short());
    return shape;
  }

 private:
  int id(const Loop& loop) const { return static_cast<int>(&loop - summary_.loops.data()); }

  static bool has_bounds(const Loop& loop, const std::function<bool(Term)>& index) {
    return loads_element(loop.start, index) || loads_element(loop.condition, index);
  }

  // An index is not negative, so a constant at the upper end also shows it, as in a small triangle.
  bool is_short() const {
    const auto is_small = [](Term term) {
      return term && term->op == Op::constant && term->number < kFewestRows;
    };
    const std::optional<Bound> bound = solve(rows_, rows_.condition, *summary_.terms);
    const Term count = trip_count(rows_, *summary_.terms);
    if (count && count->op == Op::constant) return is_small(count);
    if (!bound || rows_.step->op != Op::constant) return false;
    const Term upper = rows_.step->number > 0 ? bound->limit : rows_.start;
    return is_small(upper) && upper->number > 0;
  }

  bool any_access(bool (Shaper::*wanted)(const Access&) const) const {
    return std::ranges::any_of(summary_.accesses, std::bind_front(wanted, this));
  }

  // A dense kernel that is called for each level of a multigrid has such bounds too, but no columns.
  bool is_entry_loop(const Loop& loop) const {
    const auto is_outer = [&](Term index) { return index->level > 0 && index->level < loop.depth; };
    const auto picks_by_column = [&](const Access& access) {
      const auto is_entry = [&](Term index) { return index->level >= loop.depth; };
      return summary_.is_inside(access.context.loop, id(loop)) && loads_element(access.address, is_entry);
    };
    return has_bounds(loop, is_outer) &&
           (!loop.is_in_helper || std::ranges::any_of(summary_.accesses, picks_by_column));
  }

  bool follows_row(Term term) const {
    return term && contains(term, [&](Term part) {
             if (part->op == Op::counter)
               return part == rows_.counter || follows_row(summary_.loops[part->number].start);
             return (part->op == Op::carried || part->op == Op::unknown) && part->level == rows_.depth;
           });
  }

  // The same array is swept in every iteration, as by a time step.
  bool is_repeated_store(const Access& access) const {
    return is_store(access) && !access.is_guess && access.address->level > rows_.depth &&
           !follows_row(access.address);
  }

  bool is_vector_element(const Access& access) const {
    return holds_floating(access) && AccessPath(access.address).has_variable_index &&
           follows_row(access.address);
  }

  // A counter that is declared before its loop is no result, and a loop that only prints has none.
  bool is_written(const Access& access) const {
    const auto is_counter = [&](const Loop& loop) {
      const Carried* cell = loop.find(access.address);
      return cell && cell->is_set_by_advance;
    };
    return access.is_write && !access.is_guess && std::ranges::none_of(summary_.loops, is_counter);
  }

  bool is_result(const Access& access) const { return is_written(access) && holds_floating(access); }

  const Summary& summary_;
  const Loop& rows_;
};

}  // namespace

Shape shape_of(const Summary& summary) { return summary.own_loop() ? Shaper(summary).run() : Shape(); }

}  // namespace quartet::annotate
