// A plan's key: the scalars and pointers that its inspector depends on, and the shape of the inspector around
// them.
#include <algorithm>
#include <sstream>

#include "compiler/model/footprint.h"
#include "llvm/Support/xxhash.h"

namespace quartet::compiler {
namespace {

class KeyFinder : Analysis {
 public:
  explicit KeyFinder(const Analysis& analysis) : Analysis(analysis) {}

  // The matrix comes first, so that loops which read it alike agree whatever vectors they use.
  void run() {
    for (const InspectedLoop& inspected : model.inspector.loops) {
      const Loop& loop = summary.loops[inspected.loop];
      describe("loop", inspected.context,
               {loop.start, loop.step, terms.all(inspected.condition), inspected.leaves});
    }
    if (model.product)
      for (const Entry& entry : model.product->entries) {
        describe("entry", entry.context, {entry.target, entry.column, entry.value});
        for (const Term value : entry.more_values) describe(value);
      }
    for (const Touch& touch : model.inspector.touches)
      if (model.arrays[touch.array].role != Role::none)
        describe("touch", touch.context, {touch.address, touch.count});
    model.inspector.shape = llvm::xxh3_64bits(shape_.str()) >> 1;

    // The other arrays may move between runs, as long as the inspector's place in each stays.
    for (const Touch& touch : model.inspector.touches) {
      const Array& array = model.arrays[touch.array];
      if (array.role != Role::none) continue;
      const Term base = array_base(touch.address);
      const Term anywhere = terms.symbol("base", base->type);
      describe(
          "", touch.context,
          {array.address ? terms.substitute(touch.address, base, anywhere) : touch.address, touch.count});
    }
    if (const std::optional<Nest>& nest = model.nest; nest && nest->column) {
      const Loop& loop = summary.loops[nest->loop];
      describe("", {nest->loop, nest->guard}, {loop.start, loop.step, loop.condition, nest->column});
      if (nest->value) describe("", {nest->loop, nest->value_guard}, {nest->value});
    }
    model.inspector.has_key =
        std::ranges::all_of(model.inspector.key, [&](Term part) { return is_safe_ahead(part); });
  }

 private:
  void describe(const char* kind, const Context& context, std::initializer_list<Term> parts) {
    shape_ << kind << summary.loops[context.loop].depth;
    for (Term condition : context.guard)
      if (!has(in_row(), condition)) describe(condition);
    for (Term term : parts) {
      shape_ << ';';
      if (term) describe(term);
    }
  }

  void describe(Term term) {
    std::vector<Term>& key = model.inspector.key;
    const bool is_input =
        is_load(term) || term->op == Op::address || term->op == Op::self || term->op == Op::first;
    // Another loop may find the same bytes at the same addresses, and take them for other types.
    if (const Type* type = term->type)
      shape_ << type->name << ':' << (type->element ? type->element->bytes : 0);
    if (term->level == 0 && is_input) {
      add_once(key, term);
      shape_ << '$' << std::ranges::find(key, term) - key.begin();
      return;
    }
    if (const auto [known, is_new] = described_.try_emplace(term, described_.size()); !is_new) {
      shape_ << '#' << known->second;
      return;
    }
    const bool names_loop = term->op == Op::counter || term->op == Op::exit;
    const auto place = std::ranges::find(model.inspector.loops, term->number, &InspectedLoop::loop);
    shape_ << '(' << static_cast<int>(term->op) << ' '
           << (names_loop ? place - model.inspector.loops.begin() : term->number) << term->text;
    if (term->field) shape_ << '@' << term->field->offset;
    for (std::int64_t factor : term->factors) shape_ << '*' << factor;
    for (Term operand : term->operands) describe(operand);
    shape_ << ')';
  }

  std::ostringstream shape_;
  std::map<Term, std::size_t> described_;  // numbered in that order
};

}  // namespace

void find_key(const Analysis& analysis) {
  LoopDescription& model = analysis.model;
  if (model.inspector.has_key) KeyFinder(analysis).run();
  if (!model.inspector.has_key && model.product) {
    model.drop_product("the addresses of its matrix cannot be read before the loop runs");
    model.csr.reset();
  }
}

}  // namespace quartet::compiler
