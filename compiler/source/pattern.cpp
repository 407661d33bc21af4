#include "compiler/source/pattern.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "compiler/source/syntax.h"

namespace quartet::compiler {
namespace {

using clang::dyn_cast;
using clang::FunctionDecl;
using clang::isa;

// From the function itself outwards.
std::vector<const FunctionDecl*> functions_around(const FunctionDecl& function) {
  std::vector<const FunctionDecl*> functions;
  for (const clang::DeclContext* scope = &function; scope; scope = scope->getParent())
    if (const auto* around = dyn_cast<FunctionDecl>(scope)) functions.push_back(around);
  return functions;
}

}  // namespace

std::string element_of(const std::string& pack, std::size_t index) {
  return "quartet::nth<" + std::to_string(index) + ">(" + pack + "...)";
}

// A generic lambda's own pattern has the packs of the template around it expanded, so that is read too.
Pattern::Pattern(const clang::Stmt& statement, const FunctionDecl& function)
    : statement_(statement), function_(function) {
  std::vector<const clang::Stmt*> bodies;
  for (const FunctionDecl* around : functions_around(function))
    if (const FunctionDecl* pattern = around->getTemplateInstantiationPattern();
        pattern && pattern->getBody())
      bodies.push_back(pattern->getBody());
  const auto find_statement = [&](const clang::Stmt& node) {
    if (node.getStmtClass() == statement.getStmtClass() && !isa<clang::Expr>(node) &&
        node.getBeginLoc() == statement.getBeginLoc())
      written_ = &node;
  };
  for (const clang::Stmt* body : bodies) for_each_node(*body, find_statement);
  for (const clang::Stmt* body : bodies) for_each_node(*body, [&](const clang::Stmt& node) { read(node); });
}

void Pattern::read(const clang::Stmt& node) {
  const auto is_in_statement = [&] {
    return is_within(node.getBeginLoc(), full_range(*written_), function_);
  };
  if (isa<clang::PackExpansionExpr, clang::CXXFoldExpr>(node) && is_in_statement())
    expansions_.push_back(node.getSourceRange());
  const auto* name = dyn_cast<clang::DeclRefExpr>(&node);
  if (!name || !isa<clang::VarDecl>(name->getDecl()) || !name->getDecl()->isParameterPack()) return;
  packs_.insert(name->getDecl()->getLocation());
  if (is_in_statement() && !is_within(name->getDecl()->getLocation(), full_range(*written_), function_))
    pack_uses_[name->getLocation()] = name->getDecl()->getNameAsString();
}

bool Pattern::is_expanded(clang::SourceLocation location) const {
  return llvm::any_of(expansions_,
                      [&](clang::SourceRange range) { return is_within(location, range, function_); });
}

// An instantiation's parameter may have the location of an earlier declaration's.
bool Pattern::is_in_pack(const clang::ValueDecl& variable) const {
  const auto* owner =
      isa<clang::ParmVarDecl>(variable) ? dyn_cast<FunctionDecl>(variable.getDeclContext()) : nullptr;
  const FunctionDecl* pattern = owner ? owner->getTemplateInstantiationPattern() : nullptr;
  const auto is_its_pack = [&](const clang::ParmVarDecl* parameter) {
    return parameter->isParameterPack() && parameter->getDeclName() == variable.getDeclName();
  };
  return packs_.contains(variable.getLocation()) ||
         (pattern && llvm::any_of(pattern->parameters(), is_its_pack));
}

std::vector<const clang::ValueDecl*> Pattern::elements(const FunctionDecl& owner,
                                                       const std::string& name) const {
  std::vector<const clang::ValueDecl*> found(owner.param_begin(), owner.param_end());
  if (clang::isLambdaCallOperator(&owner))
    for (const clang::LambdaCapture& capture :
         clang::cast<clang::CXXMethodDecl>(owner).getParent()->captures())
      if (capture.capturesVariable()) found.push_back(capture.getCapturedVar());
  std::erase_if(found, [&](const clang::ValueDecl* variable) {
    const bool is_own = variable->isInitCapture() || variable->getDeclContext() == &owner;
    return !is_own || variable->getNameAsString() != name || !is_in_pack(*variable);
  });
  return found;
}

std::optional<std::string> Pattern::name_in_pack(const clang::ValueDecl& variable) const {
  if (!is_in_pack(variable)) return std::nullopt;
  const std::string name = variable.getNameAsString();

  // In a lambda that is itself expanded, the bare name means one element.
  const auto is_bare_use = [&](const clang::Stmt& node) {
    return named_by(node) == &variable && pack_uses_.contains(node.getBeginLoc()) &&
           !is_expanded(node.getBeginLoc());
  };
  if (any_node(statement_, is_bare_use)) return name;

  for (const FunctionDecl* owner : functions_around(function_)) {
    const std::vector<const clang::ValueDecl*> pack = elements(*owner, name);
    if (const auto found = llvm::find(pack, &variable); found != pack.end())
      return element_of(name, found - pack.begin());
  }
  return "";
}

std::map<std::string, std::size_t> Pattern::pack_sizes() const {
  std::map<std::string, std::size_t> sizes;
  for (const auto& [location, name] : pack_uses_)
    for (const FunctionDecl* owner : functions_around(function_))
      if (sizes[name] == 0) sizes[name] = elements(*owner, name).size();
  return sizes;
}

}  // namespace quartet::compiler
