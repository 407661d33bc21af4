// The user's statements, run on one strip of rows at a time.
#include <algorithm>

#include "compiler/emit/loop_writer.h"
#include "compiler/summary/access_path.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace quartet::compiler {
namespace {

namespace tok = clang::tok;

// A new variable that hides an outer one. Naming its type keeps the user's statements from becoming
// dependent.
std::string shadow(const std::string& name) {
  return "std::remove_reference_t<decltype(" + name + ")> " + name;
}

std::string fold_type(Semiring semiring, bool is_variable) {
  return semiring == Semiring::plus_times && is_variable ? "quartet::LocalSum" : way_of(semiring);
}

std::string fold_type(const Product& product) {
  if (product.combine == Combine::logical_or) return "quartet::Any";
  return fold_type(product.semiring, product.accumulator != nullptr);
}

// Each kind of variable adds its lines to the places where they belong.
class BodyMaker : LoopWriter, BodyParts {
 public:
  BodyMaker(const LoopWriter& loop, const Edits& edits) : LoopWriter(loop), BodyParts{edits}, plain_(edits) {}

  BodyParts run() {
    add_header();
    for (const Advancing& variable : model_.advancing) add_advancing(variable);
    add_condition();
    for (const Private& variable : model_.privates) add_private(variable);
    for (const std::string& name : syntax_.openmp.private_names) in_strip.push_back(shadow(name) + ";");
    for (const Reduction& reduction : model_.reductions) add_reduction(reduction);
    for (const Scatter& scatter : model_.scatters) add_scatter(scatter);
    for (const Variable* variable : model_.hot_scalars) add_copy(variable->name);
    if (model_.has_gather()) add_fold(*model_.product);
    if (model_.features) add_features(*model_.features);
    add_function_names();
    after.insert(after.end(), last_test_.begin(), last_test_.end());
    return *this;
  }

 private:
  ItemRange items(clang::SourceRange range) const { return tokens_.find(range).value_or(ItemRange{}); }
  std::string fresh(const std::string& word) {
    return names_(word + (used_[word]++ > 0 ? std::to_string(used_[word]) : ""));
  }
  bool is_range_for() const { return syntax_.range.end > 0; }

  void declare(const std::string& line) {
    before.push_back(line);
    set_up.push_back(line);
  }

  // The type in a header that begins like `int i = first;`, and so does nothing that a row needs. Or empty.
  std::string plain_counter_type() const {
    if (model_.advancing.size() != 1 || !model_.advancing[0].is_counter) return "";
    const auto skip = [&](std::size_t item, std::initializer_list<tok::TokenKind> kinds) {
      while (item < syntax_.start.end && llvm::is_contained(kinds, tokens_.kind(item)) &&
             tokens_.spelling(item) != model_.advancing[0].variable->name)
        ++item;
      return item;
    };
    const std::size_t name = skip(
        syntax_.start.first, {tok::kw_int, tok::kw_long, tok::kw_unsigned, tok::identifier, tok::coloncolon});
    const bool is_plain =
        name > syntax_.start.first && name + 2 < syntax_.start.end && tokens_.kind(name) == tok::identifier &&
        tokens_.kind(name + 1) == tok::equal &&
        skip(name + 2, {tok::numeric_constant, tok::identifier, tok::period, tok::minus, tok::plus}) + 1 ==
            syntax_.start.end;
    return is_plain ? plain_.copy({syntax_.start.first, name}) : "";
  }

  void add_header() {
    if (!plain_counter_type().empty()) return;
    for (const Advancing& variable : model_.advancing)
      if (!variable.variable->is_local && !variable.is_kept) declare(shadow(variable.variable->name) + ";");
    if (syntax_.start.end > syntax_.start.first + 1) declare(plain_.copy(syntax_.start));
    if (is_range_for()) declare("auto&& " + names_("range") + " = " + plain_.copy(syntax_.range) + ";");
  }

  void add_advancing(const Advancing& advancing) {
    const std::string& name = advancing.variable->name;
    const std::string step = printer_.value(advancing.step);
    if (advancing.is_counter) {
      std::string type = plain_counter_type();
      if (type.empty()) {
        type = names_("counter");
        before.push_back("using " + type + " = std::decay_t<decltype(" + name + ")>;");
      }
      in_row.push_back(type + " " + name + " = " +
                       call(strip_ + ".template counter<" + type + ">", {index_, step}) + ";");
      if (advancing.is_kept) after.push_back(name + " = " + call(type, {loop_ + ".end()"}) + ";");
    } else if (is_range_for() && name.starts_with("__begin")) {
      const std::string first = call("quartet::begin_of", {names_("range")}), item = names_("item");
      std::ranges::copy(
          advanced_copy(advancing, first, names_("cursor"), "decltype(" + first + ") " + item, item),
          std::back_inserter(in_row));
      in_row.push_back(plain_.copy(syntax_.range_declaration) + " = *" + item + ";");
    } else {
      const std::vector<std::string> lines =
          advanced_copy(advancing, name, names_(name + "_cursor"), shadow(name), name);
      in_row.insert(in_row.begin(), lines.begin(), lines.end());
      if (!advancing.is_kept) return;
      const std::string rows = loop_ + ".count()";
      after.push_back(advancing.member
                          ? advance_member(advancing, name, rows)
                          : name + " = " + call("quartet::Cursor", {name, step}) + call(".at", {rows}) + ";");
    }
  }

  // The lines with which a row declares `name`, as far on from `start` as the row is.
  std::vector<std::string> advanced_copy(const Advancing& advancing, const std::string& start,
                                         const std::string& cursor, const std::string& declaration,
                                         const std::string& name) {
    const std::string row = call(strip_ + ".ordinal", {index_});
    if (advancing.member) {
      in_strip.push_back("auto&& " + cursor + " = " + start + ";");
      return {declaration + " = " + cursor + ";", advance_member(advancing, name, row)};
    }
    in_strip.push_back("quartet::Cursor " + call(cursor, {start, printer_.value(advancing.step)}) + ";");
    return {declaration + " = " + cursor + call(".at", {row}) + ";"};
  }

  std::string advance_member(const Advancing& advancing, const std::string& object,
                             const std::string& rows) const {
    const Type& member = *advancing.member;
    const bool is_pointer = member.kind == Type::Kind::pointer;
    const Term step =
        terms_.multiply(advancing.step, terms_.constant(is_pointer ? member.element->bytes : 1));
    return call("quartet::advance_member<" + (is_pointer ? "quartet::Address" : member.name) + ">",
                {object, std::to_string(advancing.member_offset), printer_.value(step), rows}) +
           ";";
  }

  // As in `i-- > 0`.
  void add_condition() {
    if (!row_loop().condition_has_effects) return;
    const std::string test = call("static_cast<void>", {plain_.copy(syntax_.condition)}) + ";";
    in_row.push_back(test);
    if (std::ranges::any_of(model_.advancing, &Advancing::is_kept)) last_test_ = {test};
  }

  void add_copy(const std::string& name) {
    const std::string outer = names_(name + "_outer");
    declare("const auto& " + outer + " = " + name + ";");
    in_strip.push_back(shadow(name) + " = " + outer + ";");
  }

  void add_private(const Private& variable) {
    const std::string& name = variable.variable->name;
    if (variable.needs_copy)
      add_copy(name);
    else
      in_strip.push_back(shadow(name) + "{};");
    if (!variable.is_kept) return;

    const std::string last = names_(name + "_last"), is_set = names_(name + "_is_set");
    before.push_back("quartet::Last " + call(last, {loop_, name}) + ";");
    if (!variable.assignments.empty()) in_strip.push_back("bool " + is_set + " = false;");
    for (const clang::SourceRange& assignment : variable.assignments)
      edits.wrap(items(assignment), "(" + is_set + " = true, ", ")");
    end_of_strip.push_back((variable.assignments.empty() ? "" : "if (" + is_set + ") ") +
                           call(last + ".finish", {strip_, name}) + ";");
    totals.push_back(last);
  }

  void add_reduction(const Reduction& reduction) {
    const Variable* variable = reduction.variable;
    const std::string total = variable ? names_(variable->name + "_total") : fresh("total");
    const std::string partial = variable ? variable->name : total + "_part";
    const std::string target =
        variable ? variable->name : call("quartet::writable", {printer_.pointer(reduction.address)});
    const auto& [error, sign, feeds_back] = reduction.compensated;
    const std::string tag = error ? call("quartet::CompensatedSum",
                                         {error->name, std::to_string(sign), feeds_back ? "true" : "false"})
                                  : tag_of(reduction.combine);
    before.push_back("quartet::Reduction " + call(total, {loop_, tag, target}) + ";");
    if (!variable) before.push_back("using " + total + "_type = std::decay_t<decltype(" + target + ")>;");
    in_strip.push_back((variable ? shadow(partial) : total + "_type " + partial) + " = " +
                       call(total + ".start", {strip_}) + ";");
    lane_parameters.push_back("decltype(" + partial + ")& " + partial);
    lane_arguments.push_back(call("quartet::Into", {tag, partial}));
    for (const clang::SourceRange& assignment : reduction.assignments)
      edits.wrap(items(assignment), "quartet::noted(" + total + ", " + strip_ + ", ", ")");
    for (const clang::SourceRange& lvalue : reduction.lvalues) edits.replace(items(lvalue), partial);
    end_of_strip.push_back(call(total + ".finish", {strip_, partial}) + ";");
    totals.push_back(total);
  }

  void add_scatter(const Scatter& scatter) {
    const std::string whole = fresh("scatter"), own = whole + "_part";
    before.push_back("quartet::Scatter " +
                     call(whole, {loop_, tag_of(scatter.combine), access_names(model_, names_)[scatter.array],
                                  printer_.pointer(scatter.base)}) +
                     ";");
    in_strip.push_back("const auto " + own + " = " + call(whole + ".start", {strip_}) + ";");
    for (const clang::SourceRange& lvalue : scatter.lvalues) edits.wrap(items(lvalue), own + "(", ")");
    scatters.push_back(whole);
  }

  // The entry loop stays, for rows that a kernel has not done or cannot settle.
  void add_fold(const Product& product) {
    if (product.general) return add_totals(product);
    const Entry* const pick = product.pick();
    for (const clang::SourceRange& lvalue : pick ? pick->lvalues : std::vector<clang::SourceRange>())
      edits.wrap(items(lvalue), strip_ + ".picked(" + index_ + ", ", ")");
    if (product.is_offered) {
      const OfferedLoop offered = offered_loop(decision_, names_);
      in_row.push_back("const " + offered.type + " " + call(names_("offer"), {strip_, index_}) + ";");
      if (syntax_.body.contains(offered.items.first)) edits.wrap(offered.items, offered.open, offered.close);
      return;
    }
    if (const Loop& loop = summary_.loops[product.loop]; loop.is_in_helper)
      return edits.wrap(items(loop.returned_by),
                        "quartet::folded(" + strip_ + ", " + index_ + ", [&] { return ", "; })");
    const std::string total =
        product.accumulator ? product.accumulator->name : plain_.copy(items(product.accumulator_text));
    std::vector<std::string> arguments{fold_type(product) + "{}", total, index_};
    if (pick && pick->picked) arguments.push_back(pick->picked->name);
    skip_entry_loop(call(strip_ + ".fold", arguments), call(strip_ + ".verify", {total, index_}));
  }

  void skip_entry_loop(const std::string& fold, const std::string& verify) {
    edits.wrap(tokens_.find_statement(summary_.loops[model_.product->loop].range).value_or(ItemRange{}),
               "{ if (!" + fold + ") { ", " " + verify + "; } }");
  }

  // An element is found outside the body, where no variable of the row hides a name.
  std::string element_of_row(Term address) {
    Printer printer;
    printer.name(row_loop().counter, names_("row"));
    const std::string name = fresh("element");
    before.push_back("const auto " + name + " = [&](long " + names_("row") + ") -> auto& { return " +
                     call("quartet::writable", {printer.pointer(address)}) + "; };");
    return call(name, {call(strip_ + ".template counter<long>", {index_, printer_.value(row_loop().step)})});
  }

  void add_totals(const Product& product) {
    std::vector<std::string> folded{strip_, index_}, verified = folded;
    for (const Total& total : product.general->totals) {
      const bool is_variable = is_cell(total.address);
      verified.push_back(is_variable ? printer_.lvalue(total.address).value()
                                     : element_of_row(total.address));
      folded.push_back(
          call("quartet::Into", {fold_type(total.semiring, is_variable) + "{}", verified.back()}));
    }
    skip_entry_loop(call("quartet::fold_all", folded), call("quartet::verify_all", verified));
  }

  void add_features(const Features& features) {
    if (features.gather) add_fetch_ahead(*features.gather);
    for (const auto& [loop, total] : features.sums)
      edits.wrap(loop, "{ " + call("QUARTET_SUM_IN_LANES", {strip_, total->name}) + " ", " }");
  }

  void add_fetch_ahead(const Features::Gather& gather) {
    const auto& [loop, entry_loop, first, count] = gather;
    const Loop& entries = summary_.loops[entry_loop];
    Printer printer;
    printer.name(row_loop().counter, names_("row"));
    printer.name(entries.counter, names_("entry"));
    const std::string starts = names_("first_entry"), gathered = names_("gathered"), width = names_("width");
    before.push_back("const auto " + starts + " = [&](long " + names_("row") + ") { return " +
                     printer.value(entries.start) + "; };");
    before.push_back("const auto " + gathered + " = [&](long " + names_("entry") + ") { return " +
                     printer.pointer(first) + "; };");
    before.push_back("const long " + width + " = " + printer.value(count) + ";");
    in_strip.push_back("quartet::FetchAhead " + call(names_("ahead"), {strip_, starts, gathered, width}) +
                       ";");
    edits.wrap(loop, "{ " + names_("ahead") + ".advance(); ", " }");
  }

  // The body becomes a lambda, which has a name of its own. In a failed assertion's message that does no
  // harm.
  void add_function_names() {
    std::set<std::string> needed;
    for (std::size_t item = syntax_.body.first; item < syntax_.body.end; ++item) {
      if (!tokens_.names_function(item)) continue;
      const std::string name =
          names_(tokens_.kind(item) == tok::kw___PRETTY_FUNCTION__ ? "signature" : "function");
      if (needed.insert(name).second)
        before.push_back("const auto& " + name + " = " + tokens_.spelling(item) + ";");
      edits.replace({item, item + 1}, name);
    }
  }

  const Edits& plain_;
  const std::string loop_ = names_("loop"), strip_ = names_("strip"), index_ = names_("index");
  std::map<std::string, int> used_;
  std::vector<std::string> last_test_;
};

class RunWriter : LoopWriter {
 public:
  RunWriter(const LoopWriter& loop, const BodyParts& body) : LoopWriter(loop), body_(body) {}

  void run() const {
    std::vector<std::string> traits;
    if (model_.has_lanes) traits.emplace_back("quartet::kVectorisable");
    if (model_.features) traits.emplace_back("quartet::kHasFeatures");
    if (model_.features && model_.features->width)
      out_.line(call(names_("loop") + ".features", {printer_.value(model_.features->width)}) + ";");
    if (model_.is_ordered && model_.inspector.has_key) traits.emplace_back("quartet::kOrdered");
    const std::string run = names_("loop") + ".run" +
                            (traits.empty() ? "" : "<" + join(traits, " | ") + ">") + "(" +
                            (model_.has_gather() ? names_("product") + ", " : "");
    const bool has_only_rows =
        model_.has_lanes && body_.in_strip.empty() && model_.conditional_arrays.empty();
    // Once the helper is inlined, an offer need not go through memory.
    const bool offers = model_.product && model_.product->is_offered;
    out_.open(run + (has_only_rows
                         ? "quartet::each_row([&](auto& " + strip_ + ", int " + index_ + ") {"
                         : "[&](auto& " + strip_ + (offers ? ") __attribute__((flatten)) {" : ") {")));
    has_only_rows ? write_row() : write_strip();
    out_.close(has_only_rows ? "}));" : "});");
    if (body_.after.empty()) return;
    out_.open("if (!" + names_("loop") + ".runs_as_written()) {");
    out_.lines(body_.after);
    out_.close();
  }

 private:
  bool has_jump() const {
    for (std::size_t item = syntax_.body.first; item < syntax_.body.end; ++item)
      if (tokens_.kind(item) == tok::kw_continue || tokens_.kind(item) == tok::kw_break) return true;
    return false;
  }

  void write_row() const {
    out_.lines(body_.in_row);
    const bool needs_loop = model_.has_lanes && has_jump();
    if (needs_loop) out_.open("do {");
    out_.verbatim(body_.edits.copy_with_lines(syntax_.body));
    if (needs_loop) out_.close("} while (false);");
  }

  // With lanes the row is a lambda, which is handed its own part of each reduction.
  void write_strip() const {
    const auto listed_after = [](const std::string& first, const std::vector<std::string>& rest) {
      return rest.empty() ? first : first + ", " + join(rest);
    };
    for (const Term base : model_.conditional_arrays)
      out_.line(call("quartet::locate", {printer_.pointer(base)}) + ";");
    out_.lines(body_.in_strip);
    out_.open(model_.has_lanes ? "quartet::for_each_row(" + strip_ + ", [&](" +
                                     listed_after("int " + index_, body_.lane_parameters) + ") {"
                               : "for (int " + index_ + " = 0; " + index_ + " < " + strip_ + ".size(); ++" +
                                     index_ + ") {");
    write_row();
    out_.close(model_.has_lanes ? listed_after("}", body_.lane_arguments) + ");" : "}");
    out_.lines(body_.end_of_strip);
  }

  const BodyParts& body_;
  const std::string strip_ = names_("strip"), index_ = names_("index");
};

}  // namespace

OfferedLoop offered_loop(const LoopDecision& decision, const Names& names) {
  const Product& product = decision.model.product.value();
  const Tokens& tokens = decision.forall->tokens;
  const ItemRange items =
      tokens.find_statement(decision.forall->summary.loops[product.loop].range).value_or(ItemRange{});
  const ItemRange text = tokens.find(product.accumulator_text).value_or(ItemRange{});
  const std::string total = Edits(tokens).copy(text), offer = names("offered");
  // The same in each unit that has the loop, whose copies of the function the linker may mix.
  std::string identity = total;
  for (std::size_t item = items.first; item < items.end; ++item) identity += " " + tokens.spelling(item);
  identity += names.place(tokens.location(items.first)) + std::to_string(names.indentation(items.first));
  const std::string type = "quartet::Offer<" +
                           join({"0x" + llvm::utohexstr(llvm::xxh3_64bits(identity), true),
                                 fold_type(product), product.scalar->name}) +
                           ">";
  return {items, type,
          "{ /* Quartet */ const auto* const " + offer + " = " + type + "::find(); if (!" + offer + " || !" +
              call(offer + "->fold_total", {total}) + ") { ",
          " if (" + offer + ") " + call(offer + "->verify_total", {total}) + "; } }"};
}

BodyParts make_body(const LoopWriter& loop, const Edits& edits) { return BodyMaker(loop, edits).run(); }

void write_run(const LoopWriter& loop, const BodyParts& body) { RunWriter(loop, body).run(); }

}  // namespace quartet::compiler
