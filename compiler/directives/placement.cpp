#include "compiler/directives/placement.h"

#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/StmtOpenMP.h"
#include "compiler/source/syntax.h"

namespace quartet::compiler {
namespace {

using clang::isa;
using clang::Stmt;

class Placer {
 public:
  Placer(const std::vector<Directive>& directives, const Tokens& tokens, Diagnostics& diagnostics)
      : tokens_(tokens), diagnostics_(diagnostics) {
    for (const Directive& directive : directives) {
      by_token_.emplace(tokens_.skip_pragmas(directive.item), &directive);
      unplaced_.insert(&directive);
    }
  }

  void search(const clang::FunctionDecl& function) {
    const std::optional<ItemRange> body = tokens_.find(function.getBody()->getSourceRange());
    const auto first = body ? by_token_.upper_bound(body->first) : by_token_.end();
    if (first == by_token_.end() || first->first >= body->end) return;
    function_ = &function;
    visit(*function.getBody(), nullptr);
  }

  std::vector<Placed> finish() {
    for (const Directive* directive : unplaced_) misplaced(*directive);
    return std::move(placed_);
  }

 private:
  void misplaced(const Directive& directive) {
    static constexpr const char* kRules[] = {
        "'sparse forall' must be followed by a 'for' loop",
        "'sparse hold' must be followed by a statement that is not a declaration",
        "'sparse changed' must stand directly inside braces"};
    diagnostics_.error(directive.location, kRules[static_cast<int>(directive.kind)]);
  }

  // `parent` is null if the node is not a statement in its own right.
  void visit(const Stmt& node, const Stmt* parent) {
    if (isa<clang::LambdaExpr>(node)) return;
    const std::optional<ItemRange> items = parent ? tokens_.find_statement(full_range(node)) : std::nullopt;
    const Directive* const outer_forall = forall_;
    if (items)
      for (auto [next, end] = by_token_.equal_range(tokens_.skip_pragmas(items->first)); next != end; ++next)
        place(*next->second, node, *parent, *items);

    const std::vector<const Stmt*> statements = substatements(node);
    for (const Stmt* child : children_of(node))
      visit(*child, llvm::is_contained(statements, child) ? &node : nullptr);
    if (const std::optional<std::size_t> brace =
            isa<clang::CompoundStmt>(node) ? tokens_.find(node.getEndLoc()) : std::nullopt)
      for (auto [next, end] = by_token_.equal_range(*brace); next != end; ++next)
        if (next->second->kind == Directive::Kind::changed) accept(*next->second);
    forall_ = outer_forall;
  }

  bool accept(const Directive& directive) {
    unplaced_.erase(&directive);
    if (!done_.insert({&directive, function_}).second) return false;
    if (must_stay_constexpr(*function_))
      diagnostics_.error(directive.location, "a sparse directive cannot be in a constexpr function");
    if (!forall_) return true;
    if (directive.kind == Directive::Kind::forall)
      diagnostics_.remark(directive.location,
                          {"runs as written: it is inside another forall, whose rows are shared out"});
    else
      diagnostics_.error(directive.location, "a hold or a changed cannot be inside a forall",
                         "move it in front of the forall", forall_->location);
    return false;
  }

  void place(const Directive& directive, const Stmt& node, const Stmt& parent, ItemRange items) {
    if (directive.kind == Directive::Kind::changed) {
      if (isa<clang::CompoundStmt, clang::SwitchCase>(parent)) accept(directive);
      return;
    }
    // `omp parallel` or `omp single` in front of a hold, or anywhere around a forall, stays outside it.
    const bool is_forall = directive.kind == Directive::Kind::forall;
    if (isa<clang::OMPExecutableDirective>(node) && !isa<clang::OMPLoopDirective>(node) &&
        (is_forall || items.first < directive.item))
      return;
    if (is_forall ? !isa<clang::ForStmt, clang::CXXForRangeStmt>(innermost(node)) ||
                        isa<clang::LabelStmt, clang::SwitchCase>(node)
                  : isa<clang::DeclStmt, clang::SwitchCase>(node))
      return;
    if (!accept(directive)) return;

    if (!is_forall || !isa<clang::OMPExecutableDirective>(parent))
      items.first = std::min(items.first, directive.item);
    if (is_forall) forall_ = &directive;
    if (!function_->isDependentContext()) placed_.push_back({&directive, function_, &node, items});
  }

  const Tokens& tokens_;
  Diagnostics& diagnostics_;
  std::multimap<std::size_t, const Directive*> by_token_;
  std::set<const Directive*> unplaced_;
  std::set<std::pair<const Directive*, const clang::FunctionDecl*>> done_;
  std::vector<Placed> placed_;
  const clang::FunctionDecl* function_ = nullptr;
  const Directive* forall_ = nullptr;
};

}  // namespace

std::vector<Placed> place_directives(const std::vector<Directive>& directives,
                                     const std::vector<const clang::FunctionDecl*>& functions,
                                     const Tokens& tokens, Diagnostics& diagnostics) {
  Placer placer(directives, tokens, diagnostics);
  for (const clang::FunctionDecl* function : functions) placer.search(*function);
  return placer.finish();
}

}  // namespace quartet::compiler
