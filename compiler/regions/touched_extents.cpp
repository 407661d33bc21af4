#include "compiler/regions/touched_extents.h"

#include <algorithm>

#include "compiler/emit/printer.h"
#include "compiler/insertions.h"
#include "compiler/model/foresight.h"
#include "compiler/source/writer.h"
#include "compiler/summary/region.h"

namespace quartet::compiler {
namespace {

struct Extents {
  std::vector<std::string> extents;
  // False if some extent is only one element of an array that is touched further on.
  bool is_complete = true;

  bool is_anywhere() const { return extents.size() == 1 && extents[0] == kAnywhere; }
};

void add(Extents& written, const std::string& extent) {
  if (extent == kAnywhere) written = {{extent}, false};
  if (!written.is_anywhere() && std::ranges::count(written.extents, extent) == 0)
    written.extents.push_back(extent);
}

void add_owned(Extents& written, Terms& terms, Term object) {
  const Type& type = *object->type->element;
  const Printer printer;
  if (type.kind == Type::Kind::vector || type.kind == Type::Kind::array) {
    // The elements may own storage too, as the levels of a multigrid solver do. A matrix with a vector for
    // each row is matched through the outer one.
    const bool is_deep = std::ranges::any_of(
        type.element->owned, [](const Field* field) { return field->type->kind != Type::Kind::array; });
    add(written, is_deep ? kAnywhere : printer.extent(object));
  } else if (type.kind == Type::Kind::pointer) {
    written.is_complete = false;
    add(written, type.element->owned.empty()
                     ? printer.value(terms.make({.op = Op::load, .type = &type, .operands = {object}}))
                     : kAnywhere);
  }
  for (const Field* field : type.owned) {
    if (field->offset != Field::kUnplaced)
      add_owned(written, terms, terms.member(object, field));
    else
      add(written, kAnywhere);
  }
}

// The std::vector that an address is one of the three pointers of.
Term vector_around(Term address) {
  for (; address->op == Op::member; address = (*address)[0])
    if (const Type* type = (*address)[0]->type->element; type && type->kind == Type::Kind::vector)
      return (*address)[0];
  return nullptr;
}

bool is_known_ahead(const Foresight& foresight, Term term, const Guard& assumed) {
  return term->level == 0 && !contains(term, [](Term part) { return part->op == Op::exit; }) &&
         foresight.knows(term, assumed);
}

class ExtentFinder {
 public:
  // `assumed` is taken to hold.
  ExtentFinder(const Summary& summary, Guard assumed)
      : summary_(summary), terms_(*summary.terms), foresight_(summary), assumed_(std::move(assumed)) {}

  void add_write(const Access& write) {
    // As in a vector that is allocated anew only if its size differs.
    if (const Term root = Region(write.address).root; root->op == Op::select) {
      for (Term arm : {(*root)[1], (*root)[2]}) {
        Access side = write;
        side.address = terms_.substitute(write.address, root, arm);
        if (arm->op != Op::constant) add_write(side);
      }
      return;
    }
    const Type* type = write.address->type->element;
    const Term whole = vector_around(write.address);
    const Term object = whole ? whole : write.address;
    const bool is_object = whole || (type && !type->is_scalar() && write.count && write.count->is(1));
    // What was seen of a vector's three pointers leaves its elements alone.
    if (!(is_object && write.is_guess))
      return add_elements({.context = write.context, .address = object, .count = write.count});
    if (is_object && exists(object)) add_owned(written_, terms_, object);
    if (is_object && !exists(object) && (whole || type->kind == Type::Kind::vector || !type->owned.empty()))
      return add(written_, kAnywhere);
    if (!whole && may_be_in_array(write.address)) add_elements(write);
  }

  Extents result() { return std::move(written_); }

 private:
  bool knows(Term term) const { return is_known_ahead(foresight_, term, assumed_); }
  bool exists(Term object) const { return knows(object) && foresight_.is_dereferenceable(object, assumed_); }

  // A variable is no matrix, and nor is a member beside the arrays of one.
  static bool may_be_in_array(Term address) {
    const Region region(address);
    const Type* whole = region.root->type->element;
    if (region.is_indexed || region.root->op == Op::data) return true;
    if (region.variable() && !region.variable()->is_reference) return false;
    return whole && whole->owned.empty() && (whole->is_scalar() || whole->is_plain);
  }

  // Widens [low, high) over the iterations of a loop.
  bool widen(const Loop& loop, Term& low, Term& high) const {
    const Term count = trip_count(loop, terms_);
    for (Term* end : {&low, &high}) {
      if ((*end)->level < loop.depth) continue;
      const std::int64_t factor = Linear(*end).parts[loop.counter];
      if (!count || terms_.add(*end, loop.counter, -factor)->level >= loop.depth) return false;
      const Term last = terms_.add(loop.start, terms_.subtract(count, terms_.constant(1)), loop.step->number);
      const bool grows = (factor > 0) == loop.step->is(1);
      *end = terms_.substitute(*end, loop.counter, grows == (end == &high) ? last : loop.start);
    }
    return true;
  }

  bool add_hull(const Access& write) {
    Term address = write.address;
    const Term count = address->op == Op::member ? terms_.constant(1) : write.count;
    while (address->op == Op::member && address->level > 0) address = (*address)[0];
    const Term base = address->op == Op::element ? (*address)[0] : address;
    if (!count || !knows(base)) return false;
    Term low = terms_.distance(address, base), high = terms_.add(low, count);
    for (int loop = write.context.loop; loop != kNoLoop; loop = summary_.loops[loop].context.loop)
      if (!widen(summary_.loops[loop], low, high)) return false;
    if (!knows(low) || !knows(high)) return false;
    add(written_, call("quartet::Extent", {printer_.pointer(terms_.element(base, low)),
                                           printer_.pointer(terms_.element(base, high))}));
    return true;
  }

  void add_elements(const Access& write) {
    const Term base = array_base(write.address);
    if ((base->op == Op::data || base->op == Op::first) && exists((*base)[0]))
      return add(written_, printer_.extent((*base)[0]));
    if (add_hull(write)) return;
    if (!knows(base) && !(base->op == Op::load && exists((*base)[0]))) return add(written_, kAnywhere);
    written_.is_complete = false;
    add(written_, printer_.pointer(base));
  }

  const Summary& summary_;
  Terms& terms_;
  const Foresight foresight_;
  const Guard assumed_;
  const Printer printer_;
  Extents written_;
};

Extents extents_of(const Summary& summary, const Access& write, const Guard& assumed) {
  ExtentFinder finder(summary, assumed);
  finder.add_write(write);
  return finder.result();
}

// In `for (i = 0; i < n; ++i) v[k][i] = 0`, v[k] may be looked at if the loop has a first iteration.
Extents extents_if_reached(const Summary& summary, const Access& write, bool on_ranks) {
  Terms& terms = *summary.terms;
  const Foresight foresight(summary);
  Guard assumed, tests;
  for (Term condition : write.context.guard) {
    Term test = on_ranks ? nullptr : condition;
    for (const Loop& loop : summary.loops)
      if (loop.condition == condition) test = is_entered(loop, terms);
    if (!test || !is_known_ahead(foresight, test, assumed)) continue;
    assumed.push_back(condition);
    extend(tests, test);
  }
  Extents written = extents_of(summary, write, assumed);
  if (written.is_anywhere()) return written;
  for (std::string& extent : written.extents)
    extent = Printer().value(terms.all(tests)) + " ? " + call("quartet::extent", {extent}) +
             " : quartet::Extent()";
  return written;
}

Extents closest_extents(const Summary& summary, const Access& access, bool on_ranks) {
  const Extents always = extents_of(summary, access, {});
  return always.is_anywhere() ? extents_if_reached(summary, access, on_ranks) : always;
}

}  // namespace

std::vector<std::string> find_touched_extents(const Summary& summary, const Access& access, bool on_ranks) {
  const Extents touched = closest_extents(summary, access, on_ranks);
  return touched.is_complete ? touched.extents : std::vector<std::string>{kAnywhere};
}

}  // namespace quartet::compiler
