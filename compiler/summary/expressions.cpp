// Expressions: values, addresses, conversions and operators.
#include <span>

#include "clang/AST/Attr.h"
#include "compiler/source/syntax.h"
#include "compiler/summary/evaluator.h"
#include "compiler/summary/variable_uses.h"

namespace quartet::compiler {
namespace {

using clang::dyn_cast;
using clang::Expr;
using clang::isa;
using clang::QualType;

// The expression inside one that changes nothing, or null.
const Expr* wrapped_by(const Expr* expression) {
  if (const auto* wrapper = dyn_cast<clang::ParenExpr>(expression)) return wrapper->getSubExpr();
  if (const auto* wrapper = dyn_cast<clang::FullExpr>(expression)) return wrapper->getSubExpr();
  if (const auto* wrapper = dyn_cast<clang::CXXDefaultArgExpr>(expression)) return wrapper->getExpr();
  if (const auto* wrapper = dyn_cast<clang::CXXDefaultInitExpr>(expression)) return wrapper->getExpr();
  if (const auto* wrapper = dyn_cast<clang::SubstNonTypeTemplateParmExpr>(expression))
    return wrapper->getReplacement();
  if (const auto* wrapper = dyn_cast<clang::CXXRewrittenBinaryOperator>(expression))
    return wrapper->getSemanticForm();
  if (const auto* list = dyn_cast<clang::InitListExpr>(expression); list && list->isTransparent())
    return list->getInit(0);
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(expression);
      unary && unary->getOpcode() == clang::UO_Extension)
    return unary->getSubExpr();
  const auto* cast = dyn_cast<clang::CastExpr>(expression);
  const bool is_idle =
      cast && llvm::is_contained({clang::CK_NoOp, clang::CK_ConstructorConversion,
                                  clang::CK_UserDefinedConversion, clang::CK_BuiltinFnToFnPtr},
                                 cast->getCastKind());
  return is_idle ? cast->getSubExpr() : nullptr;
}

}  // namespace

Term Evaluator::folded(const Expr* expression) {
  Expr::EvalResult result;
  if (!expression->EvaluateAsRValue(result, ast_) || result.HasSideEffects) return nullptr;
  if (result.Val.isInt() && result.Val.getInt().getBitWidth() <= 64)
    return terms_.constant(result.Val.getInt().extOrTrunc(64).getSExtValue());
  if (!result.Val.isFloat()) return nullptr;
  llvm::APFloat number = result.Val.getFloat();
  const Type* const type = type_of(expression);
  if (type->name == "float" || type->name == "double" || type->name == "long double")
    return terms_.make({.op = Op::literal, .type = type, .text = real_literal(number)});
  // Other types have no suffix that every compiler takes.
  bool is_inexact = false;
  number.convert(llvm::APFloat::IEEEdouble(), llvm::RoundingMode::NearestTiesToEven, &is_inexact);
  if (is_inexact) return machine_.unknown(type, {});
  return terms_.convert(type, terms_.make({.op = Op::literal,
                                           .type = declarations_.type(ast_.DoubleTy),
                                           .text = real_literal(number)}));
}

// The forms that pass on another expression's result, be it a value, an address or an object.
std::optional<Term> Evaluator::evaluate_transparent(const Expr* expression, Term destination) {
  const auto pass_on = [&](const Expr* inner) -> Term {
    if (!destination) return evaluate(inner);
    initialize(destination, inner);
    return destination;
  };
  if (const Expr* inner = wrapped_by(expression)) return pass_on(inner);
  if (const auto* temporary = dyn_cast<clang::CXXBindTemporaryExpr>(expression)) {
    check_destructor(temporary->getType(), temporary->getSourceRange());
    return pass_on(temporary->getSubExpr());
  }
  if (const auto* comma = dyn_cast<clang::BinaryOperator>(expression); comma && comma->isCommaOp()) {
    evaluate(comma->getLHS());
    return pass_on(comma->getRHS());
  }
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(expression))
    return machine_.branch(
        truth(choice->getCond()), [&] { return pass_on(choice->getTrueExpr()); },
        [&] { return pass_on(choice->getFalseExpr()); });
  if (const auto* block = dyn_cast<clang::StmtExpr>(expression);
      block && !block->getSubStmt()->body_empty()) {
    for (const clang::Stmt* statement : llvm::drop_end(block->getSubStmt()->body())) execute(statement);
    const clang::Stmt* last = block->getSubStmt()->body_back();
    return isa<Expr>(last) ? pass_on(clang::cast<Expr>(last)) : (execute(last), nullptr);
  }
  return std::nullopt;
}

Term Evaluator::evaluate(const Expr* expression) {
  if (expression->isGLValue()) return address(expression);
  if (type_of(expression)->is_scalar() || expression->getType()->isVoidType()) return value(expression);
  const Term object = new_local(expression, expression->getType());
  initialize(object, expression);
  return object;
}

Term Evaluator::read(const Expr* lvalue) {
  const auto* name = dyn_cast<clang::DeclRefExpr>(lvalue->IgnoreParens());
  const auto* variable = name ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  if (variable && variable->isUsableInConstantExpressions(ast_))
    if (const Term constant = folded(lvalue)) return constant;
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(lvalue->IgnoreParens())) {
    const auto arm = [&](const Expr* chosen) { return [this, chosen] { return value(chosen); }; };
    const Term chosen =
        machine_.branch(truth(choice->getCond()), arm(choice->getTrueExpr()), arm(choice->getFalseExpr()));
    return chosen ? chosen : machine_.unknown(type_of(lvalue));
  }
  const std::size_t first_access = summary_.accesses.size();
  const Term location = address(lvalue);
  const std::size_t first_own = summary_.accesses.size();
  const Term result = machine_.load(location, origin(location, *lvalue));
  // std::min returns a reference to an argument that it has read, so the argument's text serves this read
  // too.
  if (isa<clang::CallExpr>(lvalue->IgnoreParens()))
    for (Access& own : std::span(summary_.accesses).subspan(first_own))
      for (const Access& inner : std::span(summary_.accesses).subspan(first_access, first_own - first_access))
        if (inner.address == own.address) own.origin.lvalue = inner.origin.lvalue;
  return result;
}

Term Evaluator::value(const Expr* expression) {
  const Type* type = type_of(expression);
  if (expression->isGLValue()) return read(expression);
  if (!type->is_scalar() && !expression->getType()->isVoidType()) return unsupported(*expression);

  Term result = nullptr;
  if (const std::optional<Term> passed_on = evaluate_transparent(expression)) {
    result = *passed_on;
  } else if (const auto* conversion = dyn_cast<clang::CastExpr>(expression)) {
    result = cast(*conversion);
  } else if (const auto* prefixed = dyn_cast<clang::UnaryOperator>(expression)) {
    result = unary(*prefixed);
  } else if (const auto* infix = dyn_cast<clang::BinaryOperator>(expression)) {
    result = binary(*infix);
  } else if (const auto* invocation = dyn_cast<clang::CallExpr>(expression)) {
    result = call(*invocation, nullptr);
  } else if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(expression)) {
    result = construct(*construction, nullptr);
  } else if (isa<clang::CXXThisExpr>(expression)) {
    result = frame().closure ? captured_address(nullptr) : frame().self;
    if (!result) result = terms_.make({.op = Op::self, .type = type});
  } else if (const auto* list = dyn_cast<clang::InitListExpr>(expression); list && list->getNumInits() == 1) {
    result = value(list->getInit(0));
  } else if (list ||
             isa<clang::ImplicitValueInitExpr, clang::CXXScalarValueInitExpr, clang::CXXNullPtrLiteralExpr>(
                 expression)) {
    result = terms_.zero(type);
  } else {
    result = folded(expression);
    if (!result) result = unsupported(*expression);
  }
  return result ? result : machine_.unknown(type);
}

// In C, no cast makes a condition boolean.
Term Evaluator::truth(const Expr* condition) {
  const Term tested = value(condition);
  return condition->getType()->isBooleanType() || tested->type == terms_.boolean() ? tested
                                                                                   : terms_.is_true(tested);
}

Term Evaluator::address(const Expr* expression) {
  if (!expression->isGLValue()) return evaluate(expression);
  const Type* pointer = terms_.pointer_to(type_of(expression));

  Term result = nullptr;
  if (const std::optional<Term> passed_on = evaluate_transparent(expression)) {
    result = *passed_on;
  } else if (const auto* name = dyn_cast<clang::DeclRefExpr>(expression)) {
    result = variable_address(*name->getDecl(), *name);
  } else if (const auto* member = dyn_cast<clang::MemberExpr>(expression)) {
    result = member_address(*member);
  } else if (const auto* subscript = dyn_cast<clang::ArraySubscriptExpr>(expression)) {
    const Term base = value(subscript->getBase());
    result = terms_.element(base, value(subscript->getIdx()));
  } else if (const auto* conversion = dyn_cast<clang::CastExpr>(expression)) {
    result = cast(*conversion);
  } else if (const auto* prefixed = dyn_cast<clang::UnaryOperator>(expression)) {
    result = unary(*prefixed);
  } else if (const auto* infix = dyn_cast<clang::BinaryOperator>(expression);
             infix && infix->isAssignmentOp()) {
    result = assign(*infix);
  } else if (const auto* invocation = dyn_cast<clang::CallExpr>(expression)) {
    result = call(*invocation, nullptr);
  } else if (const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(expression)) {
    result = new_local(temporary, temporary->getType());
    initialize(result, temporary->getSubExpr());
  } else if (isa<clang::StringLiteral, clang::PredefinedExpr>(expression)) {
    result = new_local(expression, expression->getType());
  } else {
    result = unsupported(*expression);
  }
  // A null pointer has no type of its own.
  return result && result->type->kind == Type::Kind::pointer ? result : machine_.unknown(pointer);
}

// `variable` is null for `this`. Returns null if it is not a capture, or is best taken as the outer variable.
Term Evaluator::captured_address(const clang::ValueDecl* variable) {
  llvm::DenseMap<const clang::ValueDecl*, clang::FieldDecl*> fields;
  clang::FieldDecl* this_field = nullptr;
  clang::cast<clang::CXXMethodDecl>(frame().function)->getParent()->getCaptureFields(fields, this_field);
  const clang::FieldDecl* field = variable ? fields.lookup(variable) : this_field;
  if (!field) return nullptr;
  const bool is_indirect = variable ? field->getType()->isReferenceType() : field->getType()->isPointerType();

  // A lambda made earlier in this function stands for the function's own variables.
  const clang::FunctionDecl& function = *frames_[0].function;
  const clang::ValueDecl* holder = declarations_.declaration_of(frame().closure);
  if (!options_.places_captures && holder && holder->getDeclContext() == &function &&
      field->getParent()->getDeclContext() == &function) {
    if (!variable && is_indirect) return nullptr;
    if (variable && variable->getDeclContext() == &function && !variable->isInitCapture() &&
        !find_uses(*variable, function, statement_).has_namesake &&
        (is_indirect || variable->getType().isConstQualified()))
      return nullptr;
  }
  const Term slot = terms_.member(frame().closure, declarations_.field(*field));
  return is_indirect ? machine_.load(slot, {}) : slot;
}

Term Evaluator::variable_address(const clang::ValueDecl& variable, const Expr& use) {
  if (const auto known = frame().variables.find(&variable); known != frame().variables.end())
    return known->second;
  if (const Term captured = frame().closure ? captured_address(&variable) : nullptr) return captured;
  const auto* object = dyn_cast<clang::VarDecl>(&variable);
  if (object && object->getType()->isScalarType() && object->isUsableInConstantExpressions(ast_))
    if (const Term constant = folded(&use)) {
      const Term copy = new_local(&use, object->getType());
      machine_.store(copy, constant, {});
      return copy;
    }
  if (object && (object->getTLSKind() != clang::VarDecl::TLS_None ||
                 object->hasAttr<clang::OMPThreadPrivateDeclAttr>()))
    obstruct(Obstacle::Kind::serial, use.getSourceRange(),
             "each thread has its own '" + object->getNameAsString() + "'");
  if (variable.getType().getCanonicalType()->isVariablyModifiedType())
    obstruct(Obstacle::Kind::serial, use.getSourceRange(),
             "generated code cannot share the variable-length array '" + variable.getNameAsString() + "'",
             true);
  Variable* outer = declarations_.outer(variable);
  if (is_in_helper()) {
    outer->is_shadowable = false;
    // Where the statement stands, the name of a local variable that a lambda uses may mean another.
    if (variable.getParentFunctionOrMethod() &&
        find_uses(variable, *frames_[0].function, statement_).has_namesake)
      outer->name.clear();
  }
  return terms_.address(outer);
}

Term Evaluator::member_address(const clang::MemberExpr& expression) {
  const Term object = expression.isArrow() ? value(expression.getBase()) : address(expression.getBase());
  const auto* declared = dyn_cast<clang::FieldDecl>(expression.getMemberDecl());
  if (!declared) return variable_address(*expression.getMemberDecl(), expression);
  Field* field = declarations_.field(*declared);
  if (!is_in_helper() && !expression.hasQualifier() && !field->name.empty() && !declared->isBitField())
    field->is_accessible = field->is_named_directly = true;
  const Term slot = terms_.member(object, field);
  return field->is_reference ? machine_.load(slot, {expression.getExprLoc()}) : slot;
}

Term Evaluator::convert(Term value, QualType from, QualType to) {
  const Type *source = declarations_.type(from), *target = declarations_.type(to);
  if (source == target || target->kind == Type::Kind::pointer) return value;
  if (target->kind == Type::Kind::boolean) return terms_.is_true(value);
  if (!source->is_number() || !target->is_number()) return machine_.unknown(target, {value});
  if (source->is_integer() && target->is_integer()) {
    const bool fits = target->bytes == 8 ||
                      (source->is_signed == target->is_signed && target->bytes >= source->bytes) ||
                      (target->is_signed && target->bytes > source->bytes);
    return fits ? value : terms_.convert(target, value);
  }
  return terms_.convert(target, value, source->is_wide_unsigned());
}

Term Evaluator::cast_class(const clang::CastExpr& expression, Term object) {
  const bool is_upward = expression.getCastKind() != clang::CK_BaseToDerived;
  const QualType most_derived = (is_upward ? expression.getSubExpr() : &expression)->getType();
  const clang::CXXRecordDecl* derived = most_derived->isPointerType()
                                            ? most_derived->getPointeeCXXRecordDecl()
                                            : most_derived->getAsCXXRecordDecl();
  std::vector<std::pair<const clang::CXXRecordDecl*, const clang::CXXRecordDecl*>> steps;
  for (const clang::CXXBaseSpecifier* specifier : expression.path()) {
    steps.emplace_back(derived->getDefinition(), specifier->getType()->getAsCXXRecordDecl()->getDefinition());
    derived = steps.back().second;
  }
  if (!is_upward) std::ranges::reverse(steps);
  for (const auto& [lower, upper] : steps) {
    const Field* base = declarations_.base(*lower, *upper);
    const Field* back = base->offset == Field::kUnplaced ? nullptr : declarations_.derived(*lower, *upper);
    const bool undoes = object->op == Op::member && object->field == (is_upward ? back : base);
    object = undoes ? (*object)[0] : terms_.member(object, is_upward ? base : back);
  }
  return object;
}

Term Evaluator::cast(const clang::CastExpr& expression) {
  const Expr* operand = expression.getSubExpr();
  switch (expression.getCastKind()) {
    case clang::CK_LValueToRValue:
      return read(operand);
    case clang::CK_ToVoid:
      return evaluate(operand);
    case clang::CK_ArrayToPointerDecay:
      return terms_.first(address(operand));
    case clang::CK_FunctionToPointerDecay:
      return address(operand);
    case clang::CK_NullToPointer:
      return terms_.constant(0);
    case clang::CK_DerivedToBase:
    case clang::CK_UncheckedDerivedToBase:
    case clang::CK_BaseToDerived:
      return cast_class(expression, evaluate(operand));
    case clang::CK_BitCast:
    case clang::CK_LValueBitCast: {
      const Term pointer = evaluate(operand);
      const Type* target =
          expression.isGLValue() ? terms_.pointer_to(type_of(&expression)) : type_of(&expression);
      if (pointer->type == target || expression.getType()->isVoidPointerType()) return pointer;
      if (AccessPath(pointer).variable() && is_cell(pointer))
        obstruct(Obstacle::Kind::serial, expression.getSourceRange(), "it reinterprets a variable", true);
      return terms_.convert(target, pointer);
    }
    case clang::CK_IntegralCast:
    case clang::CK_IntegralToBoolean:
    case clang::CK_IntegralToFloating:
    case clang::CK_FloatingCast:
    case clang::CK_FloatingToBoolean:
    case clang::CK_FloatingToIntegral:
    case clang::CK_PointerToBoolean:
    case clang::CK_PointerToIntegral:
      return convert(value(operand), operand->getType(), expression.getType());
    case clang::CK_IntegralToPointer:
      return machine_.unknown(type_of(&expression), {value(operand)});
    case clang::CK_LValueToRValueBitCast:
      machine_.touch_span(Span::read, address(operand), terms_.constant(1), {expression.getExprLoc()});
      return nullptr;
    default:
      return unsupported(expression);
  }
}

}  // namespace quartet::compiler
