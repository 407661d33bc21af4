#include "compiler/fusion/groups.h"

#include <deque>

#include "clang/AST/Decl.h"
#include "clang/AST/Stmt.h"
#include "clang/Basic/SourceManager.h"
#include "compiler/fusion/conflicts.h"
#include "compiler/insertions.h"
#include "compiler/source/syntax.h"

namespace quartet::compiler {
namespace {

using clang::Stmt;

class Grouper {
 public:
  Grouper(const clang::FunctionDecl& function, const CallGraph& calls, Unit& unit, Insertions& insertions,
          std::set<const Directive*>& members)
      : function_(function), calls_(calls), unit_(unit), insertions_(insertions), members_(members) {}

  void visit(const Stmt& statement) {
    if (calls_.forall_at(statement) || !calls_.runs_forall(statement)) return;
    const std::vector<const Stmt*> inner = substatements(statement);
    if (can_take_guards(statement)) search(inner);
    for (const Stmt* child : inner) visit(*child);
  }

 private:
  void search(std::vector<const Stmt*> block) {
    const auto runs_forall = [&](const Stmt* statement) { return calls_.runs_forall(*statement); };
    if (std::ranges::count_if(block, runs_forall) < 2) return;
    while (!runs_forall(block.back())) block.pop_back();
    group_.clear();
    previous_ = {};
    for (const Stmt* statement : block) {
      if (group_.empty() && !runs_forall(statement)) continue;
      Step step = read_step(*statement, function_, calls_, unit_);
      if (step.forall)
        add_forall(std::move(step));
      else if (const std::string why = obstacle_between(step); !why.empty() && !group_.empty())
        close("of line " + line_of(step.location) + ": " + why);
    }
  }

  void add_forall(Step step) {
    if (!group_.empty()) {
      if (const std::string why = obstacle_to_joining(step); !why.empty()) close(why);
    }
    if (!group_.empty())
      postpone(group_.back(), step);
    else if (previous_.isValid())
      unit_.diagnostics.remark(step.location, "not fused with the loop at line " + line_of(previous_) +
                                                  ", because " + why_closed_);
    previous_ = step.location;
    const std::string& stays = step.is_fixed.empty() ? step.cannot_wait : step.is_fixed;
    if (stays.empty())
      group_.push_back(std::move(step));
    else
      close("of that loop: " + stays);
  }

  void close(const std::string& why) {
    why_closed_ = why;
    group_.clear();
  }

  std::string obstacle_between(const Step& step) const {
    if (!step.is_fixed.empty()) return step.is_fixed;
    for (const Step& member : group_)
      if (std::string conflict = find_conflict(member, step, unit_.options.strict_aliasing);
          !conflict.empty())
        return conflict;
    return {};
  }

  std::string obstacle_to_joining(const Step& step) const {
    return step.is_fixed.empty() && !step.cannot_follow.empty() ? step.cannot_follow : obstacle_between(step);
  }

  void postpone(const Step& waiting, const Step& follower) {
    const Placed* own = calls_.forall_at(*waiting.statement);
    const std::optional<ItemRange> items =
        own ? own->items : unit_.tokens.find_statement(full_range(*waiting.statement));
    if (!items) return;
    insertions_.add(function_, {.kind = Insertion::Kind::postponed,
                                .items = *items,
                                .remark = "fused with the loop at line " + line_of(follower.location) +
                                          ", if they have as many rows and pass the overlap test"});
    members_.insert({waiting.forall->directive, follower.forall->directive});
    insertions_.force_inline(follower.to_inline);
  }

  std::string line_of(clang::SourceLocation location) const {
    return std::to_string(unit_.tokens.sources().getPresumedLineNumber(location));
  }

  const clang::FunctionDecl& function_;
  const CallGraph& calls_;
  Unit& unit_;
  Insertions& insertions_;
  std::set<const Directive*>& members_;
  std::deque<Step> group_;          // all of which can wait
  clang::SourceLocation previous_;  // of the block's last forall so far
  std::string why_closed_;
};

}  // namespace

std::set<const Directive*> group_foralls(const std::vector<const clang::FunctionDecl*>& functions,
                                         const CallGraph& calls, Unit& unit) {
  std::set<const Directive*> members;
  Insertions insertions(unit);
  for (const clang::FunctionDecl* function : functions) {
    insertions.search(*function);
    if (calls.runs_forall(*function) && !must_stay_constexpr(*function))
      Grouper(*function, calls, unit, insertions, members).visit(*function->getBody());
  }
  insertions.apply();
  return members;
}

}  // namespace quartet::compiler
