#include "compiler/summary/call_graph.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Basic/SourceManager.h"
#include "compiler/source/syntax.h"

namespace quartet::compiler {
namespace {

using clang::FunctionDecl;
using clang::Stmt;

// The linker may take another object's copy, which another compiler may have built from the same header.
bool may_be_replaced(const FunctionDecl& function) {
  const clang::ASTContext& ast = function.getASTContext();
  const clang::GVALinkage linkage = ast.GetGVALinkageForFunction(&function);
  return function.isWeak() || (linkage != clang::GVA_Internal && linkage != clang::GVA_StrongExternal &&
                               !ast.getSourceManager().isInMainFile(function.getLocation()));
}

// An attribute on the definition must reach every call.
bool can_force_inline(const FunctionDecl& function) {
  const FunctionDecl* pattern = function.getTemplateInstantiationPattern();
  const auto* method = clang::dyn_cast<clang::CXXMethodDecl>(&function);
  return (pattern ? pattern : &function)->isFirstDecl() && !function.isWeak() &&
         !function.hasAttr<clang::NoInlineAttr>() && !function.hasAttr<clang::TargetAttr>() &&
         !(method && (method->isVirtual() || method->getParent()->isLambda()));
}

}  // namespace

CallGraph::CallGraph(const std::vector<const FunctionDecl*>& functions, const std::vector<Placed>& placed) {
  std::vector<const FunctionDecl*> pending;
  for (const Placed& each : placed) {
    const bool is_forall = each.directive->kind == Directive::Kind::forall;
    (is_forall ? foralls_ : holds_)[each.statement] = &each;
    if (!is_forall) continue;
    pending.push_back(each.function);
    forall_loops_.insert(innermost(*each.statement).getBeginLoc());
  }
  std::multimap<const FunctionDecl*, const FunctionDecl*> callers;
  for (const FunctionDecl* function : functions)
    for_each_node(*function->getBody(), [&](const Stmt& node) {
      if (const FunctionDecl* callee = callee_of(node)) callers.emplace(callee, function);
    });
  while (!pending.empty()) {
    const FunctionDecl* function = pending.back();
    pending.pop_back();
    if (!running_.insert(function).second) continue;
    for (auto [caller, end] = callers.equal_range(function); caller != end; ++caller)
      pending.push_back(caller->second);
  }
}

const Placed* CallGraph::forall_at(const Stmt& statement) const {
  const auto found = foralls_.find(&statement);
  return found == foralls_.end() ? nullptr : found->second;
}

const Loop* CallGraph::forall_around(const Summary& summary, int loop) const {
  for (; loop != kNoLoop; loop = summary.loops[loop].context.loop)
    if (forall_loops_.contains(summary.loops[loop].range.getBegin())) return &summary.loops[loop];
  return nullptr;
}

const Placed* CallGraph::hold_at(const Stmt& statement) const {
  const auto found = holds_.find(&statement);
  return found == holds_.end() ? nullptr : found->second;
}

bool CallGraph::runs_forall(const Stmt& statement) const {
  bool found = false;
  for_each_node(statement, [&](const Stmt& node) {
    found = found || foralls_.contains(&node) || running_.contains(callee_of(node));
  });
  return found;
}

std::vector<const FunctionDecl*> CallGraph::runners_called_by(const Stmt& statement) const {
  std::vector<const FunctionDecl*> runners;
  for_each_node(statement, [&](const Stmt& node) {
    if (running_.contains(callee_of(node))) runners.push_back(callee_of(node));
  });
  return runners;
}

Replaceable CallGraph::replaceable_runners(const Stmt& statement) const {
  Replaceable found;
  std::set<const FunctionDecl*> entered;
  for (std::vector<const FunctionDecl*> pending = runners_called_by(statement); !pending.empty();) {
    const FunctionDecl* callee = pending.back();
    pending.pop_back();
    if (!entered.insert(callee).second) continue;
    if (may_be_replaced(*callee) && can_force_inline(*callee))
      found.to_inline.push_back(callee);
    else if (may_be_replaced(*callee))
      found.other = callee;
    llvm::append_range(pending, runners_called_by(*callee->getBody()));
  }
  return found;
}

void CallGraph::descend_to_foralls(const FunctionDecl& function,
                                   const std::function<bool(const Stmt&)>& visit) const {
  const std::function<void(const Stmt&)> descend = [&](const Stmt& statement) {
    if (forall_at(statement) || clang::isa<clang::OMPExecutableDirective>(statement) ||
        !runs_forall(statement) || !visit(statement))
      return;
    for (const Stmt* child : substatements(statement)) descend(*child);
  };
  if (!must_stay_constexpr(function)) descend(*function.getBody());
}

}  // namespace quartet::compiler
