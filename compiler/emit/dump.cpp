#include "compiler/emit/dump.h"

#include "clang/Basic/SourceManager.h"
#include "compiler/emit/explain.h"
#include "compiler/source/syntax.h"
#include "compiler/source/writer.h"
#include "compiler/summary/access_path.h"
#include "llvm/Support/raw_ostream.h"

namespace quartet::compiler {
namespace {

using std::string;
using std::to_string;

// Terms share their parts, so one that is written out in full may be exponentially long.
constexpr int kMostParts = 200;

// Writes terms for people. Unlike the Printer it takes any term, and need not give C++.
class Speller {
 public:
  explicit Speller(const Summary* summary) : summary_(summary) {}

  string value(Term term) {
    static const std::map<Op, string> kInfix = {{Op::product, "*"},  {Op::distance, "-"}, {Op::less, "<"},
                                                {Op::at_most, "<="}, {Op::equal, "=="},   {Op::all, "&&"}};
    if (++parts_ > kMostParts) return "...";
    if (term->op == Op::binary || kInfix.contains(term->op)) {
      std::vector<string> sides;
      for (Term side : term->operands) sides.push_back(operand(side));
      return join(sides, " " + (term->op == Op::binary ? term->text : kInfix.at(term->op)) + " ");
    }
    switch (term->op) {
      case Op::constant:
      case Op::sum:
        return sum(term);
      case Op::self:
        return "this";
      case Op::address:
      case Op::member:
      case Op::element:
        return "&" + place(term);
      case Op::size:
        return place((*term)[0]) + ".size()";
      case Op::counter:
        return counter(term->number);
      case Op::exit:
        return call("last", {counter(term->number)});
      case Op::after:
        return call("last", {place((*term)[0])});
      case Op::unknown:
        return "unknown";
      case Op::negate:
      case Op::logical_not:
        return (term->op == Op::negate ? "-" : "!") + operand((*term)[0]);
      case Op::select:
        return operand((*term)[0]) + " ? " + operand((*term)[1]) + " : " + operand((*term)[2]);
      case Op::convert:
      case Op::call: {
        std::vector<string> arguments;
        for (Term argument : term->operands) arguments.push_back(value(argument));
        return call(term->op == Op::call ? term->text : term->type->name, arguments);
      }
      default:
        return term->operands.empty() ? term->text : place((*term)[0]);
    }
  }

  // What lies at an address.
  string place(Term address) {
    if (address->op == Op::address || address->op == Op::self) return name_of(address);
    if (address->op == Op::element) return operand((*address)[0]) + "[" + value((*address)[1]) + "]";
    if (address->op == Op::load && (*address)[0]->field && (*address)[0]->field->is_reference)
      return value(address);
    if (address->op != Op::member) return operand(address) + "[0]";
    const string owner = place((*address)[0]), &name = address->field->name;
    return name.empty() || name[0] == '_' ? owner : owner == "*this" ? name : owner + "." + name;
  }

 private:
  string operand(Term term) {
    const string text = value(term);
    const bool is_compound = term->op == Op::sum || (term->operands.size() > 1 && term->op != Op::call);
    return is_compound ? "(" + text + ")" : text;
  }

  string sum(Term term) {
    string text;
    const auto add = [&](std::int64_t factor, const string& part) {
      const string size = to_string(factor).substr(factor < 0);
      text += factor < 0 ? (text.empty() ? "-" : " - ") : text.empty() ? "" : " + ";
      text += part.empty() ? size : size == "1" ? part : size + " * " + part;
    };
    for (const bool is_positive : {true, false})
      for (std::size_t k = 0; k < term->operands.size(); ++k)
        if ((term->factors[k] > 0) == is_positive) add(term->factors[k], operand((*term)[k]));
    if (term->number != 0 || text.empty()) add(term->number, "");
    return text;
  }

  // A loop that steps a pointer has no counter of the user's.
  string counter(std::int64_t id) const {
    const Loop& loop = summary_->loops[id];
    const auto own = std::ranges::find(loop.carried, loop.counter, &Carried::head);
    return own == loop.carried.end() ? "#" + to_string(id) : name_of(own->cell);
  }

  const Summary* summary_;
  int parts_ = 0;
};

class Dumper {
 public:
  explicit Dumper(const Unit& unit) : tokens_(unit.tokens) {}

  void heading(const char* kind, const Placed& placed, const Summary* summary = nullptr) {
    summary_ = summary;
    line(0, kind + (" at " + place_in_source(placed.directive->location)) + " in " +
                full_name(*placed.function));
  }

  // What is the same in every row is only listed. The rest comes in the order of the program.
  void print(const Summary& summary) const {
    std::vector<string> inputs;
    const auto is_input = [](const Access& access) { return !access.is_write && access.address->level == 0; };
    for (const Access& access : summary.accesses)
      if (is_input(access)) add_once(inputs, place(access.address));
    line(1, "reads " + join(inputs));
    int next = 0;
    for (const Access& access : summary.accesses) {
      while (next <= access.context.loop) print(summary.loops[next++]);
      if (is_input(access)) continue;
      const string stored = access.is_write && access.value ? " = " + value(access.value) : "";
      line(access.context,
           (access.is_write ? "writes " : "reads ") + span(access.address, access.count) + stored);
    }
    while (next < std::ssize(summary.loops)) print(summary.loops[next++]);
    for (const Obstacle& obstacle : summary.obstacles) refusal("obstacle", {obstacle.reason, obstacle.where});
  }

  void print(const LoopModel& model) const {
    if (model.as_written) return refusal("as written", model.as_written);
    const Loop& rows = summary_->loops[model.row_loop];
    line(1, string(model.is_ordered ? "ordered " : "") + (model.is_sparse ? "sparse" : "dense") +
                " rows: " + header(rows));
    if (model.has_opaque_calls) line(1, "makes calls that are not seen into");
    for (const Advancing& each : model.advancing)
      if (!each.is_counter) line(1, "advancing: " + each.variable->name + " by " + value(each.step));
    for (const Private& each : model.privates)
      line(1, "private: " + each.variable->name + (each.is_kept ? ", kept" : ""));
    for (const Reduction& each : model.reductions)
      line(1, "reduction: " + noun(each.combine) + " in " + place(each.address));
    for (const Scatter& each : model.scatters)
      line(1, "scatter: " + noun(each.combine) + " into " + value(each.base));
    if (const std::optional<CsrArrays>& csr = model.csr)
      line(1, "csr: entries " + place(csr->starts) + " to " + place(csr->ends) + ", columns " +
                  value(csr->columns) + labelled(", values ", csr->values));
    if (model.dense_product)
      line(1, "product with a dense block: " + value(model.dense_product->source.base) +
                  labelled(", width ", model.dense_product->width));
    if (!model.product) return refusal("no product", model.no_product);
    const std::optional<GeneralTerm>& general = model.product->general;
    line(1, noun(*model.product) + (general ? "" : ": source " + value(model.product->source)));
    if (general) print(*general);
    for (const Entry& entry : model.product->entries)
      line(2, (entry.picked ? "pick: " + entry.picked->name : "entry: column " + value(entry.column)) +
                  labelled(", value ", entry.value) + labelled(", target ", entry.target) +
                  condition(entry.context));
  }

  void print(const GeneralTerm& general) const {
    for (const auto* bindings : {&general.values, &general.of_row, &general.of_entry, &general.locals})
      for (const Binding& each : *bindings) line(2, value(each.symbol) + " = " + value(each.value));
    for (const Total& total : general.totals)
      line(2, "total " + place(total.address) + ": " + value(total.term));
  }

  void print(const LoopDecision& decision) const {
    const LoopDescription& model = decision.model;
    refusal("not on the device", decision.no_device);
    refusal("not in the format asked for", decision.no_format);
    for (const Unserved& each : {decision.option, decision.clause}) refusal("no " + each.name, each.why);
    if (model.as_written) return refusal("as written", model.as_written);
    line(1, "strategy: " + describe_strategy(decision));
    line(1, "format: " + (decision.format.empty() ? "auto" : decision.format));
    if (decision.forall->unit.options.mpi && !model.no_split) line(1, "split over the ranks");
    refusal("on every rank", model.no_split);
    if (model.may_fuse) line(1, "may fuse");
    if (model.has_lanes) line(1, "vectorised");
    if (model.features) line(1, "feature loops are vectorised");
    static constexpr const char* kUses[] = {"read", "written", "scattered into", "reduced into"};
    static constexpr const char* kRoles[] = {"", ", pattern", ", values", ", selection"};
    for (int id = 0; id < std::ssize(model.arrays); ++id) {
      const Array& array = model.arrays[id];
      line(1, "array " + name_of(array.named_by) + ": " + kUses[static_cast<int>(array.use)] +
                  kRoles[static_cast<int>(array.role)] + (array.is_unaliased ? ", unaliased" : ""));
      if (array.kind == quartet::Access::Kind::strided)
        line(2, "each row has " + span(array.address, array.elements));
      for (const Touch& touch : model.inspector.touches)
        if (touch.array == id)
          line(2, "the inspector finds " + span(touch.address, touch.count) + condition(touch.context));
    }
  }

  void print(const HoldDecision& hold) const {
    line(1, "runs: " + (hold.runs ? value(hold.runs) : "unknown"));
  }

  void print(const Fusion& fusion) const {
    for (const auto& [items, follower] : fusion.postponed)
      line(0, "statement at " + place_in_source(tokens_.location(items.first)) + " waits for " +
                  place_in_source(follower));
    for (const Unfused& each : fusion.unfused) {
      line(0, "statement at " + place_in_source(each.location) + " does not join " +
                  place_in_source(each.previous));
      refusal("not fused", each.why);
    }
  }

  void print(const Regions& regions) const {
    for (const ItemRange loop : regions.loops)
      line(0, "region at " + place_in_source(tokens_.start_of(loop)));
    for (const auto& [fetch, instances] : regions.fetches)
      for (const HostNeeds& needs : instances) {
        line(0, "fetch at " + place_in_source(tokens_.start_of(fetch.items)));
        for (const Extent& extent : needs.read) print("reads ", extent);
        for (const Extent& extent : needs.written) print("writes ", extent);
        for (const Extent& extent : needs.freed) print("frees ", extent);
      }
  }

 private:
  static void line(int depth, const string& text) { llvm::outs().indent(2 * depth) << text << '\n'; }
  void line(const Context& context, const string& text) const {
    line(context.loop == kNoLoop ? 1 : summary_->loops[context.loop].depth + 1, text + condition(context));
  }
  void refusal(const string& label, const Refusal& why) const {
    if (why)
      line(1, label + (why.where.isValid() ? " at " + place_in_source(why.where.getBegin()) : "") + ": " +
                  why.reason);
  }

  string place_in_source(clang::SourceLocation location) const {
    const clang::PresumedLoc where = tokens_.sources().getPresumedLoc(location);
    return string(where.getFilename()) + ":" + to_string(where.getLine());
  }
  string value(Term term) const { return Speller(summary_).value(term); }
  string place(Term address) const { return Speller(summary_).place(address); }
  string labelled(const char* label, Term term) const { return term ? label + value(term) : ""; }
  string span(Term address, Term count) const {
    return count && count->is(1) ? place(address) : place(address) + " onwards" + labelled(", count ", count);
  }
  string header(const Loop& loop) const {
    return value(loop.counter) + " from " + value(loop.start) + " by " + value(loop.step) + " while " +
           value(loop.condition);
  }
  // Without the conditions of the loops around it.
  string condition(const Context& context) const {
    Guard own = context.guard;
    std::erase_if(own, [&](Term each) { return summary_->is_loop_condition(each); });
    return own.empty() ? "" : " if " + value(summary_->terms->all(own));
  }

  void print(const Loop& loop) const {
    line(loop.context,
         "loop " + header(loop) + labelled(" until ", loop.leaves->is(0) ? nullptr : loop.leaves));
    for (const Carried& cell : loop.carried)
      if (cell.head != loop.counter)
        line(loop.depth + 1,
             "carries " + place(cell.cell) + " = " + value(cell.last) + ", from " + value(cell.initial));
  }

  void print(const char* use, const Extent& extent) const {
    const string bytes = extent.is_anywhere() ? "anything"
                         : extent.owner       ? place(extent.owner)
                                              : place(extent.begin) + " to " + place(extent.end);
    line(1, use + bytes + labelled(" if ", extent.condition));
  }

  const Tokens& tokens_;
  const Summary* summary_ = nullptr;  // null for holds and regions, whose terms name no loop
};

}  // namespace

void dump(Stage stage, const Unit& unit, const Foralls& foralls, const Decision& decision) {
  if (stage == Stage::none || stage == Stage::text) return;
  Dumper out(unit);
  for (const auto& [directive, instances] : decision.foralls)
    for (const LoopDecision& each : instances) {
      const Forall& forall = stage == Stage::decision ? *each.forall : foralls.at(&each.forall->placed);
      out.heading("forall", forall.placed, &forall.summary);
      if (stage == Stage::summary) out.print(forall.summary);
      if (stage == Stage::model) out.print(forall.model);
      if (stage == Stage::decision) out.print(each);
    }
  if (stage != Stage::decision) return;
  for (const auto& [directive, instances] : decision.holds)
    for (const HoldDecision& each : instances) {
      out.heading("hold", *each.hold);
      out.print(each);
    }
  out.print(decision.fusion);
  out.print(decision.regions);
}

}  // namespace quartet::compiler
