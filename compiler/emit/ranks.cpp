#include "compiler/emit/ranks.h"

#include "compiler/emit/printer.h"
#include "compiler/source/writer.h"

namespace quartet::compiler {

std::string rank_flags(const Array& array, Term counter, const Names& names) {
  const ArrayOnRanks& facts = array.on_ranks;
  std::string text;
  if (facts.is_unsure)
    text += facts.container ? call(".unsure_outside", {Printer().extent(facts.container)}) : ".unsure()";
  if (facts.is_uncompared) text += ".uncompared()";
  if (facts.is_unsure && facts.condition && !facts.is_uncompared) {
    Printer printer;
    printer.name(counter, names("row"));
    const std::string test =
        "[&]([[maybe_unused]] long " + names("row") + ") { return " + printer.value(facts.condition) + "; }";
    text += call(".skipped_by_last", {call("quartet::last_rows_failing", {names("loop"), test})});
  }
  if (facts.is_exact) text += ".exact()";
  if (facts.is_floating) text += ".floating()";
  if (facts.is_at_column) text += ".source_element()";
  return text;
}

std::string rank_statement(const LoopDescription& model, const std::string& loop) {
  if (model.no_split)
    return call("quartet::repeat_on_ranks", {loop, string_literal(model.no_split.reason)}) + ";";
  std::vector<std::string> arguments{
      loop, model.has_unlisted_reads ? "quartet::Reads::unlisted" : "quartet::Reads::listed"};
  for (Term scalar : model.compared_scalars) arguments.push_back(Printer().value(scalar));
  std::string text = call("quartet::split_over_ranks", arguments) + ";";
  for (Term input : model.other_inputs) {
    const std::string bytes =
        input ? call("quartet::extent", {Printer().pointer(input)}) : "quartet::kAnywhere";
    text += " " + call("quartet::may_read", {loop, bytes}) + ";";
  }
  return text;
}

}  // namespace quartet::compiler
