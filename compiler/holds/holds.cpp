#include "compiler/holds/holds.h"

#include "clang/AST/Decl.h"
#include "clang/AST/Stmt.h"
#include "compiler/emit/enumeration.h"
#include "compiler/emit/printer.h"
#include "compiler/holds/written_extents.h"
#include "compiler/model/foresight.h"
#include "compiler/source/syntax.h"
#include "compiler/source/writer.h"
#include "compiler/summary/region.h"

namespace quartet::compiler {
namespace {

using clang::Stmt;

// How often a loop will run its body, if that is settled before it starts.
std::string foreseen_runs(const Summary& summary) {
  const auto loop = std::ranges::find_if(summary.loops, [](const Loop& each) { return !each.is_in_helper; });
  const Term count =
      loop != summary.loops.end() && loop->leaves->is(0) ? trip_count(*loop, *summary.terms) : nullptr;
  return count && count->level == 0 && Foresight(summary).knows(count, {}) ? Printer().value(count) : "0";
}

std::string hold_site(const Unit& unit, clang::SourceLocation where, const std::string& format,
                      const std::string& runs, bool is_automatic, const Mapping& mapping = {},
                      Target target = Target::automatic) {
  std::vector<std::string> fields{unit.names.place(where), format_argument(format), runs,
                                  is_automatic ? "true" : "false"};
  if (mapping.is_given() || target != Target::automatic)
    fields.push_back(mapping.is_given() ? distribution_expression(mapping) : "{}");
  if (target != Target::automatic)
    fields.emplace_back(target == Target::device ? "quartet::Target::device" : "quartet::Target::host");
  return "quartet::HoldSite{" + join(fields) + "}";
}

class HoldProver {
 public:
  HoldProver(const Summary& summary, const CallGraph& calls,
             const std::set<clang::SourceLocation>& matrix_reads, const Options& options)
      : summary_(summary), calls_(calls), foresight_(summary), options_(options) {
    for (const Access& access : summary.accesses)
      if (!access.is_write && access.address->level > 0 && matrix_reads.contains(access.origin.location))
        reads_.push_back(&access);
  }

  // Fills in the arrays to hold, and the extents whose overlap with them only a run can exclude.
  bool prove(Insertion& hold) const {
    const auto is_harmless = [](const Obstacle& obstacle) { return obstacle.touches_only_arguments; };
    if (reads_.empty() || !std::ranges::all_of(summary_.obstacles, is_harmless)) return false;
    std::vector<std::string> names;
    for (const Access* read : reads_) {
      const Term array = outermost_array(read->address);
      if (!array) return false;
      const std::string text = array->op == Op::data ? printer_.extent((*array)[0]) : printer_.pointer(array);
      if (std::ranges::count(hold.arguments, text) > 0) continue;
      hold.arguments.push_back(text);
      names.push_back(quoted(array));
    }
    for (const Access& write : summary_.accesses)
      for (const Access* read : reads_)
        if (write.is_write && Region(write.address).overlaps(Region(read->address))) return false;

    const WrittenExtents written =
        find_written_extents(summary_, [&](const Access& write) { return may_reach_matrix(write); });
    hold.written = written.extents;
    hold.remark = "added a hold on " + join(names) + ": this loop leaves them alone";
    return written.is_complete;
  }

 private:
  // For a row that has its own allocation, the array of row pointers.
  Term outermost_array(Term address) const {
    Term base = array_base(address);
    while (base->level > 0 && is_load(base)) base = array_base((*base)[0]);
    const bool is_array = base->op != Op::address && base->op != Op::self && base->op != Op::member;
    return base->level == 0 && is_array && foresight_.knows(base, {}) ? base : nullptr;
  }

  // A forall tells the runtime of its own writes, so they need not be known ahead.
  bool may_reach_matrix(const Access& write) const {
    const auto may_hit = [&](const Access* read) {
      return may_overlap(write.address, read->address, options_.strict_aliasing);
    };
    const Type* type = write.address->type->element;
    return (!type || !type->is_number() || std::ranges::any_of(reads_, may_hit)) &&
           !calls_.forall_around(summary_, write.context.loop);
  }

  const Summary& summary_;
  const CallGraph& calls_;
  const Foresight foresight_;
  const Options& options_;
  const Printer printer_;
  std::vector<const Access*> reads_;
};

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
  arguments.insert(
      arguments.begin(),
      hold_site(unit, directive.location, directive.format ? directive.format->text : "",
                runs.size() == 1 ? *runs.begin() : "0", false, directive.mapping, directive.target));
  unit.edits.wrap(
      instances[0].items,
      "{ const quartet::Hold " + call(unit.names.at("hold", directive.location), arguments) + "; ", " }");
}

void insert_holds(const clang::FunctionDecl& function, const CallGraph& calls,
                  const std::set<clang::SourceLocation>& matrix_reads, const Unit& unit,
                  Insertions& insertions) {
  calls.descend_to_foralls(function, [&](const Stmt& statement) {
    if (calls.hold_at(statement)) return false;
    const std::optional<ItemRange> items =
        loop_body(statement) ? unit.tokens.find_statement(full_range(statement)) : std::nullopt;
    if (!items) return true;
    const Summary summary = summarize(statement, function);
    Insertion hold{Insertion::Kind::hold,
                   *items,
                   {},
                   {hold_site(unit, statement.getBeginLoc(), "", foreseen_runs(summary), true)}};
    if (!HoldProver(summary, calls, matrix_reads, unit.options).prove(hold)) return true;
    insertions.add(function, hold);
    return false;
  });
}

}  // namespace quartet::compiler
