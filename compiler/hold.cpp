#include "compiler/hold.h"

#include "clang/AST/Decl.h"
#include "clang/AST/Stmt.h"
#include "compiler/emit/enumeration.h"
#include "compiler/emit/printer.h"
#include "compiler/model/foresight.h"
#include "compiler/source/syntax.h"
#include "compiler/source/writer.h"

namespace quartet::compiler {
namespace {

// How often a loop will run its body, if that is settled before it starts.
std::string foreseen_runs(const Summary& summary) {
  const auto loop = std::ranges::find_if(summary.loops, [](const Loop& each) { return !each.is_in_helper; });
  const Term count =
      loop != summary.loops.end() && loop->leaves->is(0) ? trip_count(*loop, *summary.terms) : nullptr;
  return count && count->level == 0 && Foresight(summary).knows(count, {}) ? Printer().value(count) : "0";
}

std::string hold_site(const Directive& hold, const std::string& runs, const Names& names) {
  std::vector<std::string> fields{names.place(hold.location),
                                  format_argument(hold.format ? hold.format->text : ""), runs};
  if (hold.mapping.is_given() || hold.target != Target::automatic)
    fields.push_back(hold.mapping.is_given() ? distribution_expression(hold.mapping) : "{}");
  if (hold.target != Target::automatic)
    fields.emplace_back(hold.target == Target::device ? "quartet::Target::device" : "quartet::Target::host");
  return "quartet::HoldSite{" + join(fields) + "}";
}

}  // namespace

void translate_hold(std::span<const Placed> instances, Unit& unit) {
  const Directive& directive = *instances[0].directive;
  std::set<std::string> runs;
  const SummaryOptions shallow{
      .is_skipped = [](const clang::FunctionDecl& callee) { return callee.getReturnType()->isVoidType(); }};
  for (const Placed& hold : instances)
    runs.insert(loop_body(*hold.statement)
                    ? foreseen_runs(summarize(*hold.statement, *hold.function, shallow))
                    : "0");
  std::vector<std::string> arguments = directive.arrays;
  arguments.insert(arguments.begin(),
                   hold_site(directive, runs.size() == 1 ? *runs.begin() : "0", unit.names));
  unit.edits.wrap(
      instances[0].items,
      "{ const quartet::Hold " + call(unit.names.at("hold", directive.location), arguments) + "; ", " }");
}

}  // namespace quartet::compiler
