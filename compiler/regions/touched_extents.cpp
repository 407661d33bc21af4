// The memory that an access may touch, as terms that can be evaluated just before its statement.
#include <algorithm>

#include "compiler/regions/host_needs.h"
#include "compiler/summary/access_path.h"

namespace quartet::compiler {
namespace {

class ExtentFinder {
 public:
  explicit ExtentFinder(const Summary& summary)
      : summary_(summary), terms_(*summary.terms), speculation_(summary) {}

  Extent extent_of(const Access& access) const {
    const Term root = AccessPath(access.address).root;
    if (root->op == Op::data && exists((*root)[0])) return {.owner = (*root)[0], .terms = summary_.terms};
    const bool is_span = access.count && !access.count->is(1);
    if (const Term array = array_around(access.address); array && !is_span && exists(array))
      return {.owner = array, .terms = summary_.terms};
    return hull_of(access);
  }

  // In `for (i = 0; i < n; ++i) v[k][i] = 0`, v[k] may be looked at if the loop has a first iteration.
  Extent extent_if_reached(const Access& access, bool on_ranks) {
    Guard tests;
    for (Term condition : access.context.guard) {
      Term test = on_ranks ? nullptr : condition;
      for (const Loop& loop : summary_.loops)
        if (loop.condition == condition) test = is_entered(loop, terms_);
      if (!test || !is_safe(test)) continue;
      assumed_.push_back(condition);
      extend(tests, test);
    }
    Extent extent = extent_of(access);
    if (!extent.is_anywhere()) extent.condition = terms_.all(tests);
    return extent;
  }

 private:
  // The summary follows an index only through writes to it under its own name.
  bool may_be_written_by_alias(Term load) const {
    if (load->op != Op::load || !load->type->is_integer()) return false;
    const Access read{.address = (*load)[0], .value = load};
    return std::ranges::any_of(summary_.accesses, [&](const Access& write) {
      const Type* type = write.address->type->element;
      return write.is_write && type && type->is_integer() &&
             !AccessPath(write.address).overlaps(AccessPath(read.address)) && may_overlap(write, read, false);
    });
  }

  bool is_safe(Term term) const {
    const auto comes_later = [&](Term part) { return part->op == Op::exit || may_be_written_by_alias(part); };
    return term->level == 0 && !contains(term, comes_later) && speculation_.is_safe(term, assumed_);
  }
  bool exists(Term object) const {
    return is_safe(object) && speculation_.is_dereferenceable(object, assumed_);
  }

  // Widens [low, high) over the iterations of a loop.
  bool widen(const Loop& loop, Term& low, Term& high) const {
    const Term count = trip_count(loop, terms_);
    for (Term* end : {&low, &high}) {
      if ((*end)->level < loop.depth) continue;
      const std::optional<std::int64_t> factor = slope(*end, loop, terms_);
      if (!count || !factor) return false;
      const Term last = terms_.add(loop.start, terms_.subtract(count, terms_.constant(1)), loop.step->number);
      const bool grows = (*factor > 0) == loop.step->is(1);
      *end = terms_.substitute(*end, loop.counter, grows == (end == &high) ? last : loop.start);
    }
    return true;
  }

  Extent hull_of(const Access& access) const {
    Term address = access.address;
    while (address->op == Op::member && (address->level > 0 || address->field->offset == Field::kUnplaced))
      address = (*address)[0];
    const Term base = address->op == Op::element ? (*address)[0] : address;
    if (!access.count || !is_safe(base)) return {};
    Term low = terms_.distance(address, base), high = terms_.add(low, access.count);
    for (int loop = access.context.loop; loop != kNoLoop; loop = summary_.loops[loop].context.loop)
      if (!widen(summary_.loops[loop], low, high)) return {};
    if (!is_safe(low) || !is_safe(high)) return {};
    return {.begin = terms_.element(base, low), .end = terms_.element(base, high), .terms = summary_.terms};
  }

  const Summary& summary_;
  Terms& terms_;
  const Speculation speculation_;
  Guard assumed_;
};

}  // namespace

std::vector<Extent> find_touched_extents(const Summary& summary, const Access& access, bool on_ranks) {
  const Term root = AccessPath(access.address).root;
  if (root->op != Op::select) {
    ExtentFinder finder(summary);
    const Extent always = finder.extent_of(access);
    return {always.is_anywhere() ? finder.extent_if_reached(access, on_ranks) : always};
  }
  std::vector<Extent> extents;
  for (Term arm : {(*root)[1], (*root)[2]}) {
    Access side = access;
    side.address = summary.terms->substitute(access.address, root, arm);
    if (arm->op != Op::constant)
      std::ranges::copy(find_touched_extents(summary, side, on_ranks), std::back_inserter(extents));
  }
  return extents;
}

}  // namespace quartet::compiler
