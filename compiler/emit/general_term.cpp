// Writes a general product's terms. See quartet/general_product.h.
#include "compiler/emit/loop_writer.h"
#include "compiler/summary/access_path.h"

namespace quartet::compiler {
namespace {

class TermWriter : LoopWriter {
 public:
  explicit TermWriter(const LoopWriter& loop) : LoopWriter(loop) {
    printer_.name(row_loop().counter, names_("row"));
    printer_.name(product_.column_symbol, names_("column"));
    printer_.name(general_.math, names_("math"));
  }

  void run() {
    std::vector<std::string> ways, roots, results;
    for (const Total& total : general_.totals) ways.push_back(way_of(total.semiring));
    for (const Type* root : general_.roots) roots.push_back(root->name);
    const std::string row = "[[maybe_unused]] long " + names_("row");
    write_operands("of_row", row, general_.of_row);
    write_operands("of_entry", row + ", [[maybe_unused]] long " + names_("column"), general_.of_entry);

    std::vector<std::string> parameters{"[[maybe_unused]] auto " + names_("math")};
    for (const Binding& each : general_.values) parameters.push_back(declare(each, "_j"));
    for (const Binding& each : general_.of_row) parameters.push_back(declare(each, "_i"));
    for (const Binding& each : general_.of_entry) parameters.push_back(declare(each, "_c"));
    out_.open("const auto " + names_("arithmetic") + " = [](" + join(parameters) + ") {");
    for (const Binding& each : general_.locals)
      out_.line("const " + declare(each, "") + " = " + printer_.wrapped(each.value) + ";");
    for (const Total& total : general_.totals)
      results.push_back(
          call("static_cast<" + total.address->type->element->name + ">", {printer_.wrapped(total.term)}));
    out_.line("return " + call("quartet::cells", results) + ";");
    out_.close("};");

    const std::string cost = join({std::to_string(general_.loads), std::to_string(general_.operations),
                                   std::to_string(general_.branches)});
    const std::string types =
        join({product_.scalar->name, std::to_string(general_.values.size()),
              "quartet::Cells<" + join(ways) + ">", "quartet::Cells<" + join(roots) + ">"});
    out_.line("const auto " + names_("term") + " = " +
              call("quartet::general_term<" + types + ">",
                   {"{" + cost + "}", names_("of_row"), names_("of_entry"), names_("arithmetic")}) +
              ";");
    out_.line("const auto " + names_("product") + " = " +
              call(names_("loop") + ".general", {names_("term")}) + ";");
  }

 private:
  void write_operands(const char* name, const std::string& parameters, const std::vector<Binding>& bindings) {
    std::vector<std::string> values;
    for (const Binding& each : bindings) {
      const std::string text = printer_.wrapped(each.value);
      values.push_back(each.value->type->is_integer() ? call("static_cast<long>", {text}) : text);
    }
    out_.line("const auto " + names_(name) + " = [&](" + parameters + ") { return " +
              call("quartet::cells", values) + "; };");
  }

  // After the array that it is loaded from, if it is.
  std::string declare(const Binding& binding, const char* suffix) {
    const std::string word = is_load(binding.value) ? word_for((*binding.value)[0]) + suffix : "part";
    const int earlier = used_[word]++;
    const std::string name =
        names_(word + (earlier > 0 || word == "part" ? std::to_string(earlier + 1) : ""));
    printer_.name(binding.symbol, name);
    return binding.symbol->type->name + " " + name;
  }

  const Product& product_ = *model_.product;
  const GeneralTerm& general_ = *product_.general;
  std::map<std::string, int> used_;
};

}  // namespace

void write_general_term(const LoopWriter& loop) { TermWriter(loop).run(); }

}  // namespace quartet::compiler
