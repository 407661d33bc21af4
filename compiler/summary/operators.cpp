// The built-in operators.
#include "compiler/summary/evaluator.h"

namespace quartet::compiler {

using clang::BinaryOperatorKind;
using clang::Expr;
using clang::QualType;

Term Evaluator::unary(const clang::UnaryOperator& expression) {
  const Expr* operand = expression.getSubExpr();
  const QualType type = operand->getType();
  if (expression.isIncrementDecrementOp()) {
    const QualType computed = ast_.isPromotableIntegerType(type) ? ast_.getPromotedIntegerType(type) : type;
    const Term location = address(operand);
    const Term old = machine_.load(location, origin(location, *operand));
    const Term one =
        type->isFloatingType() ? terms_.convert(type_of(operand), terms_.constant(1)) : terms_.constant(1);
    const Term next =
        arithmetic(expression.isIncrementOp() ? clang::BO_Add : clang::BO_Sub, computed, old, one);
    const Term stored = convert(next, computed, type);
    machine_.store(location, stored, origin(location, *operand, &expression));
    return expression.isGLValue() ? location : expression.isPrefix() ? stored : old;
  }
  switch (expression.getOpcode()) {
    case clang::UO_AddrOf:
      return expression.getType()->isMemberPointerType() ? unsupported(expression) : address(operand);
    case clang::UO_Deref:
    case clang::UO_Plus:
      return value(operand);
    case clang::UO_LNot:
      return terms_.logical_not(truth(operand));
    case clang::UO_Not:
      return arithmetic(clang::BO_Sub, type, terms_.constant(-1), value(operand));
    case clang::UO_Minus:
      if (!type->isFloatingType()) return arithmetic(clang::BO_Sub, type, terms_.constant(0), value(operand));
      return terms_.negate(type_of(operand), value(operand));
    default:
      return unsupported(expression);
  }
}

Term Evaluator::binary(const clang::BinaryOperator& expression) {
  const Expr *left = expression.getLHS(), *right = expression.getRHS();
  if (expression.isPtrMemOp() || expression.getOpcode() == clang::BO_Cmp) return unsupported(expression);
  if (expression.isAssignmentOp()) return assign(expression);
  const Term a = expression.isLogicalOp() ? truth(left) : value(left);
  if (expression.isLogicalOp()) {
    const bool is_and = expression.getOpcode() == clang::BO_LAnd;
    const Term needs_right = is_and ? a : terms_.logical_not(a);
    const Term b = machine_.branch(needs_right, [&] { return truth(right); }, [] { return nullptr; });
    if (!b) return terms_.constant(!is_and);
    return is_and ? terms_.all({a, b}) : terms_.either(a, b);
  }
  const Term b = value(right);
  if (expression.isComparisonOp()) return compare(expression.getOpcode(), type_of(left), a, b);
  if (right->getType()->isPointerType())
    return left->getType()->isPointerType() ? terms_.distance(a, b) : terms_.element(b, a);
  return arithmetic(expression.getOpcode(), left->getType(), a, b);
}

Term Evaluator::assign(const clang::BinaryOperator& expression) {
  const Expr* target = expression.getLHS();
  Term result = value(expression.getRHS());
  const Term location = address(target);
  if (const auto* update = clang::dyn_cast<clang::CompoundAssignOperator>(&expression)) {
    const QualType computed = update->getComputationLHSType();
    const Term old = convert(machine_.load(location, origin(location, *target)), target->getType(), computed);
    const BinaryOperatorKind op = clang::BinaryOperator::getOpForCompoundAssignment(update->getOpcode());
    result =
        convert(arithmetic(op, computed, old, result), update->getComputationResultType(), target->getType());
  }
  if (target->refersToBitField() && !AccessPath(location).is_local())
    obstruct(Obstacle::Kind::serial, target->getSourceRange(), "it writes a bit-field", true);
  machine_.store(location, result, origin(location, *target, &expression));
  return expression.isGLValue() ? location : result;  // C gives the value
}

Term Evaluator::arithmetic(BinaryOperatorKind op, QualType operands, Term a, Term b) {
  const Type* type = declarations_.type(operands);
  if (type->kind == Type::Kind::pointer)
    return terms_.element(a, op == clang::BO_Sub ? terms_.subtract(terms_.constant(0), b) : b);
  if (type->is_floating()) return terms_.binary(clang::BinaryOperator::getOpcodeStr(op).str(), type, a, b);
  if (!type->is_integer()) return machine_.unknown(type, {a, b});

  const Term result = integer_arithmetic(op, type, a, b);
  const bool can_overflow =
      op == clang::BO_Add || op == clang::BO_Sub || op == clang::BO_Mul || op == clang::BO_Shl;
  const bool wraps = !type->is_signed || op == clang::BO_Shl || ast_.getLangOpts().isSignedOverflowDefined();
  return can_overflow && wraps && type->bytes < 8 ? terms_.convert(type, result) : result;
}

Term Evaluator::integer_arithmetic(BinaryOperatorKind op, const Type* type, Term a, Term b) {
  if (op == clang::BO_Add) return terms_.add(a, b);
  if (op == clang::BO_Sub) return terms_.subtract(a, b);
  if (op == clang::BO_Mul) return terms_.multiply(a, b);

  const bool divides = op == clang::BO_Div || op == clang::BO_Rem;
  const bool is_safe = b->op == Op::constant && b->number > 0;
  if (divides && is_safe && a->op == Op::constant && a->number >= 0)
    return terms_.constant(op == clang::BO_Div ? a->number / b->number : a->number % b->number);
  // The operator's own type says whether it works on all 64 bits as unsigned.
  const bool is_unsigned = type->is_wide_unsigned() && (divides || op == clang::BO_Shr);
  const Term result = terms_.binary(clang::BinaryOperator::getOpcodeStr(op).str(),
                                    is_unsigned ? type : terms_.integer(), a, b);
  if (divides && !is_safe) machine_.use(Use::Kind::division, result);
  return result;
}

Term Evaluator::compare(BinaryOperatorKind op, const Type* type, Term a, Term b) {
  if (type->kind == Type::Kind::pointer && a->op != Op::constant && b->op != Op::constant) {
    a = terms_.distance(a, b);
    b = terms_.constant(0);
  }
  if (op == clang::BO_EQ) return terms_.equal(a, b);
  if (op == clang::BO_NE) return terms_.logical_not(terms_.equal(a, b));
  if (op == clang::BO_GT || op == clang::BO_GE) std::swap(a, b);
  const bool is_unsigned = type->is_wide_unsigned();
  if (op == clang::BO_LT || op == clang::BO_GT) return terms_.less(a, b, is_unsigned);
  if (!type->is_floating()) return terms_.logical_not(terms_.less(b, a, is_unsigned));
  return terms_.make({.op = Op::at_most, .type = terms_.boolean(), .operands = {a, b}});
}

}  // namespace quartet::compiler
