#include "compiler/regions/regions.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/StmtOpenMP.h"
#include "compiler/source/clang_18.h"
#include "compiler/source/syntax.h"
#include "compiler/summary/declarations.h"

namespace quartet::compiler {
namespace {

using clang::dyn_cast;
using clang::isa;
using clang::Stmt;
using Kind = Fetch::Kind;

template <class... Kinds>
bool has_condition_variable(const Stmt& statement) {
  return ((isa<Kinds>(statement) && clang::cast<Kinds>(statement).getConditionVariable()) || ...);
}

bool extends_temporary(const clang::VarDecl& reference) {
  return reference.hasInit() && any_node(*reference.getInit(), [&](const Stmt& node) {
           const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(&node);
           return temporary && temporary->getExtendingDecl() == &reference;
         });
}

bool may_continue(const Stmt* statement) {
  return isa<clang::ContinueStmt>(statement) ||
         (!loop_body(*statement) && std::ranges::any_of(substatements(*statement), may_continue));
}

// Finds the fetches of one region.
class RegionBuilder {
 public:
  RegionBuilder(const clang::FunctionDecl& function, const Unit& unit, const HostNeedsFinder& needs)
      : function_(function), unit_(unit), needs_(needs) {}

  // False if some use cannot be guarded.
  bool build(const Stmt& loop) {
    // A jump must not pass over a guard, nor may a coroutine leave one open.
    if (any_node(loop, llvm::IsaPred<clang::LabelStmt, clang::CoroutineSuspendExpr>)) return false;
    visit(loop, false);
    return is_possible_;
  }

  std::map<Fetch, HostNeeds> fetches;
  std::vector<const clang::FunctionDecl*> to_inline;

 private:
  void guard(Kind kind, std::optional<ItemRange> items, const HostNeeds& needs) {
    if (needs.empty()) return;
    is_possible_ &= items.has_value();
    ++guards_;
    HostNeeds& all = fetches[{items.value_or(ItemRange()), kind}];
    for (const auto list : {&HostNeeds::read, &HostNeeds::written, &HostNeeds::freed})
      llvm::append_range(all.*list, needs.*list);
  }

  void guard(const Stmt& statement, const HostNeeds& needs) {
    guard(Kind::statement, unit_.items_of(statement), needs);
  }

  HostNeeds needs_of(const Stmt& node, long kept_vectors = 0) {
    // An untranslated copy of a forall would fetch nothing. Under --mpi no source is untranslated.
    const Replaceable replaceable = needs_.on_ranks() ? Replaceable() : calls_.replaceable_runners(node);
    if (replaceable.other) return HostNeeds::everything();
    llvm::append_range(to_inline, replaceable.to_inline);
    return needs_.find(summarize(node, function_), kept_vectors);
  }

  void visit(const Stmt& statement, bool is_in_block) {
    if (isa<clang::DeclStmt>(statement) && is_in_block)
      return guard_declaration(clang::cast<clang::DeclStmt>(statement));
    // The exception's destructor runs when the handler ends.
    if (const auto* handler = dyn_cast<clang::CXXCatchStmt>(&statement))
      return guard(*handler->getHandlerBlock(), HostNeeds::everything());
    if (!is_entered(statement)) return guard(statement, needs_of(statement));

    const std::vector<const Stmt*> inner = substatements(statement);
    const std::size_t outer_counters = counters_.size();
    guard_header(statement, inner);
    std::vector<std::size_t> found_after;
    for (const Stmt* child : inner) {
      visit(*child, isa<clang::CompoundStmt, clang::SwitchCase>(statement));
      found_after.push_back(guards_);
    }
    if (needs_.on_ranks() && isa<clang::CompoundStmt>(statement)) guard_partings(inner, found_after);
    counters_.resize(outer_counters);
  }

  // After `if (!is_root) continue;` one rank may be alone for the rest of a block, and cannot fetch there.
  void guard_partings(const std::vector<const Stmt*>& block, const std::vector<std::size_t>& found_after) {
    for (std::size_t place = block.size(); place-- > 0 && !calls_.runs_forall(*block[place]);) {
      const Stmt& statement = *block[place];
      const bool may_part =
          may_continue(&statement) || (isa<clang::IfStmt>(statement) && always_leaves(*block.back()));
      if (may_part && found_after[place] < found_after.back() && !is_entered(statement))
        guard(statement, HostNeeds::everything());
    }
  }

  // Whether its parts get guards of their own, so that nothing is fetched for a branch that is not taken.
  bool is_entered(const Stmt& statement) const {
    if (calls_.forall_at(statement) || isa<clang::OMPExecutableDirective>(statement) ||
        substatements(statement).empty())
      return false;
    if (isa<clang::CompoundStmt, clang::SwitchCase>(statement) || calls_.runs_forall(statement)) return true;
    const auto* choice = dyn_cast<clang::IfStmt>(&statement);
    return choice && choice->getCond() && (!needs_.on_ranks() || is_same_on_all_ranks(*choice->getCond()));
  }

  // Any flag may come from quartet::is_root(), in another source too. A residual or a step's number is
  // trusted unless it is seen to.
  bool is_same_on_all_ranks(const clang::Expr& condition) const {
    const clang::Expr* bare = condition.IgnoreParenImpCasts();
    if (const auto* negation = dyn_cast<clang::UnaryOperator>(bare))
      return negation->getOpcode() == clang::UO_LNot && is_same_on_all_ranks(*negation->getSubExpr());
    const auto* test = dyn_cast<clang::BinaryOperator>(bare);
    if (!test) return false;
    if (test->isLogicalOp())
      return is_same_on_all_ranks(*test->getLHS()) && is_same_on_all_ranks(*test->getRHS());
    const auto is_counter = [&](const Stmt& node) {
      return isa<clang::DeclRefExpr>(node) && has(counters_, named_by(node));
    };
    return (any_node(*test, is_counter) || test->getLHS()->getType()->isRealFloatingType()) &&
           !needs_.root_values().affect(*test) && summarize(*test, function_).obstacles.empty();
  }

  void guard_header(const Stmt& statement, const std::vector<const Stmt*>& inner) {
    if (const auto* ranged = dyn_cast<clang::CXXForRangeStmt>(&statement))
      return guard(statement,
                   calls_.runs_forall(*ranged->getRangeStmt())
                       ? HostNeeds::everything()
                       : needs_.find(summarize(statement, function_, {.left_out = ranged->getBody()})));
    if (!isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::IfStmt, clang::SwitchStmt>(statement))
      return;
    for (const Stmt* part : children_of(statement)) {
      if (llvm::is_contained(inner, part)) continue;
      if (loop_body(statement))
        for_each_node(*part, [&](const Stmt& node) { counters_.push_back(named_by(node)); });
      const HostNeeds needs = needs_of(*part);
      if (needs.empty()) continue;
      // A condition that is a declaration takes no guard of its own.
      if (has_condition_variable<clang::ForStmt, clang::WhileStmt, clang::IfStmt, clang::SwitchStmt>(
              statement))
        guard(statement, HostNeeds::everything());
      else if (isa<clang::Expr>(part))
        guard(Kind::expression, tokens_.find(part->getSourceRange()), needs);
      else
        guard(statement, needs);
    }
  }

  // A variable's destructor is a use too.
  void guard_declaration(const clang::DeclStmt& statement) {
    const auto terms = std::make_shared<Terms>();
    Declarations declarations(*terms, function_, statement);
    std::vector<Extent> freed;
    long vectors = 0;
    for (const clang::Decl* declaration : statement.decls()) {
      const auto* variable = dyn_cast<clang::VarDecl>(declaration);
      if (!variable || !variable->hasLocalStorage()) continue;
      const Type* type = declarations.type(variable->getType());
      if (variable->hasAttr<clang::CleanupAttr>()) freed.emplace_back();
      if (type->kind == Type::Kind::vector && type->element->is_number() && variable->getIdentifier()) {
        Variable* vector = terms->new_variable();
        *vector = {.name = variable->getNameAsString(), .type = type};
        freed.push_back({.owner = terms->address(vector), .terms = terms});
        ++vectors;
      } else if (extends_temporary(*variable) || variable->getType().isDestructedType()) {
        freed.emplace_back();
      }
    }
    HostNeeds needs = !freed.empty() && needs_.may_cover_free_memory() ? HostNeeds::everything()
                                                                       : needs_of(statement, vectors);
    needs.freed = std::move(freed);
    guard(Kind::declaration, tokens_.find(statement.getSourceRange()), needs);
  }

  const clang::FunctionDecl& function_;
  const Unit& unit_;
  const HostNeedsFinder& needs_;
  const CallGraph& calls_ = unit_.calls;
  const Tokens& tokens_ = unit_.tokens;
  bool is_possible_ = true;
  std::vector<const clang::ValueDecl*> counters_;  // what the headers of the loops around a statement name
  std::size_t guards_ = 0;
};

}  // namespace

Regions find_regions(const Unit& unit, const Foralls& foralls, bool for_device) {
  const HostNeedsFinder needs(unit, foralls, for_device);
  Regions found;
  std::map<ItemRange, std::size_t> times_found;
  std::map<Fetch, std::size_t> instances;
  for (const clang::FunctionDecl* function : unit.functions) {
    const std::function<void(const Stmt&)> descend = [&](const Stmt& statement) {
      if (unit.calls.forall_at(statement) || isa<clang::OMPExecutableDirective>(statement) ||
          !unit.calls.runs_forall(statement))
        return;
      const WorkingOn here(unit.tokens.sources(), statement.getBeginLoc());
      const std::optional<ItemRange> loop = loop_body(statement) ? unit.items_of(statement) : std::nullopt;
      RegionBuilder builder(*function, unit, needs);
      if (!loop || !builder.build(statement)) {
        for (const Stmt* child : substatements(statement)) descend(*child);
        return;
      }
      // A template's text is shared, so a loop is a region only if it is one in every instantiation.
      const std::size_t count = unit.count_instances(*function);
      if (++times_found[*loop] == count) found.loops.insert(*loop);
      for (const auto& [fetch, own] : builder.fetches) {
        found.fetches[fetch].resize(count);
        found.fetches[fetch].at(instances[fetch]++) = own;
      }
      llvm::append_range(found.to_inline, builder.to_inline);
    };
    if (!must_stay_constexpr(*function)) descend(*function->getBody());
  }
  return found;
}

}  // namespace quartet::compiler
