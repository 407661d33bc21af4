#include "compiler/holds/lifetimes.h"

#include "clang/AST/ExprCXX.h"
#include "compiler/holds/written_extents.h"
#include "compiler/source/syntax.h"
#include "compiler/summary/declarations.h"

namespace quartet::compiler {
namespace {

using clang::dyn_cast;
using clang::FunctionDecl;
using clang::Stmt;
using clang::VarDecl;

bool owns_indices(const Type& type) {
  if (type.kind == Type::Kind::vector) return !type.element->is_floating();
  return std::ranges::any_of(type.owned, [](const Field* field) { return owns_indices(*field->type); });
}

std::vector<std::string> owned_by(const FunctionDecl& function,
                                  const std::vector<const VarDecl*>& variables) {
  Terms terms;
  Declarations declarations(terms, function, *function.getBody());
  std::vector<std::string> extents;
  for (const VarDecl* variable : variables) {
    const clang::QualType type = variable->getType().getNonReferenceType();
    if (!variable->hasLocalStorage() || variable->isParameterPack() ||
        (variable->getType()->isReferenceType() && !extends_temporary(*variable)))
      continue;
    Variable described{.name = variable->getNameAsString(), .type = declarations.type(type)};
    if (described.type->is_scalar() || described.type->bytes == 0) continue;
    // Without a destructor it frees nothing that its pointers lead to.
    const bool frees = type.isDestructedType() != clang::QualType::DK_none;
    std::vector<std::string> own = find_owned_extents(terms, terms.address(&described), frees).extents;
    if (!own.empty() && described.name.empty()) own = {kAnywhere};
    llvm::append_range(extents, own);
  }
  return extents;
}

void insert(const FunctionDecl& function, const std::vector<const VarDecl*>& variables,
            std::optional<ItemRange> items, Insertions& insertions) {
  const std::vector<std::string> extents = owned_by(function, variables);
  if (items && !extents.empty())
    insertions.add(function, {Insertion::Kind::at_end_of_scope, *items, extents});
}

std::vector<const VarDecl*> variables_of(const Stmt& statement) {
  std::vector<const VarDecl*> variables;
  if (const auto* declarations = dyn_cast<clang::DeclStmt>(&statement))
    for (const clang::Decl* declaration : declarations->decls())
      if (const auto* variable = dyn_cast<VarDecl>(declaration)) variables.push_back(variable);
  return variables;
}

// The variables named in foralls and in calls that run them, and those that these were made from or pointed
// at.
std::set<const clang::ValueDecl*> find_reaching(const FunctionDecl& function, const CallGraph& calls) {
  std::set<const clang::ValueDecl*> reaching;
  const auto add_named = [&](const Stmt& statement) {
    for_each_node(statement, [&](const Stmt& node) {
      if (const auto* name = dyn_cast<clang::DeclRefExpr>(&node)) reaching.insert(name->getDecl());
    });
  };
  const auto is_view = [&](const clang::ValueDecl* variable) {
    return reaching.contains(variable) && !variable->getType()->isArithmeticType() &&
           !variable->getType().isDestructedType();
  };
  for (std::size_t known = SIZE_MAX; known != reaching.size();) {
    known = reaching.size();
    for_each_node(*function.getBody(), [&](const Stmt& node) {
      if (calls.forall_at(node) || (callee_of(node) && calls.runs_forall(*callee_of(node)))) add_named(node);
      for (const VarDecl* variable : variables_of(node))
        if (is_view(variable) && variable->hasInit()) add_named(*variable->getInit());
      if (const auto* assignment = dyn_cast<clang::BinaryOperator>(&node);
          assignment && assignment->getOpcode() == clang::BO_Assign && assignment->getType()->isPointerType())
        add_named(*assignment->getRHS());
    });
  }
  return reaching;
}

}  // namespace

void insert_lifetime_of_element(const FunctionDecl& function, const Stmt& statement, const Tokens& tokens,
                                Insertions& insertions) {
  const auto* ranged = dyn_cast<clang::CXXForRangeStmt>(&statement);
  if (!ranged) return;
  const bool has_braces = clang::isa<clang::CompoundStmt>(ranged->getBody());
  const std::vector<std::string> extents = owned_by(function, {ranged->getLoopVariable()});
  const std::optional<ItemRange> items =
      has_braces ? tokens.find(clang::SourceRange(ranged->getBody()->getBeginLoc()))
                 : tokens.find_statement(full_range(*ranged->getBody()));
  if (items && !extents.empty())
    insertions.add(
        function,
        {has_braces ? Insertion::Kind::at_end_of_scope : Insertion::Kind::around_statement, *items, extents});
}

void insert_lifetime(const FunctionDecl& function, const Stmt& declaration, const Tokens& tokens,
                     Insertions& insertions) {
  insert(function, variables_of(declaration), tokens.find(declaration.getSourceRange()), insertions);
}

void insert_lifetimes(const FunctionDecl& function, const CallGraph& calls, const Tokens& tokens,
                      Insertions& insertions) {
  if (must_stay_constexpr(function)) return;
  const std::set<const clang::ValueDecl*> reaching = find_reaching(function, calls);
  const auto reaches = [&](const VarDecl* variable) { return reaching.contains(variable); };
  std::vector<const VarDecl*> parameters;
  llvm::copy_if(function.parameters(), std::back_inserter(parameters), reaches);
  if (clang::isa<clang::CompoundStmt>(function.getBody()))
    insert(function, parameters, tokens.find(clang::SourceRange(function.getBody()->getBeginLoc())),
           insertions);

  // No caller holds the variables of main.
  const std::function<void(const Stmt&)> visit = [&](const Stmt& statement) {
    if (calls.forall_at(statement)) return;
    const bool is_block = can_take_guards(statement);
    const bool is_outermost = function.isMain() && &statement == function.getBody();
    for (const Stmt* child : substatements(statement)) {
      if (is_block && !is_outermost && llvm::any_of(variables_of(*child), reaches))
        insert_lifetime(function, *child, tokens, insertions);
      visit(*child);
    }
  };
  visit(*function.getBody());
}

bool makes_temporary_matrix(const Stmt& statement, const FunctionDecl& function) {
  Terms terms;
  Declarations declarations(terms, function, statement);
  bool found = false;
  for_each_node(statement, [&](const Stmt& node) {
    const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(&node);
    found = found ||
            (temporary && (!temporary->getExtendingDecl() || temporary->getExtendingDecl()->isImplicit()) &&
             owns_indices(*declarations.type(temporary->getType())));
  });
  return found;
}

}  // namespace quartet::compiler
