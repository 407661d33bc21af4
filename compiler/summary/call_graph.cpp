#include "compiler/summary/call_graph.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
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

const Loop* CallGraph::forall_around(const Summary& summary, int loop) const {
  for (; loop != kNoLoop; loop = summary.loops[loop].context.loop)
    if (forall_loops_.contains(summary.loops[loop].range.getBegin())) return &summary.loops[loop];
  return nullptr;
}

bool CallGraph::runs_forall(const Stmt& statement) const {
  return any_node(statement,
                  [&](const Stmt& node) { return forall_at(node) || running_.contains(callee_of(node)); });
}

std::vector<const FunctionDecl*> CallGraph::runners_under(const Stmt& statement) const {
  std::vector<const FunctionDecl*> runners;
  const auto note = [&](const Stmt& node) {
    if (running_.contains(callee_of(node))) add_once(runners, callee_of(node));
  };
  for_each_node(statement, note);
  for (std::size_t done = 0; done < runners.size(); ++done) for_each_node(*runners[done]->getBody(), note);
  return runners;
}

Replaceable CallGraph::replaceable_runners(const Stmt& statement) const {
  Replaceable found;
  for (const FunctionDecl* callee : runners_under(statement)) {
    if (may_be_replaced(*callee) && can_force_inline(*callee))
      found.to_inline.push_back(callee);
    else if (may_be_replaced(*callee))
      found.other = callee;
  }
  return found;
}

}  // namespace quartet::compiler
