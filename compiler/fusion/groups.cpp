#include "compiler/fusion/groups.h"

#include "clang/AST/Decl.h"
#include "clang/AST/Stmt.h"
#include "compiler/fusion/step.h"
#include "compiler/source/syntax.h"

namespace quartet::compiler {
namespace {

using clang::FunctionDecl;
using clang::Stmt;

class Grouper {
 public:
  explicit Grouper(const FusionScope& scope) : scope_(scope) {}

  Fusion run() {
    for (const FunctionDecl* function : unit_.functions)
      if (calls_.runs_forall(*function) && !must_stay_constexpr(*function))
        visit(*function->getBody(), *function);
    // A template's text is shared, so a statement waits only if it does in every instantiation.
    for (const auto& [wait, functions] : waits_)
      if (functions.size() == unit_.count_instances(**functions.begin())) found_.postponed.insert(wait);
    return std::move(found_);
  }

 private:
  void visit(const Stmt& statement, const FunctionDecl& function) {
    if (calls_.forall_at(statement) || !calls_.runs_forall(statement)) return;
    const std::vector<const Stmt*> inner = substatements(statement);
    if (can_take_guards(statement)) search(inner, function);
    for (const Stmt* child : inner) visit(*child, function);
  }

  void search(std::vector<const Stmt*> block, const FunctionDecl& function) {
    const auto runs_forall = [&](const Stmt* statement) { return calls_.runs_forall(*statement); };
    if (std::ranges::count_if(block, runs_forall) < 2) return;
    while (!runs_forall(block.back())) block.pop_back();
    group_.clear();
    previous_ = {};
    for (const Stmt* statement : block) {
      if (group_.empty() && !runs_forall(statement)) continue;
      const WorkingOn here(unit_.tokens.sources(), statement->getBeginLoc());
      Step step = read_step(*statement, function, scope_);
      if (step.forall)
        add_forall(std::move(step), function);
      else if (!group_.empty())
        close_if(obstacle_between(step), step.location);
    }
  }

  void add_forall(Step step, const FunctionDecl& function) {
    if (!group_.empty())
      close_if(!step.is_fixed && step.cannot_follow ? step.cannot_follow : obstacle_between(step));
    if (!group_.empty())
      postpone(group_.back(), step, function);
    else if (previous_.isValid())
      found_.unfused.push_back({step.location, previous_, why_closed_});
    previous_ = step.location;
    const Refusal stays = step.is_fixed ? step.is_fixed : step.cannot_wait;
    group_.push_back(std::move(step));
    close_if(stays, previous_);
  }

  void close_if(const Refusal& why, clang::SourceLocation culprit = {}) {
    if (!why) return;
    why_closed_ = {why.reason, culprit};
    group_.clear();
  }

  Refusal obstacle_between(const Step& step) const {
    if (step.is_fixed) return step.is_fixed;
    for (const Step& member : group_)
      if (Refusal conflict = find_conflict(member, step, unit_.options.strict_aliasing)) return conflict;
    return {};
  }

  void postpone(const Step& waiting, const Step& follower, const FunctionDecl& function) {
    invariant(!scope_.on_device.contains(waiting.forall) && !scope_.on_device.contains(follower.forall),
              "a kernel runs one forall");
    const std::optional<ItemRange> items = unit_.items_of(*waiting.statement);
    if (!items) return;
    waits_[{*items, follower.location}].insert(&function);
    found_.members.insert({waiting.forall->directive, follower.forall->directive});
    llvm::append_range(found_.to_inline, follower.to_inline);
  }

  const FusionScope& scope_;
  const Unit& unit_ = scope_.unit;
  const CallGraph& calls_ = unit_.calls;
  Fusion found_;
  std::map<std::pair<ItemRange, clang::SourceLocation>, std::set<const FunctionDecl*>> waits_;
  std::vector<Step> group_;         // all of which can wait
  clang::SourceLocation previous_;  // of the block's last forall so far
  Refusal why_closed_;
};

}  // namespace

Fusion find_groups(const Unit& unit, const Foralls& foralls, const std::set<const Placed*>& on_device) {
  return Grouper({unit, foralls, on_device}).run();
}

}  // namespace quartet::compiler
