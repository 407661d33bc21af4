#include "compiler/regions/regions.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/StmtOpenMP.h"
#include "compiler/insertions.h"
#include "compiler/regions/host_needs.h"
#include "compiler/source/syntax.h"
#include "compiler/source/writer.h"
#include "compiler/summary/declarations.h"

namespace quartet::compiler {
namespace {

using clang::dyn_cast;
using clang::isa;
using clang::Stmt;
using Kind = Insertion::Kind;

const Stmt* condition_variable(const Stmt& statement) {
  if (const auto* loop = dyn_cast<clang::ForStmt>(&statement)) return loop->getConditionVariableDeclStmt();
  if (const auto* loop = dyn_cast<clang::WhileStmt>(&statement)) return loop->getConditionVariableDeclStmt();
  if (const auto* choice = dyn_cast<clang::IfStmt>(&statement)) return choice->getConditionVariableDeclStmt();
  const auto* cases = dyn_cast<clang::SwitchStmt>(&statement);
  return cases ? cases->getConditionVariableDeclStmt() : nullptr;
}

bool may_continue(const Stmt* statement) {
  return isa<clang::ContinueStmt>(statement) ||
         (!loop_body(*statement) && std::ranges::any_of(substatements(*statement), may_continue));
}

// Collects the insertions of one region.
class RegionBuilder {
 public:
  RegionBuilder(const clang::FunctionDecl& function, const CallGraph& calls, const HostNeedsFinder& needs,
                const Tokens& tokens)
      : function_(function), calls_(calls), needs_(needs), tokens_(tokens) {}

  // Empty if some use cannot be guarded.
  std::vector<Insertion> build(const Stmt& loop) {
    // A jump must not pass over a guard, nor may a coroutine leave one open.
    for_each_node(loop, [&](const Stmt& node) {
      is_possible_ &= !isa<clang::LabelStmt, clang::CoroutineSuspendExpr>(node);
    });
    add({Kind::region, {}}, tokens_.find_statement(full_range(loop)));
    if (is_possible_) visit(loop, false);
    return is_possible_ ? std::move(found_) : std::vector<Insertion>();
  }

  const std::vector<const clang::FunctionDecl*>& to_inline() const { return to_inline_; }

 private:
  void add(Insertion insertion, std::optional<ItemRange> items) {
    is_possible_ &= items.has_value();
    insertion.items = items.value_or(ItemRange());
    found_.push_back(std::move(insertion));
  }

  void guard(Kind kind, std::optional<ItemRange> items, const HostNeeds& needs) {
    if (!needs.empty()) add({.kind = kind, .items = {}, .written = needs.written, .read = needs.read}, items);
  }

  std::optional<ItemRange> items_of(const Stmt& statement) const {
    const Placed* forall = calls_.forall_at(statement);
    return forall ? forall->items : tokens_.find_statement(full_range(statement));
  }

  HostNeeds needs_of(const Stmt& node, long kept_vectors = 0) {
    // An untranslated copy of a forall would fetch nothing. Under --mpi no source is untranslated.
    const Replaceable replaceable = needs_.on_ranks() ? Replaceable() : calls_.replaceable_runners(node);
    if (replaceable.other) return HostNeeds::everything();
    llvm::append_range(to_inline_, replaceable.to_inline);
    return needs_.find(summarize(node, function_), kept_vectors);
  }

  void visit(const Stmt& statement, bool is_in_block) {
    if (isa<clang::DeclStmt>(statement) && is_in_block)
      return guard_declaration(clang::cast<clang::DeclStmt>(statement));
    // The exception's destructor runs when the handler ends.
    if (const auto* handler = dyn_cast<clang::CXXCatchStmt>(&statement))
      return guard(Kind::on_host_in_statement, items_of(*handler->getHandlerBlock()),
                   HostNeeds::everything());
    if (!is_entered(statement))
      return guard(Kind::on_host_in_statement, items_of(statement), needs_of(statement));

    const std::vector<const Stmt*> inner = substatements(statement);
    const std::size_t outer_counters = counters_.size();
    guard_header(statement, inner);
    std::vector<std::size_t> found_after;
    for (const Stmt* child : inner) {
      visit(*child, isa<clang::CompoundStmt, clang::SwitchCase>(statement));
      found_after.push_back(found_.size());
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
        guard(Kind::on_host_in_statement, items_of(statement), HostNeeds::everything());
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
    bool names_counter = false;
    for_each_node(*test, [&](const Stmt& node) {
      const auto* name = dyn_cast<clang::DeclRefExpr>(&node);
      names_counter |= name && llvm::is_contained(counters_, name->getDecl());
    });
    return (names_counter || test->getLHS()->getType()->isRealFloatingType()) &&
           !needs_.root_values().affect(*test) && summarize(*test, function_).obstacles.empty();
  }

  void guard_header(const Stmt& statement, const std::vector<const Stmt*>& inner) {
    if (const auto* ranged = dyn_cast<clang::CXXForRangeStmt>(&statement))
      return guard(Kind::on_host_in_statement, items_of(statement),
                   calls_.runs_forall(*ranged->getRangeStmt())
                       ? HostNeeds::everything()
                       : needs_.find(summarize(statement, function_, {.left_out = ranged->getBody()})));
    if (!isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::IfStmt, clang::SwitchStmt>(statement))
      return;
    const Stmt* variable = condition_variable(statement);
    for (const Stmt* part : children_of(statement)) {
      if (llvm::is_contained(inner, part)) continue;
      if (loop_body(statement)) note_counters(*part);
      const HostNeeds needs = needs_of(*part);
      if (needs.empty()) continue;
      // A condition that is a declaration takes no guard of its own.
      if (variable)
        guard(Kind::on_host_in_statement, items_of(statement), HostNeeds::everything());
      else if (isa<clang::Expr>(part))
        guard(Kind::on_host_in_expression, tokens_.find(part->getSourceRange()), needs);
      else
        guard(Kind::on_host_in_statement, items_of(statement), needs);
    }
  }

  void note_counters(const Stmt& header) {
    for_each_node(header, [&](const Stmt& node) {
      if (const auto* name = dyn_cast<clang::DeclRefExpr>(&node)) counters_.push_back(name->getDecl());
    });
  }

  // A variable's destructor is a use too.
  void guard_declaration(const clang::DeclStmt& statement) {
    Terms terms;
    Declarations declarations(terms, function_, statement);
    std::vector<std::string> freed;
    long vectors = 0;
    for (const clang::Decl* declaration : statement.decls()) {
      const auto* variable = dyn_cast<clang::VarDecl>(declaration);
      if (!variable || !variable->hasLocalStorage()) continue;
      const Type* type = declarations.type(variable->getType());
      if (variable->hasAttr<clang::CleanupAttr>()) freed.emplace_back(kAnywhere);
      if (type->kind == Type::Kind::vector && type->element->is_number() && variable->getIdentifier()) {
        freed.push_back(call("quartet::extent", {variable->getNameAsString()}));
        ++vectors;
      } else if (extends_temporary(*variable) || variable->getType().isDestructedType()) {
        freed.emplace_back(kAnywhere);
      }
    }
    const HostNeeds needs = !freed.empty() && needs_.may_cover_free_memory() ? HostNeeds::everything()
                                                                             : needs_of(statement, vectors);
    if (!needs.empty() || !freed.empty())
      add({.kind = Kind::on_host_in_declaration,
           .items = {},
           .written = needs.written,
           .read = needs.read,
           .freed = freed},
          tokens_.find(statement.getSourceRange()));
  }

  const clang::FunctionDecl& function_;
  const CallGraph& calls_;
  const HostNeedsFinder& needs_;
  const Tokens& tokens_;
  bool is_possible_ = true;
  std::vector<const clang::ValueDecl*> counters_;  // what the headers of the loops around a statement name
  std::vector<Insertion> found_;
  std::vector<const clang::FunctionDecl*> to_inline_;
};

}  // namespace

void insert_regions(const std::vector<const clang::FunctionDecl*>& functions,
                    const std::vector<Placed>& placed, const CallGraph& calls, Unit& unit) {
  const HostNeedsFinder needs(functions, placed, calls, unit.options.mpi, unit.targets_device);
  Insertions insertions(unit);
  for (const clang::FunctionDecl* function : functions) {
    insertions.search(*function);
    calls.descend_to_foralls(*function, [&](const Stmt& loop) {
      if (!loop_body(loop)) return true;
      RegionBuilder builder(*function, calls, needs, unit.tokens);
      const std::vector<Insertion> region = builder.build(loop);
      for (const Insertion& insertion : region) insertions.add(*function, insertion);
      if (!region.empty()) insertions.force_inline(builder.to_inline());
      return region.empty();
    });
  }
  insertions.apply();
}

}  // namespace quartet::compiler
