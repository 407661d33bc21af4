// Writes the inspector as a lambda.
#include <algorithm>

#include "compiler/emit/loop_writer.h"

namespace quartet::compiler {
namespace {

constexpr std::size_t kMostConjuncts = 12;

class InspectorWriter : LoopWriter {
 public:
  explicit InspectorWriter(const LoopWriter& loop) : LoopWriter(loop) {}

  void run() {
    printer_.name(row_loop().counter, names_("row"));
    out_.open("const auto " + names_("inspect") + " = [&](long " + names_("row") + ", auto& " + visitor_ +
              ") {");
    name_counters();
    write_scope(model_.row_loop, body_guard(row_loop()));
    out_.close("};");
  }

 private:
  void name_counters() {
    std::multiset<std::string> used;
    for (const InspectedLoop& inspected : model_.inspector.loops) {
      const Loop& loop = summary_.loops[inspected.loop];
      const std::size_t earlier = used.count(loop.counter_name);
      used.insert(loop.counter_name);
      // A longer name may be one of ours.
      const std::string name = names_(loop.counter_name + (loop.counter_name.size() > 2 ? "_counter" : "") +
                                      (earlier > 0 ? std::to_string(earlier + 1) : ""));
      printer_.name(loop.counter, name);
      if (!inspected.is_read_afterwards) continue;
      printer_.name(
          terms_.make(
              {.op = Op::exit, .type = terms_.integer(), .number = inspected.loop, .level = loop.depth - 1}),
          name);
      out_.line("long " + name + " = 0;");
    }
  }

  // What the guard adds to what is known to hold. A long one is grouped from its start, so that guards which
  // begin alike, as after many a `continue`, have parts to share.
  Term test_for(const Guard& guard, const Guard& known) const {
    Guard extra;
    for (Term condition : guard) {
      if (std::ranges::count(known, condition) > 0) continue;
      if (extra.size() == kMostConjuncts) extra = {conjunction(extra)};
      extra.push_back(condition);
    }
    return extra.size() > 1 ? conjunction(extra) : terms_.all(extra);
  }

  Term conjunction(const Guard& conditions) const {
    return terms_.make({.op = Op::all, .type = terms_.boolean(), .operands = conditions});
  }

  std::string unless_known(const Guard& guard, const Guard& known) const {
    const Term test = test_for(guard, known);
    return test->is(1) ? "" : "if (" + printer_.value(test) + ") ";
  }

  void tell(const char* what, const Context& context, const Guard& known,
            const std::vector<std::string>& arguments) {
    out_.line(unless_known(context.guard, known) + call(visitor_ + "." + what, arguments) + ";");
  }

  // Touches that need to know where an inner loop stopped come after the loops; the rest read better before.
  void write_touches(int loop, const Guard& known, bool after_loops) {
    for (const Touch& touch : model_.inspector.touches) {
      const auto is_late = [](Term term) {
        return contains(term, [](Term part) { return part->op == Op::exit; });
      };
      if (touch.context.loop != loop || (is_late(touch.address) || is_late(touch.count) ||
                                         std::ranges::any_of(touch.context.guard, is_late)) != after_loops)
        continue;
      std::vector<std::string> arguments{accesses_[touch.array], printer_.pointer(touch.address)};
      if (!touch.count->is(1)) arguments.push_back(printer_.value(touch.count));
      tell("touch", touch.context, known, arguments);
    }
  }

  // Told where the numbers lie, the runtime may not have to copy them.
  std::string place_of(Term number) const {
    const bool is_element = number->op == Op::load && (*number)[0]->op == Op::element;
    return is_element ? printer_.pointer((*number)[0]) : printer_.value(number);
  }

  void write_entries(int loop, const Guard& known) {
    if (!model_.product) return;
    for (const Entry& entry : model_.product->entries) {
      if (entry.context.loop != loop) continue;
      std::vector<std::string> arguments;
      for (Term term : {entry.target, entry.column, entry.value})
        if (term) arguments.push_back(entry.column && !entry.target ? place_of(term) : printer_.value(term));
      for (Term term : entry.more_values) arguments.push_back(place_of(term));
      tell(entry.target ? "scatter" : entry.column ? "entry" : "pick", entry.context, known, arguments);
    }
  }

  void write_loop(const InspectedLoop& inspected, const Guard& known) {
    const Loop& loop = summary_.loops[inspected.loop];
    const std::string counter = printer_.value(loop.counter);
    const std::string advance =
        loop.step->is(1) ? "++" + counter : counter + " += " + printer_.value(loop.step);
    out_.open(unless_known(inspected.context.guard, known) + "for (" +
              (inspected.is_read_afterwards ? "" : "long ") + counter + " = " + printer_.value(loop.start) +
              "; " + printer_.value(terms_.all(inspected.condition)) + "; " + advance + ") {");
    Guard inside = inspected.context.guard;
    inside.insert(inside.end(), inspected.condition.begin(), inspected.condition.end());
    write_scope(inspected.loop, inside);
    if (!inspected.leaves->is(0)) out_.line("if (" + printer_.value(inspected.leaves) + ") break;");
    out_.close();
  }

  // All that is evaluated at most once in an iteration of this loop.
  std::vector<Term> terms_in(int loop, const Guard& known) const {
    std::vector<Term> found;
    const auto add = [&](const Context& context, std::initializer_list<Term> others) {
      if (context.loop != loop) return;
      found.push_back(test_for(context.guard, known));
      std::ranges::copy_if(others, std::back_inserter(found), [](Term term) { return term != nullptr; });
    };
    for (const Touch& touch : model_.inspector.touches) add(touch.context, {touch.address, touch.count});
    for (const InspectedLoop& inner : model_.inspector.loops)
      add(inner.context, {summary_.loops[inner.loop].start});
    if (model_.product)
      for (const Entry& entry : model_.product->entries)
        add(entry.context, {entry.target, entry.column, entry.value});
    return found;
  }

  void write_scope(int loop, const Guard& known) {
    const Printer outside = printer_;
    for (const std::string& declaration : printer_.share(terms_in(loop, known))) out_.line(declaration);
    write_touches(loop, known, false);
    for (const InspectedLoop& inner : model_.inspector.loops)
      if (inner.context.loop == loop) write_loop(inner, known);
    write_touches(loop, known, true);
    write_entries(loop, known);
    printer_ = outside;
  }

  const std::string visitor_ = names_("visitor");
  const std::vector<std::string> accesses_ = access_names(model_, names_);
};

}  // namespace

std::vector<std::string> access_names(const LoopDescription& model, const Names& names) {
  std::vector<std::string> all;
  std::map<std::string, int> uses;
  for (const Array& array : model.arrays) {
    const std::string word =
        word_for(array.named_by) + (array.use == quartet::Use::read ? "_read" : "_write");
    const int earlier = uses[word]++;
    all.push_back(names(word + (earlier > 0 ? std::to_string(earlier + 1) : "")));
  }
  return all;
}

void write_inspector(const LoopWriter& loop) { InspectorWriter(loop).run(); }

}  // namespace quartet::compiler
