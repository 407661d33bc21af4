#include "compiler/summary/summary.h"

#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"
#include "compiler/source/diagnostics.h"
#include "compiler/source/syntax.h"
#include "compiler/summary/evaluator.h"

namespace quartet::compiler {
namespace {

// Statements run for one summary. Each level of loop nesting triples the work, so this bounds compile time.
constexpr std::int64_t kMostSteps = 400'000;

// Not the result of an assignment or of std::move, whose text holds that of another access.
bool is_plain_lvalue(const clang::Expr& lvalue) {
  const clang::Expr* bare = lvalue.IgnoreParenImpCasts();
  const auto* unary = clang::dyn_cast<clang::UnaryOperator>(bare);
  const auto* overloaded = clang::dyn_cast<clang::CXXOperatorCallExpr>(bare);
  return bare->isLValue() && !clang::isa<clang::BinaryOperator>(bare) &&
         !(unary && unary->isIncrementDecrementOp()) && !(overloaded && overloaded->isAssignmentOp());
}

bool has_may_alias(const clang::Expr& lvalue) {
  clang::QualType type = lvalue.getType();
  if (type->isPointerType() && lvalue.isPRValue()) type = type->getPointeeType();  // before an arrow
  for (const auto* name = type->getAs<clang::TypedefType>(); name;
       name = name->desugar()->getAs<clang::TypedefType>())
    if (name->getDecl()->hasAttr<clang::MayAliasAttr>()) return true;
  if (const clang::TagDecl* tag = type->getAsTagDecl(); tag && tag->hasAttr<clang::MayAliasAttr>())
    return true;
  const auto* member = clang::dyn_cast<clang::MemberExpr>(lvalue.IgnoreParens());
  return member && has_may_alias(*member->getBase());
}

bool names_variable_after(const clang::Stmt& node, clang::SourceLocation start) {
  if (const auto* name = clang::dyn_cast<clang::DeclRefExpr>(&node);
      name && name->getDecl()->getParentFunctionOrMethod()) {
    const clang::SourceManager& sources = name->getDecl()->getASTContext().getSourceManager();
    return !sources.isBeforeInTranslationUnit(name->getDecl()->getLocation(), start);
  }
  return llvm::any_of(node.children(),
                      [&](const clang::Stmt* child) { return child && names_variable_after(*child, start); });
}

// An edit inside a pack expansion would apply to every element.
void disown_expanded_text(Summary& summary, const Pattern& pattern) {
  const auto disown = [&](clang::SourceRange& text) {
    if (pattern.is_expanded(text.getBegin())) text = {};
  };
  for (Access& access : summary.accesses) {
    disown(access.origin.lvalue);
    disown(access.origin.assignment);
  }
  for (Loop& loop : summary.loops) {
    disown(loop.returned_by);
    std::erase_if(loop.assigned,
                  [&](const auto& each) { return pattern.is_expanded(each.second.getBegin()); });
    if (!loop.is_in_helper && pattern.is_expanded(loop.range.getBegin()))
      summary.obstacles.push_back(
          {Obstacle::Kind::serial, loop.range, "a pack expansion repeats one of its loops", true});
  }
}

}  // namespace

const Carried* Loop::find(Term cell) const {
  const auto found = std::ranges::find(carried, cell, &Carried::cell);
  return found == carried.end() ? nullptr : &*found;
}

bool Summary::is_inside(int inner, int outer) const {
  while (inner != outer && inner != kNoLoop) inner = loops[inner].context.loop;
  return inner == outer;
}

const Loop* Summary::own_loop() const {
  const auto found = std::ranges::find(loops, false, &Loop::is_in_helper);
  return found == loops.end() ? nullptr : &*found;
}

Evaluator::Evaluator(Summary& summary, const clang::FunctionDecl& function, const clang::Stmt& statement,
                     const SummaryOptions& options)
    : summary_(summary),
      options_(options),
      terms_(*summary.terms),
      statement_(statement),
      ast_(function.getASTContext()),
      declarations_(terms_, function, statement, options.places_captures),
      machine_(summary),
      frames_{{.function = &function}} {}

void Evaluator::make_private(const clang::ValueDecl& variable) {
  const Term address =
      new_local(&variable, variable.getType().getNonReferenceType(), variable.getNameAsString());
  address->variable->level = 1;
  frame().variables[&variable] = address;
}

void Evaluator::run() {
  for (const clang::ValueDecl* variable : options_.privates) make_private(*variable);
  execute(&statement_);
  summary_.has_closure = declarations_.has_met_closure();
  disown_expanded_text(summary_, declarations_.pattern());
  // Its checks are what the build is for, and its iterators register themselves in shared lists.
  if (has_debug_container_) {
    for (Obstacle& obstacle : summary_.obstacles)
      if (obstacle.kind == Obstacle::Kind::unseen_call) obstacle.kind = Obstacle::Kind::serial;
    summary_.obstacles.push_back(
        {Obstacle::Kind::serial, statement_.getBeginLoc(), "it uses the containers of the debug mode"});
  }
  if (steps_ > kMostSteps)
    summary_.obstacles.push_back(
        {Obstacle::Kind::serial, statement_.getBeginLoc(), "it is too large to analyse"});
  for (const Jump& jump : jumps_) {
    // What is left of a jump to a label inside the statement went backwards, and was not followed.
    const auto* label = static_cast<const clang::LabelDecl*>(jump.label);
    if (label && ast_.getSourceManager().isPointWithin(label->getLocation(), statement_.getBeginLoc(),
                                                       statement_.getEndLoc()))
      summary_.obstacles.push_back({Obstacle::Kind::serial, jump.where, "it jumps backwards"});
    else
      summary_.obstacles.push_back(
          {Obstacle::Kind::jump, jump.where, "this jumps out of the row loop", true});
  }
  for (const Loop& loop : summary_.loops)
    if (loop.depth == 1 && !loop.is_in_helper && loop.first_break.isValid())
      summary_.obstacles.push_back(
          {Obstacle::Kind::jump, loop.first_break, "this jumps out of the row loop", true});
}

bool Evaluator::is_running() { return !is_abandoning_ && ++steps_ <= kMostSteps; }

Origin Evaluator::origin(Term address, const clang::Expr& lvalue, const clang::Expr* assignment) {
  Origin origin{.location = lvalue.getExprLoc(), .ignores_type = has_may_alias(lvalue)};
  if (lvalue.getType().isVolatileQualified())
    obstruct(Obstacle::Kind::serial, lvalue.getSourceRange(), "it uses a volatile object");
  if (Variable* variable = assignment ? address->variable : nullptr) {
    const auto* name = clang::dyn_cast<clang::DeclRefExpr>(lvalue.IgnoreParenImpCasts());
    if (is_in_helper() || !name || name->getDecl()->getNameAsString() != variable->name)
      variable->is_assigned_by_alias = true;
  }
  if (assignment && machine_.loop != kNoLoop && is_plain_lvalue(lvalue) &&
      !lvalue.HasSideEffects(ast_, false)) {
    Loop& loop = summary_.loops[machine_.loop];
    if (is_within(lvalue.getBeginLoc(), loop.range, *frame().function) &&
        !names_variable_after(lvalue, loop.range.getBegin()))
      loop.assigned.emplace(address, lvalue.getSourceRange());
  }
  if (!is_in_helper()) {
    if (is_plain_lvalue(lvalue)) origin.lvalue = lvalue.getSourceRange();
    if (assignment) origin.assignment = assignment->getSourceRange();
  } else if (const Frame& called = frames_[1]; called.is_library) {
    origin.location = called.call->getExprLoc();
    if (const auto text = called.argument_text.find(address); text != called.argument_text.end())
      origin.lvalue = text->second;
  }
  return origin;
}

void Evaluator::obstruct(Obstacle::Kind kind, clang::SourceRange where, std::string reason,
                         bool is_harmless) {
  if (machine_.state.is_dead) return;
  summary_.obstacles.push_back({kind, where, std::move(reason), is_harmless, machine_.loop});
  is_abandoning_ = is_abandoning_ || (kind != Obstacle::Kind::serial && is_in_helper() && frame().is_library);
}

Term Evaluator::unsupported(const clang::Expr& expression) {
  const clang::SourceRange where = expression.getSourceRange();
  if (clang::isa<clang::CXXThrowExpr>(expression))
    obstruct(Obstacle::Kind::may_throw, where, "this throws an exception", true);
  else if (clang::isa<clang::CXXNewExpr, clang::CXXDeleteExpr>(expression))
    obstruct(Obstacle::Kind::unseen_call, where, "this allocates or frees memory");
  else if (clang::isa<clang::AtomicExpr>(expression))
    obstruct(Obstacle::Kind::serial, where, "it uses an atomic operation");
  else
    obstruct(Obstacle::Kind::serial, where, "it uses a kind of expression that is not analysed");
  if (const auto* freeing = clang::dyn_cast<clang::CXXDeleteExpr>(&expression)) free(*freeing);
  const Type* type = type_of(&expression);
  return machine_.unknown(expression.isGLValue() ? terms_.pointer_to(type) : type);
}

Summary summarize(const clang::Stmt& statement, const clang::FunctionDecl& function,
                  const SummaryOptions& options) {
  Summary summary;
  Evaluator(summary, function, statement, options).run();
  for (int id = 0; id < std::ssize(summary.loops); ++id) {
    const Loop& loop = summary.loops[id];
    invariant(loop.context.loop < id && loop.condition && loop.leaves,
              "a loop is finished, and follows the one around it");
  }
  for (const Access& access : summary.accesses)
    invariant(access.context.loop < std::ssize(summary.loops), "an access lies in a loop of its summary");
  return summary;
}

}  // namespace quartet::compiler
