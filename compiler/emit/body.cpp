#include "compiler/emit/body.h"

#include <algorithm>

#include "compiler/emit/inspector.h"
#include "compiler/emit/printer.h"

namespace quartet::compiler {
namespace {

namespace tok = clang::tok;

// A new variable that hides an outer one. Naming its type keeps the user's statements from becoming
// dependent.
std::string shadow(const std::string& name) {
  return "std::remove_reference_t<decltype(" + name + ")> " + name;
}

// Each kind of variable adds its lines to the places where they belong.
class BodyWriter {
 public:
  BodyWriter(const Summary& summary, const LoopDescription& model, const ForallSyntax& syntax,
             const Tokens& tokens, const Names& names, Edits edits)
      : summary_(summary),
        model_(model),
        syntax_(syntax),
        tokens_(tokens),
        names_(names),
        plain_(edits),
        edits_(std::move(edits)) {}

  void run(Writer& out, const OtherBodyWriter& write_other) {
    add_header();
    for (const Advancing& variable : model_.advancing) add_advancing(variable);
    add_condition();
    for (const Private& variable : model_.privates) add_private(variable);
    for (const std::string& name : syntax_.openmp.private_names) in_strip_.push_back(shadow(name) + ";");
    for (const Reduction& reduction : model_.reductions) add_reduction(reduction);
    for (const Scatter& scatter : model_.scatters) add_scatter(scatter);
    for (const Variable* variable : model_.hot_scalars) add_copy(variable->name);
    if (model_.product && !model_.product->target) add_fold(*model_.product);
    add_function_names();
    write(out, write_other);
  }

 private:
  ItemRange items(clang::SourceRange range) const { return tokens_.find(range).value_or(ItemRange{}); }
  std::string fresh(const std::string& word) {
    return names_(word + (used_[word]++ > 0 ? std::to_string(used_[word]) : ""));
  }
  bool is_range_for() const { return syntax_.range.end > 0; }

  void set_up(const std::string& line) {
    before_.push_back(line);
    set_up_.push_back(line);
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
      if (!variable.variable->is_local && !variable.is_kept) set_up(shadow(variable.variable->name) + ";");
    if (syntax_.start.end > syntax_.start.first + 1) set_up(plain_.copy(syntax_.start));
    if (is_range_for()) set_up("auto&& " + names_("range") + " = " + plain_.copy(syntax_.range) + ";");
  }

  void add_advancing(const Advancing& advancing) {
    const std::string& name = advancing.variable->name;
    const std::string step = printer_.value(advancing.step);
    if (advancing.is_counter) {
      std::string type = plain_counter_type();
      if (type.empty()) {
        type = names_("counter");
        before_.push_back("using " + type + " = std::decay_t<decltype(" + name + ")>;");
      }
      in_row_.push_back(type + " " + name + " = " +
                        call(strip_ + ".template counter<" + type + ">", {index_, step}) + ";");
      if (advancing.is_kept) after_.push_back(name + " = " + call(type, {loop_ + ".end()"}) + ";");
    } else if (is_range_for() && name.starts_with("__begin")) {
      const std::string first = call("quartet::begin_of", {names_("range")}), item = names_("item");
      std::ranges::copy(
          advanced_copy(advancing, first, names_("cursor"), "decltype(" + first + ") " + item, item),
          std::back_inserter(in_row_));
      in_row_.push_back(plain_.copy(syntax_.range_declaration) + " = *" + item + ";");
    } else {
      const std::vector<std::string> lines =
          advanced_copy(advancing, name, names_(name + "_cursor"), shadow(name), name);
      in_row_.insert(in_row_.begin(), lines.begin(), lines.end());
      if (!advancing.is_kept) return;
      const std::string rows = loop_ + ".count()";
      after_.push_back(advancing.member ? advance_member(advancing, name, rows)
                                        : name + " = " + call("quartet::Cursor", {name, step}) +
                                              call(".at", {rows}) + ";");
    }
  }

  // The lines with which a row declares `name`, as far on from `start` as the row is.
  std::vector<std::string> advanced_copy(const Advancing& advancing, const std::string& start,
                                         const std::string& cursor, const std::string& declaration,
                                         const std::string& name) {
    const std::string row = call(strip_ + ".ordinal", {index_});
    if (advancing.member) {
      in_strip_.push_back("auto&& " + cursor + " = " + start + ";");
      return {declaration + " = " + cursor + ";", advance_member(advancing, name, row)};
    }
    in_strip_.push_back("quartet::Cursor " + call(cursor, {start, printer_.value(advancing.step)}) + ";");
    return {declaration + " = " + cursor + call(".at", {row}) + ";"};
  }

  std::string advance_member(const Advancing& advancing, const std::string& object,
                             const std::string& rows) const {
    const Type& member = *advancing.member;
    const bool is_pointer = member.kind == Type::Kind::pointer;
    Terms& terms = *summary_.terms;
    const Term step = terms.multiply(advancing.step, terms.constant(is_pointer ? member.element->bytes : 1));
    return call("quartet::advance_member<" + (is_pointer ? "quartet::Address" : member.name) + ">",
                {object, std::to_string(advancing.member_offset), printer_.value(step), rows}) +
           ";";
  }

  // As in `i-- > 0`.
  void add_condition() {
    if (!summary_.loops[model_.row_loop].condition_has_effects) return;
    const std::string test = call("static_cast<void>", {plain_.copy(syntax_.condition)}) + ";";
    in_row_.push_back(test);
    if (std::ranges::any_of(model_.advancing, &Advancing::is_kept)) last_test_ = test;
  }

  void add_copy(const std::string& name) {
    const std::string outer = names_(name + "_outer");
    set_up("const auto& " + outer + " = " + name + ";");
    in_strip_.push_back(shadow(name) + " = " + outer + ";");
  }

  void add_private(const Private& variable) {
    const std::string& name = variable.variable->name;
    if (variable.needs_copy)
      add_copy(name);
    else
      in_strip_.push_back(shadow(name) + "{};");
    if (!variable.is_kept) return;

    const std::string last = names_(name + "_last"), is_set = names_(name + "_is_set");
    before_.push_back("quartet::Last " + call(last, {loop_, name}) + ";");
    if (!variable.assignments.empty()) in_strip_.push_back("bool " + is_set + " = false;");
    for (const clang::SourceRange& assignment : variable.assignments)
      edits_.wrap(items(assignment), "(" + is_set + " = true, ", ")");
    end_of_strip_.push_back((variable.assignments.empty() ? "" : "if (" + is_set + ") ") +
                            call(last + ".finish", {strip_, name}) + ";");
    partials_.push_back(last);
  }

  void add_reduction(const Reduction& reduction) {
    const Variable* variable = reduction.variable;
    const std::string total = variable ? names_(variable->name + "_total") : fresh("total");
    const std::string partial = variable ? variable->name : total + "_part";
    const std::string target =
        variable ? variable->name : call("quartet::writable", {printer_.pointer(reduction.address)});
    before_.push_back("quartet::Reduction " + call(total, {loop_, tag_of(reduction.combine), target}) + ";");
    if (!variable) before_.push_back("using " + total + "_type = std::decay_t<decltype(" + target + ")>;");
    in_strip_.push_back((variable ? shadow(partial) : total + "_type " + partial) + " = " +
                        call(total + ".start", {strip_}) + ";");
    lanes_.push_back("decltype(" + partial + ")& " + partial);
    totals_.push_back(call("quartet::Into", {tag_of(reduction.combine), partial}));
    for (const clang::SourceRange& assignment : reduction.assignments)
      edits_.wrap(items(assignment), "quartet::noted(" + total + ", " + strip_ + ", ", ")");
    for (const clang::SourceRange& lvalue : reduction.lvalues) edits_.replace(items(lvalue), partial);
    end_of_strip_.push_back(call(total + ".finish", {strip_, partial}) + ";");
    partials_.push_back(total);
  }

  void add_scatter(const Scatter& scatter) {
    const std::string whole = fresh("scatter"), own = whole + "_part";
    before_.push_back(
        "quartet::Scatter " +
        call(whole, {loop_, tag_of(scatter.combine), access_names(model_, names_)[scatter.array],
                     printer_.pointer(scatter.base)}) +
        ";");
    in_strip_.push_back("const auto " + own + " = " + call(whole + ".start", {strip_}) + ";");
    for (const clang::SourceRange& lvalue : scatter.lvalues) edits_.wrap(items(lvalue), own + "(", ")");
  }

  // The entry loop stays, for rows that a kernel has not done or cannot settle.
  void add_fold(const Product& product) {
    if (const Loop& loop = summary_.loops[product.loop]; loop.is_in_helper)
      return edits_.wrap(items(loop.returned_by),
                         "quartet::folded(" + strip_ + ", " + index_ + ", [&] { return ", "; })");
    const std::string total =
        product.accumulator ? product.accumulator->name : plain_.copy(items(product.accumulator_text));
    std::string tag = tag_of(product.semiring == Semiring::min_plus    ? Combine::min
                             : product.semiring == Semiring::max_times ? Combine::max
                                                                       : Combine::sum);
    if (product.combine == Combine::logical_or) tag = "quartet::Any{}";
    if (product.combine == Combine::sum && product.accumulator) tag = "quartet::LocalSum{}";
    edits_.wrap(tokens_.find_statement(summary_.loops[product.loop].range).value_or(ItemRange{}),
                "{ if (!" + call(strip_ + ".fold", {tag, total, index_}) + ") { ",
                " " + call(strip_ + ".verify", {total, index_}) + "; } }");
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
        before_.push_back("const auto& " + name + " = " + tokens_.spelling(item) + ";");
      edits_.replace({item, item + 1}, name);
    }
  }

  bool has_jump() const {
    for (std::size_t item = syntax_.body.first; item < syntax_.body.end; ++item)
      if (tokens_.kind(item) == tok::kw_continue || tokens_.kind(item) == tok::kw_break) return true;
    return false;
  }

  void write_row(Writer& out) const {
    out.lines(in_row_);
    const bool needs_loop = model_.has_lanes && has_jump();
    if (needs_loop) out.open("do {");
    out.verbatim(edits_.copy_with_lines(syntax_.body));
    if (needs_loop) out.close("} while (false);");
  }

  // With lanes the row is a lambda, which is handed its own part of each reduction.
  void write_strip(Writer& out) const {
    const auto listed_after = [](const std::string& first, const std::vector<std::string>& rest) {
      return rest.empty() ? first : first + ", " + join(rest);
    };
    for (const Term base : model_.conditional_arrays)
      out.line(call("quartet::locate", {printer_.pointer(base)}) + ";");
    out.lines(in_strip_);
    out.open(
        model_.has_lanes
            ? "quartet::for_each_row(" + strip_ + ", [&](" + listed_after("int " + index_, lanes_) + ") {"
            : "for (int " + index_ + " = 0; " + index_ + " < " + strip_ + ".size(); ++" + index_ + ") {");
    write_row(out);
    out.close(model_.has_lanes ? listed_after("}", totals_) + ");" : "}");
    out.lines(end_of_strip_);
  }

  void write(Writer& out, const OtherBodyWriter& write_other) const {
    out.lines(before_);
    write_other({in_strip_, in_row_, end_of_strip_, edits_, set_up_, partials_});
    std::vector<std::string> traits;
    if (model_.has_lanes) traits.emplace_back("quartet::kVectorisable");
    if (model_.is_ordered && model_.walk.has_key) traits.emplace_back("quartet::kOrdered");
    const std::string run = loop_ + ".run" + (traits.empty() ? "" : "<" + join(traits, " | ") + ">") + "(" +
                            (model_.product && !model_.product->target ? names_("product") + ", " : "");
    const bool has_only_rows = model_.has_lanes && in_strip_.empty() && model_.conditional_arrays.empty();
    out.open(run + (has_only_rows ? "quartet::each_row([&](auto& " + strip_ + ", int " + index_ + ") {"
                                  : "[&](auto& " + strip_ + ") {"));
    has_only_rows ? write_row(out) : write_strip(out);
    out.close(has_only_rows ? "}));" : "});");
    if (after_.empty()) return;
    out.open("if (!" + loop_ + ".runs_as_written()) {");
    out.lines(after_);
    if (!last_test_.empty()) out.line(last_test_);
    out.close();
  }

  const Summary& summary_;
  const LoopDescription& model_;
  const ForallSyntax& syntax_;
  const Tokens& tokens_;
  const Names& names_;
  const Edits plain_;
  Edits edits_;
  const Printer printer_;
  const std::string loop_ = names_("loop"), strip_ = names_("strip"), index_ = names_("index");
  std::map<std::string, int> used_;
  std::vector<std::string> before_, in_strip_, in_row_, end_of_strip_, after_, set_up_, partials_;
  std::vector<std::string> lanes_, totals_;  // of each reduction: a row's parameter, and its argument
  std::string last_test_;
};

}  // namespace

void keep_declared_types(Writer& out, const Summary& summary, const ForallSyntax& syntax,
                         const Tokens& tokens, const Names& names, Edits& edits) {
  std::set<std::string> outer, declared;
  for (const Variable& variable : summary.terms->variables())
    if (!variable.is_local && variable.is_shadowable) outer.insert(variable.name);
  for (const Variable& variable : summary.terms->variables())
    if (variable.is_local) outer.erase(variable.name);

  for (std::size_t item = syntax.body.first; item + 3 < syntax.body.end; ++item) {
    if (tokens.kind(item) != tok::kw_decltype || tokens.kind(item + 3) != tok::r_paren) continue;
    const std::string name = tokens.spelling(item + 2), alias = names(name + "_declared");
    if (!outer.contains(name)) continue;
    if (declared.insert(name).second) out.line("using " + alias + " = decltype(" + name + ");");
    edits.replace({item, item + 4}, alias);
  }
}

void write_body(Writer& out, const Summary& summary, const LoopDescription& model, const ForallSyntax& syntax,
                const Tokens& tokens, const Names& names, Edits edits, const OtherBodyWriter& write_other) {
  BodyWriter(summary, model, syntax, tokens, names, std::move(edits)).run(out, write_other);
}

}  // namespace quartet::compiler
