#include "compiler/summary/variable_uses.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/StmtOpenMP.h"
#include "compiler/source/clang_18.h"
#include "compiler/source/syntax.h"

namespace quartet::compiler {
namespace {

using namespace clang;

bool names_own_object(const FieldDecl& field) {
  const Expr* initial = field.getInClassInitializer();
  return initial && any_node(*initial, llvm::IsaPred<CXXThisExpr>);
}

// A constructor or a member's initialiser may hand out an address inside the object, and a destructor may
// read it. The standard library's constructors keep theirs.
bool exposes_itself(QualType type) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return false;
  return !record->hasTrivialDestructor() ||
         (record->hasUserDeclaredConstructor() && !record->isInStdNamespace()) ||
         llvm::any_of(record->bases(), [](const auto& base) { return exposes_itself(base.getType()); }) ||
         llvm::any_of(record->fields(), [](const FieldDecl* field) {
           return names_own_object(*field) || exposes_itself(field->getType());
         });
}

class UseFinder {
 public:
  UseFinder(const ValueDecl& variable, const Stmt& statement) : variable_(variable), statement_(statement) {}

  VariableUses run(const FunctionDecl& function) {
    uses_.may_be_aliased = exposes_itself(variable_.getType()) || variable_.hasAttr<CleanupAttr>();
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function))
      for (const CXXCtorInitializer* initializer : constructor->inits()) visit_whole(*initializer->getInit());
    visit_whole(*function.getBody());
    uses_.is_read_later |= uses_.may_be_aliased;
    uses_.is_modified |= uses_.may_be_aliased;
    return uses_;
  }

 private:
  bool is_variable(const Expr* expression) const {
    expression = expression->IgnoreParens();
    while (const auto* member = dyn_cast<MemberExpr>(expression)) {
      if (member->isArrow() || !isa<FieldDecl>(member->getMemberDecl())) break;
      expression = member->getBase()->IgnoreParens();
    }
    const auto* name = dyn_cast<DeclRefExpr>(expression);
    return name && name->getDecl() == &variable_;
  }

  void visit_whole(const Stmt& code) {
    visit(&code);
    uses_.may_be_aliased |= hands_on_update(code, isa<Expr>(code));
  }

  // In C++ the result of `++k` or `k = 0` is the variable itself, which a reference may keep.
  bool hands_on_update(const Stmt& node, bool may_be_kept) const {
    const auto* unary = dyn_cast<UnaryOperator>(&node);
    const auto* binary = dyn_cast<BinaryOperator>(&node);
    if (may_be_kept &&
        ((unary && unary->isGLValue() && unary->isPrefix() && is_variable(unary->getSubExpr())) ||
         (binary && binary->isGLValue() && binary->isAssignmentOp() && is_variable(binary->getLHS()))))
      return true;
    if (const auto* cast = dyn_cast<CastExpr>(&node))
      may_be_kept = cast->getCastKind() != CK_LValueToRValue && cast->getCastKind() != CK_ToVoid;
    else if (!isa<ParenExpr, FullExpr, ConditionalOperator>(node) && !(binary && binary->isCommaOp()))
      may_be_kept = isa<Expr, DeclStmt, ReturnStmt>(node);
    return llvm::any_of(children_of(node),
                        [&](const Stmt* child) { return hands_on_update(*child, may_be_kept); });
  }

  void read() { uses_.is_read_later |= (holds_result_ && !is_inside_); }

  // std::min and its like take references, and keep none.
  static bool forgets_arguments(const CallExpr& call) {
    const FunctionDecl* callee = call.getDirectCallee();
    return callee && callee->isInStdNamespace() && is_named(*callee, {"min", "max"});
  }

  bool visit_use(const Stmt& node) {
    if (const auto* cast = dyn_cast<ImplicitCastExpr>(&node);
        cast && cast->getCastKind() == CK_LValueToRValue) {
      const auto* call = dyn_cast<CallExpr>(cast->getSubExpr()->IgnoreParens());
      if (call && forgets_arguments(*call)) {
        for (const Expr* argument : call->arguments())
          is_variable(argument->IgnoreImpCasts()) ? read() : visit(argument);
        return true;
      }
      if (!is_variable(cast->getSubExpr())) return false;
      read();
      return true;
    }
    if (const auto* unary = dyn_cast<UnaryOperator>(&node);
        unary && unary->isIncrementDecrementOp() && is_variable(unary->getSubExpr())) {
      read();
      uses_.is_modified = true;
      return true;
    }
    const auto* assignment = dyn_cast<BinaryOperator>(&node);
    if (!assignment || !assignment->isAssignmentOp() || !is_variable(assignment->getLHS())) return false;
    visit(assignment->getRHS());
    uses_.is_modified = true;
    if (assignment->isCompoundAssignmentOp())
      read();
    else if (isa<DeclRefExpr>(assignment->getLHS()->IgnoreParens()))
      holds_result_ = false;
    return true;
  }

  // Children that may not run: an assignment in one does not help those that follow it.
  void visit_branches(const Stmt& node) {
    const auto* counted = dyn_cast<ForStmt>(&node);
    if (counted) visit(counted->getInit());
    const int times_met = times_met_;
    bool on_any_path = holds_result_;
    const auto visit_all = [&] {
      for (const Stmt* child : children_of(node)) {
        if (counted && child == counted->getInit()) continue;
        visit(child);
        holds_result_ = on_any_path |= holds_result_;
      }
    };
    visit_all();
    // A loop around the statement brings its earlier reads after it.
    if (times_met_ > times_met && loop_body(node)) visit_all();
  }

  // The length of an array that is only pointed at is no child of its node.
  void visit_lengths(QualType type) {
    while (!type.isNull() && type.getCanonicalType()->isVariablyModifiedType()) {
      const Type* const plain = type->getUnqualifiedDesugaredType();
      if (const auto* sized = dyn_cast<VariableArrayType>(plain)) visit(sized->getSizeExpr());
      const auto* array = dyn_cast<ArrayType>(plain);
      const auto* function = dyn_cast<FunctionType>(plain);
      type = array ? array->getElementType() : function ? function->getReturnType() : plain->getPointeeType();
    }
  }

  void visit_types(const Stmt& node) {
    if (isa<ExplicitCastExpr, CompoundLiteralExpr, VAArgExpr>(node))
      visit_lengths(cast<Expr>(node).getType());
    if (const auto* size = dyn_cast<UnaryExprOrTypeTraitExpr>(&node))
      visit_lengths(size->getTypeOfArgument());
    const auto* declarations = dyn_cast<DeclStmt>(&node);
    if (!declarations) return;
    for (const Decl* each : declarations->decls()) {
      if (const auto* variable = dyn_cast<VarDecl>(each)) visit_lengths(variable->getType());
      if (const auto* alias = dyn_cast<TypedefNameDecl>(each)) visit_lengths(alias->getUnderlyingType());
    }
  }

  void visit(const Stmt* node) {
    if (!node || visit_use(*node)) return;
    if (const auto* name = dyn_cast<DeclRefExpr>(node); name && name->getDecl() == &variable_)
      uses_.may_be_aliased = true;
    if (isa<GotoStmt, IndirectGotoStmt>(node)) uses_.is_read_later = true;
    if (const auto* declarations = dyn_cast<DeclStmt>(node)) note_names(*declarations);
    visit_types(*node);

    const bool is_the_statement = node == &statement_;
    if (is_the_statement) visit_start(*node);
    is_inside_ |= is_the_statement;
    const auto* binary = dyn_cast<BinaryOperator>(node);
    if (isa<CompoundStmt>(node) || (binary && binary->isCommaOp()))
      visit_sequence(*node);
    else
      visit_branches(*node);
    if (is_the_statement) {
      is_inside_ = false;
      holds_result_ = true;
      ++times_met_;
    }
  }

  // What a loop reads before its first row may be what its last run left.
  void visit_start(const Stmt& loop) {
    if (const auto* counted = dyn_cast<ForStmt>(&loop)) visit(counted->getInit());
    if (const auto* ranged = dyn_cast<CXXForRangeStmt>(&loop)) {
      visit(ranged->getInit());
      visit(ranged->getRangeStmt());
    }
  }

  void visit_sequence(const Stmt& node) {
    // A jump can skip an assignment, so one counts only as far as the next label or the end of the block.
    bool on_any_path = holds_result_;
    for (const Stmt* child : node.children()) {
      if (isa<SwitchCase>(child)) holds_result_ = on_any_path;
      visit(child);
      on_any_path |= holds_result_;
    }
    if (isa<CompoundStmt>(node)) holds_result_ = on_any_path;
  }

  void note_names(const DeclStmt& declarations) {
    const auto is_namesake = [&](const NamedDecl* other) {
      return other && other != &variable_ && other->getDeclName() == variable_.getDeclName();
    };
    for (const Decl* declaration : declarations.decls()) {
      const auto* parts = dyn_cast<DecompositionDecl>(declaration);
      uses_.has_namesake |= is_namesake(dyn_cast<NamedDecl>(declaration)) ||
                            (parts && llvm::any_of(parts->bindings(), is_namesake));
    }
  }

  const ValueDecl& variable_;
  const Stmt& statement_;
  VariableUses uses_{false, false, false, false};
  bool holds_result_ = false;
  bool is_inside_ = false;
  int times_met_ = 0;  // the statement
};

}  // namespace

VariableUses find_uses(const ValueDecl& variable, const FunctionDecl& function, const Stmt& statement) {
  const auto* local = dyn_cast<VarDecl>(&variable);
  if (!local || local->getParentFunctionOrMethod() != &function) return {};
  const VariableUses uses = UseFinder(variable, statement).run(function);
  const bool is_own_object = local->hasLocalStorage() && !local->getType()->isReferenceType();
  return is_own_object ? uses : VariableUses{.has_namesake = uses.has_namesake};
}

}  // namespace quartet::compiler
