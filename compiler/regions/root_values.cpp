#include "compiler/regions/root_values.h"

#include "clang/AST/ExprCXX.h"
#include "compiler/source/syntax.h"
#include "llvm/ADT/PointerUnion.h"

namespace quartet::compiler {
namespace {

using namespace clang;

// A declaration stands for its value or result, a statement for whether its parts run.
using Point = llvm::PointerUnion<const Decl*, const Stmt*>;

// An element stands for its whole array.
const Decl* owner_of(const Expr& place) {
  const Expr& bare = *place.IgnoreParenImpCasts();
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(&bare)) return owner_of(*element->getBase());
  if (const auto* unary = dyn_cast<UnaryOperator>(&bare)) return owner_of(*unary->getSubExpr());
  const auto* call = dyn_cast<CXXOperatorCallExpr>(&bare);
  return call ? owner_of(*call->getArg(0)) : named_by(bare);
}

const Decl* assigned_by(const Stmt& node) {
  if (const auto* unary = dyn_cast<UnaryOperator>(&node))
    return unary->isIncrementDecrementOp() ? owner_of(*unary) : nullptr;
  if (const auto* binary = dyn_cast<BinaryOperator>(&node))
    return binary->isAssignmentOp() ? owner_of(*binary->getLHS()) : nullptr;
  const auto* call = dyn_cast<CXXOperatorCallExpr>(&node);
  return call && call->isAssignmentOp() ? owner_of(*call) : nullptr;
}

// The scalar that an argument or initialiser lets its receiver write, or null.
const Decl* lent_by(const Expr& argument) {
  const auto* address = dyn_cast<UnaryOperator>(argument.IgnoreParenImpCasts());
  const bool is_address = address && address->getOpcode() == UO_AddrOf;
  if (!is_address && !argument.isLValue()) return nullptr;
  const QualType type = is_address ? argument.getType()->getPointeeType() : argument.getType();
  return !type.isNull() && type->isScalarType() && !type.isConstQualified() ? owner_of(argument) : nullptr;
}

// As emplace_back and std::format do, which take any variable by reference and write none.
bool forwards_arguments(const FunctionDecl& callee) {
  const FunctionDecl* pattern = callee.getTemplateInstantiationPattern(false);
  return pattern && llvm::any_of(pattern->parameters(), [](const ParmVarDecl* parameter) {
           return parameter->getType().getNonPackExpansionType()->isRValueReferenceType();
         });
}

// What decides which of its parts run, or null.
const Expr* condition_of(const Stmt& node) {
  if (const auto* choice = dyn_cast<IfStmt>(&node)) return choice->getCond();
  if (const auto* cases = dyn_cast<SwitchStmt>(&node)) return cases->getCond();
  if (const auto* loop = dyn_cast<ForStmt>(&node)) return loop->getCond();
  if (const auto* loop = dyn_cast<WhileStmt>(&node)) return loop->getCond();
  if (const auto* loop = dyn_cast<DoStmt>(&node)) return loop->getCond();
  if (const auto* choice = dyn_cast<ConditionalOperator>(&node)) return choice->getCond();
  const auto* pair = dyn_cast<BinaryOperator>(&node);
  return pair && pair->isLogicalOp() ? pair->getLHS() : nullptr;
}

// The struct whose members a list gives one by one, or null.
const RecordDecl* filled_by(const Stmt& node) {
  const auto* list = dyn_cast<InitListExpr>(&node);
  const CXXRecordDecl* record = list ? list->getType()->getAsCXXRecordDecl() : nullptr;
  return record && record->getNumBases() == 0 && !list->isTransparent() ? record : nullptr;
}

bool may_jump(const Stmt& statement) {
  return llvm::any_of(substatements(statement), [](const Stmt* part) { return always_leaves(*part); });
}

// Links each point to those that it may decide.
class Flow {
 public:
  Flow(const std::vector<const FunctionDecl*>& functions, const CallGraph& calls)
      : calls_(calls), visible_(functions.begin(), functions.end()) {
    for (const FunctionDecl* function : functions) {
      function_ = function;
      if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function))
        for (const CXXCtorInitializer* member : constructor->inits()) {
          bind(member->getAnyMember(), *member->getInit());
          visit(*member->getInit(), nullptr);
        }
      visit(*function->getBody(), nullptr);
    }
  }

  std::set<Point> decided_by_root() const {
    std::set<Point> reached;
    for (std::vector<Point> pending = sources_; !pending.empty();) {
      const Point point = pending.back();
      pending.pop_back();
      if (!reached.insert(point).second) continue;
      for (auto [link, end] = links_.equal_range(point); link != end; ++link) pending.push_back(link->second);
    }
    return reached;
  }

 private:
  void link(Point from, Point to) {
    if (from && to) links_.emplace(from, to);
  }

  // What a visible function or a struct is given reaches only the parameter or member that takes it.
  void flow(const Stmt& value, Point to) {
    if (isa<LambdaExpr>(value) || filled_by(value)) return;
    link(named_by(value), to);
    if (!visible_.contains(callee_of(value))) {
      for (const Stmt* part : children_of(value)) flow(*part, to);
    } else if (const auto* call = dyn_cast<CallExpr>(&value)) {
      flow(*call->getCallee(), to);
    }
  }

  void bind(const Decl* receiver, const Expr& value) {
    flow(value, receiver);
    link(receiver, lent_by(value));
  }

  void write(const Decl* target, const Stmt& cause, const Stmt* control) {
    flow(cause, target);
    link(control, target);
    // Each call has its own locals, whichever ranks make it.
    const auto* local = dyn_cast<VarDecl>(target);
    if (!local || !local->hasLocalStorage() || local->getType()->isReferenceType() ||
        local->getDeclContext() != function_)
      link(function_->getBody(), target);
  }

  void meet(const Decl& declaration) {
    if (!met_.insert(&declaration).second) return;
    if (const auto* function = dyn_cast<FunctionDecl>(&declaration); function && is_root_test(*function)) {
      // Terms see through the call, to the variable behind it.
      sources_.emplace_back(&declaration);
      for_each_node(*function->getBody(), [&](const Stmt& node) { link(&declaration, named_by(node)); });
    }
    const Expr* initial = nullptr;
    if (const auto* variable = dyn_cast<VarDecl>(&declaration)) initial = variable->getAnyInitializer();
    if (const auto* field = dyn_cast<FieldDecl>(&declaration)) initial = field->getInClassInitializer();
    if (!initial) return;
    bind(&declaration, *initial);
    visit(*initial, nullptr);
  }

  void pass(const FunctionDecl& callee, llvm::ArrayRef<const Expr*> arguments, const Stmt& call,
            const Stmt* control) {
    const FunctionDecl* definition = callee.getDefinition();
    if (!visible_.contains(definition)) {
      for (const Expr* argument : arguments)
        if (const Decl* lent = lent_by(*argument); lent && !forwards_arguments(callee))
          write(lent, call, control);
      return;
    }
    link(control, definition->getBody());
    link(function_->getBody(), definition->getBody());
    if (isa<CXXOperatorCallExpr>(call) && isa<CXXMethodDecl>(callee)) arguments = arguments.drop_front();
    for (const auto& [parameter, argument] : llvm::zip(definition->parameters(), arguments))
      bind(parameter, *argument);
  }

  void follow_data(const Stmt& node, const Stmt* control) {
    if (const Decl* named = named_by(node)) meet(*named);
    if (const Decl* target = assigned_by(node)) write(target, node, control);
    if (const auto [callee, arguments] = call_at(node); callee) pass(*callee, arguments, node, control);
    if (const RecordDecl* record = filled_by(node))
      for (const auto& [field, item] : llvm::zip(record->fields(), cast<InitListExpr>(node).inits()))
        if (item) bind(field, *item);
    if (isa<ReturnStmt>(node)) {
      flow(node, function_->getCanonicalDecl());
      link(control, function_->getCanonicalDecl());
    }
  }

  // `control` is the nearest statement that decides whether this one runs. All ranks come to a forall, and
  // agree on what it leaves.
  void visit(const Stmt& node, const Stmt* control) {
    if (isa<LambdaExpr>(node) || calls_.forall_at(node)) return;
    if (control && calls_.runs_forall(node)) control = nullptr;
    follow_data(node, control);
    const Expr* condition = condition_of(node);
    const bool decides = condition && !calls_.runs_forall(node);
    if (decides) {
      flow(*condition, &node);
      link(control, &node);
    }
    for (const Stmt* part : children_of(node)) {
      visit(*part, decides && part != condition ? &node : control);
      if (!isa<CompoundStmt>(node)) continue;
      if (calls_.runs_forall(*part))
        control = nullptr;
      else if (isa<IfStmt>(part) && may_jump(*part))
        control = part;
    }
  }

  const CallGraph& calls_;
  const std::set<const FunctionDecl*> visible_;
  const FunctionDecl* function_ = nullptr;
  std::set<const Decl*> met_;
  std::vector<Point> sources_;
  std::multimap<Point, Point> links_;
};

}  // namespace

bool is_root_test(const FunctionDecl& function) {
  if (is_named(function, {"quartet_is_root"})) return true;
  return is_named(function, {"is_root"}) && function.hasBody() &&
         function.getQualifiedNameAsString() == "quartet::is_root";
}

RootValues::RootValues(const std::vector<const FunctionDecl*>& functions, const CallGraph& calls) {
  for (const Point point : Flow(functions, calls).decided_by_root()) {
    const auto* declaration = dyn_cast<const Decl*>(point);
    if (!declaration) continue;
    declarations_.insert(declaration);
    if (const auto* field = dyn_cast<FieldDecl>(declaration)) members_.insert(field->getNameAsString());
  }
}

bool RootValues::affect(const Stmt& expression) const {
  return any_node(expression, [&](const Stmt& node) { return declarations_.contains(named_by(node)); });
}

bool RootValues::affect(Term term) const {
  return contains(term, [&](Term part) {
    return (part->variable && declarations_.contains(part->variable->declaration)) ||
           (part->field && members_.contains(part->field->name));
  });
}

}  // namespace quartet::compiler
