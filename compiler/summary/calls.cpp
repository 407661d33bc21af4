// Calls: finding the callee, and running its body in place.
#include <utility>

#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"
#include "compiler/source/syntax.h"
#include "compiler/summary/evaluator.h"

namespace quartet::compiler {
namespace {

using clang::dyn_cast;
using clang::dyn_cast_or_null;
using clang::Expr;
using clang::FunctionDecl;
using clang::QualType;

std::string quoted_name(const FunctionDecl& function) {
  return "'" +
         (is_in_companion(function) ? function.getNameAsString() : function.getQualifiedNameAsString()) + "'";
}

// Null if only the object knows.
const FunctionDecl* overrider(const clang::CXXMethodDecl& method, const clang::CallExpr& call,
                              const Expr& object) {
  const auto* member = dyn_cast<clang::MemberExpr>(call.getCallee()->IgnoreParens());
  if (!method.isVirtual() || (member && member->hasQualifier())) return &method;
  const clang::CXXMethodDecl* known = method.getDevirtualizedMethod(&object, false);
  return known == &method ? known : nullptr;
}

// Of libstdc++ under _GLIBCXX_DEBUG.
bool is_of_debug_mode(const FunctionDecl& function) {
  const auto* space = dyn_cast<clang::NamespaceDecl>(function.getEnclosingNamespaceContext());
  return space && is_named(*space, {"__debug", "__gnu_debug"});
}

}  // namespace

Term Evaluator::call(const clang::CallExpr& expression, Term result) {
  if (is_in_helper() || !expression.isPRValue()) return dispatch(expression, result);
  const Machine::Checkpoint before = machine_.checkpoint();
  const Term returned = dispatch(expression, result);
  // A default argument lies outside the statement's text.
  if (returned && returned->op == Op::after && std::cmp_greater_equal(returned->number, before.loops) &&
      machine_.has_only_read_since(before) &&
      ast_.getSourceManager().isPointWithin(expression.getBeginLoc(), statement_.getBeginLoc(),
                                            statement_.getEndLoc()))
    summary_.loops[returned->number].returned_by = expression.getSourceRange();
  return returned;
}

Term Evaluator::dispatch(const clang::CallExpr& expression, Term result) {
  if (clang::isa<clang::CXXPseudoDestructorExpr>(expression.getCallee()->IgnoreParens())) return nullptr;
  Call call{.expression = &expression, .callee = expression.getDirectCallee(), .result = result};
  if (call.callee && expression.getNumArgs() == 0 && call.callee->isConstexpr() &&
      !call.callee->isCXXInstanceMember())
    if (const Term constant = expression.isPRValue() ? folded(&expression) : nullptr) return constant;
  call.argument_expressions.assign(expression.arg_begin(), expression.arg_end());

  const auto* method = dyn_cast_or_null<clang::CXXMethodDecl>(call.callee);
  const Expr* object = nullptr;
  if (const auto* on_member = dyn_cast<clang::CXXMemberCallExpr>(&expression)) {
    object = on_member->getImplicitObjectArgument();
  } else if (method && clang::isa<clang::CXXOperatorCallExpr>(expression) &&
             !method->isExplicitObjectMemberFunction()) {
    object = expression.getArg(0);
    call.argument_expressions.erase(call.argument_expressions.begin());
  } else if (!call.callee) {
    call.callee =
        dyn_cast_or_null<FunctionDecl>(declarations_.declaration_of(evaluate(expression.getCallee())));
  } else if (expression.getCallee()->HasSideEffects(ast_)) {
    evaluate(expression.getCallee());  // as in `next().static_method()`
  }

  // An assignment's right side is evaluated first.
  const auto* as_operator = dyn_cast<clang::CXXOperatorCallExpr>(&expression);
  const bool is_assignment = as_operator && as_operator->isAssignmentOp();
  if (is_assignment) bind_arguments(call);
  if (object) call.self = object->getType()->isPointerType() ? value(object) : address(object);
  if (!is_assignment) bind_arguments(call);

  if (object && method && !overrider(*method, expression, *object))
    return unseen(call, quoted_name(*method) + " is virtual, so its effects are unknown");
  if (!call.callee) return unseen(call, "the effects of a call through a pointer are unknown");
  return invoke(call);
}

Term Evaluator::construct(const clang::CXXConstructExpr& expression, Term object) {
  Call call{.expression = &expression, .callee = expression.getConstructor(), .self = object};
  call.argument_expressions.assign(expression.arg_begin(), expression.arg_end());
  bind_arguments(call);
  if (object && expression.requiresZeroInitialization())
    copy(object, nullptr, expression.getType(), expression);
  if (object && expression.getType()->isArrayType()) {
    const Type* element = declarations_.type(ast_.getBaseElementType(expression.getType()));
    if (!call.callee->isTrivial() && !element->is_number()) unsupported(expression);
    return nullptr;
  }
  return invoke(call);
}

void Evaluator::bind_arguments(Call& call) {
  for (const Expr* argument : call.argument_expressions) call.arguments.push_back(evaluate(argument));
}

Term Evaluator::invoke(const Call& call) {
  if (machine_.state.is_dead || !is_running()) return no_result(call);
  has_debug_container_ |= is_of_debug_mode(*call.callee);
  if (const auto result = call_builtin(call)) return *result;
  if (const auto result = call_sort(call)) return *result;
  if (const auto result = call_complex(call)) return *result;

  const FunctionDecl& callee = *call.callee;
  if (const auto* method = dyn_cast<clang::CXXMethodDecl>(&callee); method && method->isTrivial()) {
    if (!call.arguments.empty())
      copy(call.self, call.arguments[0], type_declared_by(*method->getParent()), *call.expression);
    return call.self;
  }
  if (clang::isa<clang::CXXDestructorDecl>(callee))
    return unseen(call, "a destructor's effects cannot be followed");
  const FunctionDecl* definition = nullptr;
  if (callee.isDefined(definition) && definition->hasSkippedBody())
    return unseen(call, "Clang cannot read " + quoted_name(callee) + " as the host compiler does",
                  Obstacle::Kind::serial);
  if (!callee.getBody(definition) || callee.isVariadic() ||
      (options_.is_skipped && options_.is_skipped(*definition))) {
    if (callee.hasAttr<clang::ConstAttr>()) return no_result(call, call.arguments);
    return unseen(call, "the body of " + quoted_name(callee) + " is not visible, so its effects are unknown");
  }
  if (definition->isWeak())
    return unseen(call, quoted_name(callee) + " is weak, so the linker may replace it");
  if (llvm::any_of(llvm::drop_begin(frames_), [&](const Frame& open) { return open.function == definition; }))
    return unseen(call, quoted_name(callee) + " is recursive, so its effects are unknown");

  const bool is_library = ast_.getSourceManager().isInSystemHeader(definition->getLocation());
  if (!is_library || (is_in_helper() && frame().is_library)) return enter(call, *definition);

  // A library function is all or nothing: its insides mean little to the user.
  if (const auto tried = impassable_.find(definition); tried != impassable_.end())
    return unseen(call, tried->second);
  const Machine::Checkpoint before = machine_.checkpoint();
  const Term result = enter(call, *definition);
  if (!std::exchange(is_abandoning_, false)) return result;
  const bool throws = summary_.obstacles.size() > before.obstacles &&
                      summary_.obstacles.back().kind == Obstacle::Kind::may_throw;
  machine_.restore(before);
  impassable_[definition] =
      quoted_name(callee) + (throws ? " may throw an exception" : " has effects that cannot be followed");
  return unseen(call, impassable_[definition]);
}

Term Evaluator::enter(const Call& call, const FunctionDecl& definition) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&definition);
  const bool is_lambda =
      method && method->getParent()->isLambda() && method->getOverloadedOperator() == clang::OO_Call;
  Frame called{.function = &definition, .call = call.expression};
  called.id = frame_ids_.try_emplace({frame().id, call.expression}, frame_ids_.size() + 1).first->second;
  called.is_library = ast_.getSourceManager().isInSystemHeader(definition.getLocation());
  (is_lambda ? called.closure : called.self) = call.self;
  frames_.push_back(std::move(called));

  for (const auto& [parameter, argument, text] :
       llvm::zip(definition.parameters(), call.arguments, call.argument_expressions)) {
    Term location = argument;
    if (parameter->getType()->isReferenceType()) {
      frame().argument_text[argument] = text->getSourceRange();
    } else if (declarations_.type(parameter->getType())->is_scalar()) {
      location = new_local(parameter, parameter->getType(), parameter->getNameAsString());
      machine_.store(location, argument, {});
    }
    frame().variables[parameter] = location;
  }
  const QualType returned = definition.getReturnType();
  const bool returns_scalar = declarations_.type(returned)->is_scalar();
  frame().result = returns_scalar ? new_local(&definition, returned) : call.result;

  const std::size_t first_jump = jumps_.size();
  const Guard guard = machine_.state.guard;
  if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&definition))
    run_member_initializers(*constructor);
  execute(definition.getBody());
  for (std::size_t k = first_jump; k < jumps_.size(); ++k)
    if (jumps_[k].kind == Jump::Kind::to_label)
      obstruct(Obstacle::Kind::serial, jumps_[k].where, "it jumps backwards");
  land(machine_, jumps_, first_jump, [](const Jump&) { return true; });
  machine_.state.guard = guard;

  const Term result = returns_scalar ? machine_.load(frame().result, {}) : call.result;
  for (const Variable* local : frame().locals) machine_.forget(local);
  frames_.pop_back();
  return result;
}

void Evaluator::run_member_initializers(const clang::CXXConstructorDecl& constructor) {
  const Term self = frame().self;
  for (const clang::CXXCtorInitializer* initializer : constructor.inits()) {
    if (initializer->isBaseInitializer()) {
      const clang::CXXRecordDecl& base = *initializer->getBaseClass()->getAsCXXRecordDecl();
      initialize(terms_.member(self, declarations_.base(*constructor.getParent(), base)),
                 initializer->getInit());
    } else if (initializer->isDelegatingInitializer()) {
      initialize(self, initializer->getInit());
    } else {
      Term object = self;
      if (const clang::IndirectFieldDecl* nested = initializer->getIndirectMember())
        for (const clang::NamedDecl* step : nested->chain().drop_back())
          object = terms_.member(object, declarations_.field(*clang::cast<clang::FieldDecl>(step)));
      initialize_member(object, *initializer->getAnyMember(), initializer->getInit());
    }
  }
}

Term Evaluator::no_result(const Call& call, std::vector<Term> operands) {
  if (call.result) machine_.touch_span(Span::written, call.result, terms_.constant(1), {});
  const Type* type = type_of(call.expression);
  const Term result =
      machine_.unknown(call.expression->isGLValue() ? terms_.pointer_to(type) : type, std::move(operands));
  if (call.result) machine_.use(Use::Kind::escape, result);
  return result;
}

// An iterator or a view hands over what it points at, however deeply that is wrapped.
std::vector<std::pair<Term, bool>> Evaluator::pointers_in(Term object, const clang::RecordDecl& record) {
  std::vector<std::pair<Term, bool>> pointers;
  for (const clang::FieldDecl* field : record.fields()) {
    const Term slot = terms_.member(object, declarations_.field(*field));
    if (const QualType pointee = field->getType()->getPointeeType(); !pointee.isNull())
      pointers.emplace_back(machine_.load(slot, {}), !pointee.isConstQualified());
    else if (const clang::RecordDecl* inner = field->getType()->getAsRecordDecl())
      llvm::append_range(pointers, pointers_in(slot, *inner));
  }
  return pointers;
}

// The callee may read whatever it is handed, and write what is not const.
Term Evaluator::unseen(const Call& call, std::string reason, Obstacle::Kind kind) {
  obstruct(kind, call.expression->getSourceRange(), std::move(reason), touches_only_arguments(call));
  const Origin here = origin_of(call);
  const auto hand_over = [&](Term pointer, bool is_writable, Term count) {
    if (pointer->type->kind != Type::Kind::pointer) return;
    if (is_writable)
      machine_.touch_span(Span::guessed, pointer, count, here);
    else if (AccessPath(pointer).variable() && is_cell(pointer))
      machine_.touch_span(Span::read, pointer, terms_.constant(1), here);
    if (!is_writable) machine_.use(Use::Kind::lent, pointer, count);
  };

  const auto* method = dyn_cast_or_null<clang::CXXMethodDecl>(call.callee);
  if (call.self) hand_over(call.self, !method || !method->isConst(), terms_.constant(1));
  for (const auto& [argument, text] : llvm::zip(call.arguments, call.argument_expressions)) {
    machine_.use(Use::Kind::escape, argument);
    const QualType type = text->getType();
    if (text->isGLValue()) {
      hand_over(argument, !type.isConstQualified(), terms_.constant(1));
    } else if (type->isPointerType()) {
      hand_over(argument, !type->getPointeeType().isConstQualified(), nullptr);
    } else if (type->isRecordType() && !type_of(text)->is_scalar()) {
      for (const auto& [pointer, is_writable] : pointers_in(argument, *type->getAsRecordDecl()))
        hand_over(pointer, is_writable, nullptr);
      hand_over(argument, false, nullptr);
    }
  }
  // A stream's operators and an assignment return the object that they were given.
  if (call.expression->isGLValue()) {
    const Term object = call.self || call.arguments.empty() ? call.self : call.arguments[0];
    if (object && object->type->element == type_of(call.expression) &&
        clang::isa<clang::CXXOperatorCallExpr>(call.expression))
      return object;
  }
  return no_result(call);
}

}  // namespace quartet::compiler
