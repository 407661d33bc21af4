#include "compiler/offload/names_in_body.h"

#include <map>

#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Basic/Builtins.h"
#include "clang/Basic/SourceManager.h"
#include "compiler/source/syntax.h"
#include "compiler/source/writer.h"
#include "compiler/summary/access_path.h"

namespace quartet::compiler {
namespace {

using clang::dyn_cast;
using clang::isa;
using clang::Stmt;
namespace tok = clang::tok;

// LLVM's device runtime has assertions, but cannot end the program in any other way.
bool device_has(const clang::FunctionDecl& function) {
  if (is_named(function, {"__assert_fail"})) return true;
  const unsigned builtin = function.getBuiltinID();
  return function.isTrivial() ||
         (builtin != 0 && builtin != clang::Builtin::BIabort && builtin != clang::Builtin::BI__builtin_abort);
}

bool is_implicit_member(const Stmt& node) {
  if (const auto* member = dyn_cast<clang::MemberExpr>(&node))
    return member->isImplicitAccess() && member->getMemberDecl()->isCXXInstanceMember();
  if (const auto* member = dyn_cast<clang::UnresolvedMemberExpr>(&node)) return member->isImplicitAccess();
  const auto* member = dyn_cast<clang::CXXDependentScopeMemberExpr>(&node);
  return member && member->isImplicitAccess();
}

// The summary has such a constant's value in place of its name, so no input brings it.
bool is_known_number(const clang::DeclRefExpr& name, const clang::ASTContext& ast) {
  const clang::QualType type = name.getType();
  if (!type->isArithmeticType() && !type->isEnumeralType()) return false;
  return !name.getDecl()->getType()->isReferenceType() ||
         (!name.isValueDependent() && name.isEvaluatable(ast));
}

class NameFinder {
 public:
  explicit NameFinder(const Forall& forall)
      : items_(forall.placed.items), summary_(forall.summary), tokens_(forall.tokens) {}

  NamesInBody run(const Stmt& loop) {
    visit(loop, true);
    for (const Stmt* clause : children_of(loop))
      if (clause != loop_body(loop))
        for_each_node(*clause, [&](const Stmt& node) {
          if (isa<clang::LambdaExpr>(node)) refuse(node, "its header has a lambda");
        });
    for (std::size_t item = items_.first; item < items_.end; ++item) read_token(item);
    return std::move(found_);
  }

 private:
  // Inside a library, the place to show is the user's call.
  void refuse(const Stmt& node, std::string reason) {
    const bool is_users = !tokens_.sources().isInSystemHeader(node.getBeginLoc());
    if (!found_.obstacle)
      found_.obstacle = {std::move(reason), is_users ? node.getSourceRange() : users_call_};
  }

  bool is_in_loop(const clang::Decl& declaration) const {
    const std::optional<std::size_t> item = tokens_.find(declaration.getLocation());
    return item && items_.contains(*item);
  }

  void read_token(std::size_t item) {
    if (tokens_.names_function(item) && !found_.obstacle)
      found_.obstacle = {"it uses the name of its function", tokens_.location(item)};
    if (tokens_.kind(item) == tok::kw_decltype && item + 3 < items_.end &&
        tokens_.kind(item + 3) == tok::r_paren && hidden_objects_.contains(tokens_.spelling(item + 2)))
      found_.decltypes.insert({item, item + 4});
  }

  // `is_text` is false inside the functions that the loop calls.
  void visit(const Stmt& node, bool is_text) {
    if (isa<clang::UnaryExprOrTypeTraitExpr>(node) && !is_text) return;
    const auto* expression = dyn_cast<clang::Expr>(&node);
    if (expression && !expression->getType().isNull() &&
        expression->getType()->isSpecificBuiltinType(clang::BuiltinType::LongDouble))
      refuse(node, "a GPU has no 'long double'");
    if (isa<clang::OMPExecutableDirective>(node) && !isa<clang::OMPSimdDirective>(node))
      refuse(node, "it has an OpenMP directive inside");
    if (is_text && is_implicit_member(node))
      if (const std::optional<std::size_t> item = tokens_.find(node.getBeginLoc()))
        found_.members.insert(*item);

    if (const auto* name = dyn_cast<clang::DeclRefExpr>(&node)) visit_name(*name, is_text);
    if (const auto* member = dyn_cast<clang::MemberExpr>(&node)) {
      if (const auto* method = dyn_cast<clang::FunctionDecl>(member->getMemberDecl())) enter(*method, node);
      if (member->isNonOdrUse() == clang::NOUR_None) require_on_device(*member->getMemberDecl(), node);
    }
    if (const auto* made = dyn_cast<clang::CXXConstructExpr>(&node)) enter(*made->getConstructor(), node);
    if (const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(&node)) visit(*argument->getExpr(), false);
    if (const auto* initial = dyn_cast<clang::CXXDefaultInitExpr>(&node)) visit(*initial->getExpr(), false);
    for (const Stmt* child : children_of(node)) visit(*child, is_text);
  }

  void enter(const clang::FunctionDecl& function, const Stmt& call) {
    if (!entered_.insert(function.getCanonicalDecl()).second || device_has(function)) return;
    const clang::FunctionDecl* definition = nullptr;
    const Stmt* const body = function.getBody(definition);
    // What is only named, as in a decltype, is never instantiated.
    if (!body && function.isUsed() && !function.isDefaulted())
      refuse(call, "the device does not have '" + function.getQualifiedNameAsString() + "'");
    if (!body) return;
    if (!tokens_.sources().isInSystemHeader(call.getBeginLoc())) users_call_ = call.getSourceRange();
    if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(definition))
      for (const clang::CXXCtorInitializer* initializer : constructor->inits())
        visit(*initializer->getInit(), false);
    visit(*body, is_in_loop(*definition) && clang::isLambdaCallOperator(definition));
  }

  // For a use that cannot be renamed.
  void require_on_device(const clang::ValueDecl& declaration, const Stmt& use) {
    const auto* variable = dyn_cast<clang::VarDecl>(&declaration);
    if (!variable || !variable->hasGlobalStorage()) return;
    const std::string name = "'" + variable->getNameAsString() + "'";
    if (!variable->getType().isConstQualified() || !variable->hasConstantInitialization())
      refuse(use, "the device has no " + name + ", which only a forall's own statements can bring there");
    else if (!clang::OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(variable))
      refuse(use, "the constant " + name + " is not in an '#pragma omp declare target'");
  }

  void visit_name(const clang::DeclRefExpr& name, bool is_text) {
    const clang::ValueDecl& declaration = *name.getDecl();
    if (const auto* function = dyn_cast<clang::FunctionDecl>(&declaration)) return enter(*function, name);
    if (!isa<clang::VarDecl, clang::BindingDecl>(declaration) || declaration.isImplicit()) return;
    // A constant's value needs no variable, unless it is a reference.
    if (name.isNonOdrUse() == clang::NOUR_Unevaluated ||
        (name.isNonOdrUse() != clang::NOUR_None && !declaration.getType()->isReferenceType()))
      return;
    const std::optional<ItemRange> use = tokens_.find(name.getSourceRange());
    if (!is_text || !use || is_in_loop(declaration)) return require_on_device(declaration, name);

    const auto [known, is_new] =
        numbers_.try_emplace(declaration.getCanonicalDecl(), found_.variables.size());
    const auto* variable = dyn_cast<clang::VarDecl>(&declaration);
    // Its uses are renamed, and so would miss each row's own copy.
    const auto assigns_it = [&](const Access& access) {
      return access.is_write && is_cell(access.address) &&
             AccessPath(access.address).variable() == variable_of(declaration);
    };
    if (variable && variable->isStaticLocal() && llvm::any_of(summary_.accesses, assigns_it))
      refuse(name, "it assigns to the static variable '" + variable->getNameAsString() + "'");
    const bool is_constant = variable && variable->isUsableInConstantExpressions(variable->getASTContext());
    const bool is_reference = declaration.getType()->isReferenceType();
    const bool is_number = is_constant && is_known_number(name, variable->getASTContext());
    if (is_new) found_.variables.push_back({spelling_of(*use), variable_of(declaration), is_number, {}});
    if (is_number || (is_constant && !is_reference) || (variable && variable->hasGlobalStorage()))
      found_.variables[known->second].renamed_uses.insert(*use);
    else if (!is_reference)
      hidden_objects_.insert(declaration.getNameAsString());
  }

  std::string spelling_of(ItemRange range) const {
    std::vector<std::string> words;
    for (std::size_t item = range.first; item < range.end; ++item) words.push_back(tokens_.spelling(item));
    return join(words, " ");
  }

  const Variable* variable_of(const clang::ValueDecl& declaration) const {
    for (const Variable& variable : summary_.terms->variables()) {
      const auto* its = static_cast<const clang::ValueDecl*>(variable.declaration);
      if (!variable.is_local && its && its->getCanonicalDecl() == declaration.getCanonicalDecl())
        return &variable;
    }
    return nullptr;
  }

  ItemRange items_;
  const Summary& summary_;
  const Tokens& tokens_;
  NamesInBody found_;
  std::map<const clang::Decl*, std::size_t> numbers_;
  std::set<const clang::Decl*> entered_;
  std::set<std::string> hidden_objects_;
  clang::SourceRange users_call_;
};

}  // namespace

NamesInBody find_names(const Forall& forall) { return NameFinder(forall).run(*forall.syntax.loop); }

}  // namespace quartet::compiler
