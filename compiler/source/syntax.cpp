#include "compiler/source/syntax.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Basic/Builtins.h"
#include "clang/Basic/SourceManager.h"

namespace quartet::compiler {
namespace {

using namespace clang;

struct FunctionCollector {
  const SourceManager& sources;
  bool of_system;
  llvm::DenseSet<const Decl*> seen = {};
  std::vector<const FunctionDecl*> functions = {};

  void visit(const Decl* declaration) {
    if (!declaration || (!of_system && sources.isInSystemHeader(declaration->getLocation()))) return;
    if (!seen.insert(declaration).second) return;
    if (const auto* function = dyn_cast<FunctionDecl>(declaration);
        function && function->doesThisDeclarationHaveABody() && function->getBody())
      functions.push_back(function);
    if (const auto* befriended = dyn_cast<FriendDecl>(declaration)) visit(befriended->getFriendDecl());
    if (const auto* generic = dyn_cast<TemplateDecl>(declaration)) visit(generic->getTemplatedDecl());
    if (const auto* generic = dyn_cast<FunctionTemplateDecl>(declaration))
      for (const FunctionDecl* instance : generic->specializations()) visit(instance->getDefinition());
    if (const auto* generic = dyn_cast<ClassTemplateDecl>(declaration))
      for (const CXXRecordDecl* instance : generic->specializations()) visit(instance->getDefinition());
    if (const auto* scope = dyn_cast<DeclContext>(declaration))
      for (const Decl* member : scope->decls()) visit(member);
  }
};

}  // namespace

std::vector<const Stmt*> children_of(const Stmt& statement) {
  std::vector<const Stmt*> children;
  if (const auto* directive = dyn_cast<OMPExecutableDirective>(&statement)) {
    for (const OMPClause* clause : directive->clauses())
      if (!clause->isImplicit() && !isa<OMPPrivateClause, OMPSharedClause>(clause))
        llvm::append_range(children, clause->children());
    if (directive->hasAssociatedStmt()) children.push_back(directive->getRawStmt());
  } else {
    llvm::append_range(children, statement.children());
  }
  std::erase(children, nullptr);
  return children;
}

const Stmt& innermost(const Stmt& statement) {
  if (const auto* attributed = dyn_cast<AttributedStmt>(&statement))
    return innermost(*attributed->getSubStmt());
  if (const auto* labelled = dyn_cast<LabelStmt>(&statement)) return innermost(*labelled->getSubStmt());
  if (const auto* labelled = dyn_cast<SwitchCase>(&statement)) return innermost(*labelled->getSubStmt());
  if (const auto* directive = dyn_cast<OMPExecutableDirective>(&statement);
      directive && !directive->isStandaloneDirective())
    return innermost(*directive->getRawStmt());
  return statement;
}

SourceRange full_range(const Stmt& statement) {
  const Stmt* last = &innermost(statement);
  if (last == &statement) last = loop_body(statement);
  if (isa<DoStmt>(statement)) last = nullptr;
  if (const auto* choice = dyn_cast<IfStmt>(&statement))
    last = choice->getElse() ? choice->getElse() : choice->getThen();
  return {statement.getBeginLoc(), last ? full_range(*last).getEnd() : statement.getEndLoc()};
}

bool is_within(clang::SourceLocation location, clang::SourceRange range,
               const clang::FunctionDecl& function) {
  return location.isValid() && range.isValid() &&
         function.getASTContext().getSourceManager().isPointWithin(location, range.getBegin(),
                                                                   range.getEnd());
}

const Stmt* loop_body(const Stmt& statement) {
  if (const auto* loop = dyn_cast<ForStmt>(&statement)) return loop->getBody();
  if (const auto* loop = dyn_cast<CXXForRangeStmt>(&statement)) return loop->getBody();
  if (const auto* loop = dyn_cast<WhileStmt>(&statement)) return loop->getBody();
  if (const auto* loop = dyn_cast<DoStmt>(&statement)) return loop->getBody();
  return nullptr;
}

void for_each_node(const Stmt& statement, const std::function<void(const Stmt&)>& visit) {
  visit(statement);
  for (const Stmt* child : children_of(statement)) for_each_node(*child, visit);
}

bool any_node(const Stmt& statement, const std::function<bool(const Stmt&)>& wanted) {
  return wanted(statement) ||
         llvm::any_of(children_of(statement), [&](const Stmt* child) { return any_node(*child, wanted); });
}

CallSite call_at(const Stmt& node) {
  if (const auto* call = dyn_cast<CallExpr>(&node))
    return {call->getDirectCallee(), {call->getArgs(), call->getNumArgs()}};
  const auto* made = dyn_cast<CXXConstructExpr>(&node);
  return made ? CallSite{made->getConstructor(), {made->getArgs(), made->getNumArgs()}} : CallSite();
}

const FunctionDecl* callee_of(const Stmt& node) {
  const FunctionDecl* callee = call_at(node).callee;
  return callee ? callee->getDefinition() : nullptr;
}

std::vector<const Stmt*> substatements(const Stmt& statement) {
  if (isa<CompoundStmt, CXXTryStmt>(statement)) return children_of(statement);
  std::vector<const Stmt*> found{loop_body(statement)};
  if (const auto* choice = dyn_cast<IfStmt>(&statement)) found = {choice->getThen(), choice->getElse()};
  if (const auto* cases = dyn_cast<SwitchStmt>(&statement)) found = {cases->getBody()};
  if (const auto* handler = dyn_cast<CXXCatchStmt>(&statement)) found = {handler->getHandlerBlock()};
  if (&innermost(statement) != &statement) found = {children_of(statement).back()};
  std::erase(found, nullptr);
  return found;
}

bool always_leaves(const Stmt& statement) {
  if (const auto* block = dyn_cast<CompoundStmt>(&statement))
    return !block->body_empty() && always_leaves(*block->body_back());
  const auto* call = dyn_cast<CallExpr>(&statement);
  return isa<ReturnStmt, ContinueStmt, BreakStmt, GotoStmt>(statement) ||
         (call && call->getDirectCallee() && call->getDirectCallee()->isNoReturn());
}

bool can_take_guards(const Stmt& statement) {
  const auto is_label = [](const Stmt* child) { return isa<SwitchCase, LabelStmt>(child); };
  return isa<CompoundStmt>(statement) && llvm::none_of(statement.children(), is_label);
}

const ValueDecl* named_by(const Stmt& node) {
  if (const auto* name = dyn_cast<DeclRefExpr>(&node))
    return cast<ValueDecl>(name->getDecl()->getCanonicalDecl());
  const auto* member = dyn_cast<MemberExpr>(&node);
  return member ? cast<ValueDecl>(member->getMemberDecl()->getCanonicalDecl()) : nullptr;
}

bool is_named(const NamedDecl& declaration, std::initializer_list<StringRef> names) {
  return declaration.getIdentifier() && llvm::is_contained(names, declaration.getName());
}

std::string full_name(const FunctionDecl& function) {
  std::string name;
  llvm::raw_string_ostream out(name);
  function.getNameForDiagnostic(out, function.getASTContext().getPrintingPolicy(), /*Qualified=*/true);
  return name;
}

std::string real_literal(const llvm::APFloat& number) {
  if (number.isNaN()) return "__builtin_nan(\"\")";
  if (number.isInfinity()) return number.isNegative() ? "-__builtin_inf()" : "__builtin_inf()";
  llvm::SmallString<32> text;
  number.toString(text);
  if (text.find_first_of(".E") == llvm::StringRef::npos) text += ".0";
  if (&number.getSemantics() == &llvm::APFloat::IEEEsingle()) text += 'f';
  if (&number.getSemantics() == &llvm::APFloat::x87DoubleExtended()) text += 'L';
  return text.str().str();
}

bool is_pure_builtin(const FunctionDecl& function) {
  const Builtin::Context& builtins = function.getASTContext().BuiltinInfo;
  const unsigned id = function.getBuiltinID();
  if (id == 0) return false;
  return builtins.isConst(id) || builtins.isConstWithoutErrnoAndExceptions(id) ||
         builtins.isConstWithoutExceptions(id) || builtin_name(function).starts_with("lgamma") ||
         builtin_name(function).starts_with("nan");
}

bool has_second_result(const FunctionDecl& builtin) {
  const StringRef name = builtin_name(builtin);
  return name.starts_with("frexp") || name.starts_with("modf") || name.starts_with("remquo");
}

StringRef builtin_name(const FunctionDecl& builtin) {
  StringRef name = builtin.getIdentifier() ? builtin.getName() : "";
  name.consume_front("__builtin_");
  return name;
}

bool is_in_companion(const NamedDecl& declaration) {
  const auto* space = dyn_cast<NamespaceDecl>(declaration.getDeclContext());
  return space && space->getName().starts_with(kCompanionNamespace);
}

bool must_stay_constexpr(const FunctionDecl& function) {
  return function.isConstexpr() && !isLambdaCallOperator(&function);
}

std::vector<const FunctionDecl*> defined_functions(const ASTContext& context, bool of_system) {
  FunctionCollector collector{context.getSourceManager(), of_system};
  for (const Decl* declaration : context.getTranslationUnitDecl()->decls()) collector.visit(declaration);
  return collector.functions;
}

}  // namespace quartet::compiler
