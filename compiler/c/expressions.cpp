// Expressions. The tree keeps the user's parentheses, so only what is added needs its own.
#include "clang/AST/DeclOpenMP.h"
#include "clang/Basic/Builtins.h"
#include "clang/Basic/SourceManager.h"
#include "compiler/c/converter.h"
#include "compiler/source/syntax.h"
#include "compiler/source/writer.h"
#include "llvm/ADT/StringExtras.h"

namespace quartet::compiler::c {
namespace {

using clang::dyn_cast;
using clang::Expr;
using clang::isa;
using clang::QualType;

// Each is in <complex>, and with a "c" in front of it in <complex.h>.
constexpr const char* kComplexFunctions[] = {"real", "imag", "abs", "arg", "proj", "exp",  "log", "sqrt",
                                             "pow",  "sin",  "cos", "tan", "sinh", "cosh", "tanh"};

bool is_complex(const Expr* expression) { return expression->getType()->isAnyComplexType(); }

const clang::StringLiteral* string_in(const Expr* expression) {
  expression = expression->IgnoreParens();
  const auto* predefined = dyn_cast<clang::PredefinedExpr>(expression);
  const auto* string =
      predefined ? predefined->getFunctionName() : dyn_cast<clang::StringLiteral>(expression);
  return string && string->getCharByteWidth() == 1 ? string : nullptr;
}

bool only_adds_qualifiers(QualType from, QualType to) {
  if (!from->isPointerType() || !to->isPointerType()) return false;
  from = from->getPointeeType().getCanonicalType();
  to = to->getPointeeType().getCanonicalType();
  return !to->isArrayType() && from.getUnqualifiedType() == to.getUnqualifiedType() &&
         (from.getCVRQualifiers() & ~to.getCVRQualifiers()) == 0;
}

bool calls_function(const clang::Stmt& node) {
  const clang::FunctionDecl* callee = call_at(node).callee;
  return isa<clang::CallExpr>(node) && !(callee && callee->getBuiltinID() != 0);
}

// Whether finding the lvalue may change what a call reads, or read what it changes.
bool may_meet_call(const Expr& lvalue, const clang::ASTContext& ast) {
  const auto reads_global = [](const clang::Stmt& node) {
    const auto* read = dyn_cast<clang::ImplicitCastExpr>(&node);
    if (!read || read->getCastKind() != clang::CK_LValueToRValue || read->getType()->isPointerType())
      return false;
    const auto* variable =
        clang::dyn_cast_or_null<clang::VarDecl>(named_by(*read->getSubExpr()->IgnoreParens()));
    return variable && !variable->hasLocalStorage() && !variable->getType().isConstQualified();
  };
  return lvalue.HasSideEffects(ast) || any_node(lvalue, reads_global);
}

}  // namespace

std::string Converter::expression(const Expr* expression) {
  if (const auto* parenthesised = dyn_cast<clang::ParenExpr>(expression))
    return "(" + this->expression(parenthesised->getSubExpr()) + ")";
  // _Generic, __builtin_choose_expr and __extension__.
  if (const Expr* chosen = expression->IgnoreParens(); chosen != expression)
    return "(" + this->expression(chosen) + ")";
  if (const auto* full = dyn_cast<clang::FullExpr>(expression)) return this->expression(full->getSubExpr());
  if (isa<clang::IntegerLiteral, clang::FloatingLiteral, clang::CharacterLiteral, clang::ImaginaryLiteral,
          clang::UnaryExprOrTypeTraitExpr, clang::OffsetOfExpr, clang::TypeTraitExpr>(expression))
    return constant(*expression);
  if (const auto* conversion = dyn_cast<clang::CastExpr>(expression)) return cast(*conversion);

  if (const auto* variable = dyn_cast<clang::DeclRefExpr>(expression);
      variable && !has_variable_size(variable->getType())) {
    define(variable->getType());
    return name(*variable->getDecl());
  }
  type_name(expression->getType());  // which may refuse it
  define(expression->getType());
  if (const auto* prefixed = dyn_cast<clang::UnaryOperator>(expression)) return unary(*prefixed);
  if (const auto* infix = dyn_cast<clang::BinaryOperator>(expression)) return binary(*infix);
  if (const auto* invocation = dyn_cast<clang::CallExpr>(expression)) return call(*invocation);
  if (const auto* subscript = dyn_cast<clang::ArraySubscriptExpr>(expression)) {
    const std::string left = this->expression(subscript->getLHS());
    return left + "[" + this->expression(subscript->getRHS()) + "]";
  }
  if (const auto* selection = dyn_cast<clang::MemberExpr>(expression)) return member(*selection);
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(expression)) {
    const std::vector<std::string> parts{condition(choice->getCond()),
                                         this->expression(choice->getTrueExpr()),
                                         this->expression(choice->getFalseExpr())};
    return parts[0] + " ? " + parts[1] + " : " + parts[2];
  }
  if (const auto* statements = dyn_cast<clang::StmtExpr>(expression)) {
    if (!statements->getType()->isVoidType() && !statements->getType()->isScalarType())
      refuse("a block as a structure's value");
    if (const auto* last = clang::dyn_cast_or_null<Expr>(statements->getSubStmt()->body_back());
        last && last->IgnoreParenImpCasts()->getSourceBitField() && last->IgnoreParenImpCasts()->isLValue())
      refuse("a bit-field as a block's value");
    return "(" + block(*statements->getSubStmt()) + ")";
  }
  return refuse(isa<clang::CompoundLiteralExpr>(expression) ? "the address of a compound literal"
                : isa<clang::AtomicExpr>(expression)        ? "an atomic operation"
                                                            : "a kind of expression that is not analysed");
}

std::string Converter::condition(const Expr* expression) {
  return is_complex(expression) ? refuse("a complex number as a condition") : this->expression(expression);
}

std::string Converter::constant(const Expr& expression) {
  Expr::EvalResult result;
  if (!expression.EvaluateAsRValue(result, ast_) || result.HasSideEffects)
    return refuse("the size of a variable-length array");
  const std::string type = type_name(expression.getType());
  if (result.Val.isInt()) return integer(result.Val.getInt(), expression.getType());
  if (result.Val.isFloat()) return real_literal(result.Val.getFloat());
  if (!result.Val.isComplexFloat()) return refuse("a constant that is no number");
  return compiler::call(
      type, {real_literal(result.Val.getComplexFloatReal()), real_literal(result.Val.getComplexFloatImag())});
}

std::string Converter::integer(const llvm::APSInt& value, QualType type) {
  static const std::map<std::string, std::string> kSuffixes = {
      {"int", ""},         {"unsigned int", "U"},        {"long", "L"}, {"unsigned long", "UL"},
      {"long long", "LL"}, {"unsigned long long", "ULL"}};
  const std::string name = type_name(type), digits = llvm::toString(value, 10);
  if (value.getBitWidth() > 64) return refuse("a constant of more than 64 bits");
  if (kSuffixes.contains(name) && !value.isNegative()) return digits + kSuffixes.at(name);
  return "((" + name + ")" + (value.getExtValue() == INT64_MIN ? digits.substr(1) + "ULL" : digits) + ")";
}

std::string Converter::name(const clang::ValueDecl& declaration) {
  if (const auto* enumerator = dyn_cast<clang::EnumConstantDecl>(&declaration))
    return integer(enumerator->getInitVal(), enumerator->getType());
  if (const auto* function = dyn_cast<clang::FunctionDecl>(&declaration)) return address_of(*function);
  if (const auto* clause = dyn_cast<clang::OMPCapturedExprDecl>(&declaration))
    return expression(clause->getInit());
  check_attributes(declaration.getType());
  return variable(clang::cast<clang::VarDecl>(declaration));
}

std::string Converter::member(const clang::MemberExpr& selection) {
  // The steps into anonymous members are not written.
  const clang::MemberExpr* first = &selection;
  while (const auto* outer = dyn_cast<clang::MemberExpr>(first->getBase())) {
    if (outer->getMemberDecl()->getIdentifier()) break;
    first = outer;
  }
  const Expr* owner = first->getBase();
  if (first->isArrow()) define(owner->getType()->getPointeeType());
  return expression(owner) + (first->isArrow() ? "->" : ".") + names_.of(*selection.getMemberDecl());
}

std::string Converter::cast_to(QualType type, const Expr* operand) {
  const std::string name = type_name(type);
  return "((" + name + ")(" + expression(operand) + "))";
}

std::string Converter::cast(const clang::CastExpr& conversion) {
  const Expr* operand = conversion.getSubExpr();
  const QualType type = conversion.getType();
  const bool is_implicit = isa<clang::ImplicitCastExpr>(conversion);
  if (type->isPointerType() && conversion.getCastKind() != clang::CK_LValueToRValue &&
      operand->isNullPointerConstant(const_cast<clang::ASTContext&>(ast_), Expr::NPC_NeverValueDependent))
    return "((" + type_name(type) + ")nullptr)";
  switch (conversion.getCastKind()) {
    case clang::CK_LValueToRValue: {
      if (type->isRecordType() && operand->getType().isVolatileQualified())
        return refuse("a copy of a volatile structure");
      if (const auto* literal = dyn_cast<clang::CompoundLiteralExpr>(operand->IgnoreParens());
          literal && type->isRecordType())
        return names_.tag(*type->getAsRecordDecl()) + initializer(literal->getInitializer());
      // Its value is known here, but would not be in the companion.
      const auto* global = clang::dyn_cast_or_null<clang::VarDecl>(named_by(*operand->IgnoreParens()));
      Expr::EvalResult known;
      const bool is_known = global && global->isFileVarDecl() && type->isRealType() &&
                            conversion.EvaluateAsRValue(known, ast_) &&
                            !(known.Val.isFloat() && !known.Val.getFloat().isFinite());
      return is_known ? "(" + constant(conversion) + ")" : expression(operand);
    }
    case clang::CK_ArrayToPointerDecay:
      return decay(conversion);
    case clang::CK_FunctionToPointerDecay:
      return expression(operand);
    case clang::CK_NoOp:
    case clang::CK_BitCast:
      if (!is_implicit || !only_adds_qualifiers(operand->getType(), type)) return cast_to(type, operand);
      return expression(operand);
    case clang::CK_IntegralCast:
    case clang::CK_IntegralToBoolean:
    case clang::CK_IntegralToFloating:
    case clang::CK_FloatingCast:
    case clang::CK_FloatingToBoolean:
    case clang::CK_FloatingToIntegral:
    case clang::CK_PointerToBoolean:
      type_name(type);  // which may refuse it
      // C promotes a bit-field in an arm of `?:`, and C++ does not.
      return is_implicit && !operand->getSourceBitField() ? expression(operand) : cast_to(type, operand);
    case clang::CK_ToVoid:
    case clang::CK_IntegralToPointer:
    case clang::CK_FloatingComplexCast:
      return cast_to(type, operand);
    case clang::CK_FloatingRealToComplex: {
      const std::string name = type_name(type);
      return name + cast_to(operand->getType(), operand);
    }
    case clang::CK_FloatingComplexToReal:
      return "(" + expression(operand) + ").real()";
    case clang::CK_PointerToIntegral: {
      const std::string name = type_name(type);
      return "((" + name + ")" + cast_to(ast_.getIntPtrType(), operand) + ")";
    }
    default:
      return refuse("a kind of conversion that is not analysed");
  }
}

std::string Converter::decay(const clang::CastExpr& conversion) {
  const Expr* array = conversion.getSubExpr();
  if (const clang::StringLiteral* string = string_in(array))
    return "const_cast<" + type_name(conversion.getType()) + ">(" + string_literal(string->getBytes()) + ")";
  if (!has_variable_size(array->getType())) return expression(array);
  type_name(conversion.getType());
  const clang::VarDecl* root = nullptr;
  int subscripts = 0;
  return flat_address(array, root, subscripts);
}

std::string Converter::flat_address(const Expr* array, const clang::VarDecl*& root, int& subscripts) {
  const auto* subscript = dyn_cast<clang::ArraySubscriptExpr>(array->IgnoreParens());
  if (!subscript) {
    root = clang::dyn_cast_or_null<clang::VarDecl>(named_by(*array->IgnoreParens()));
    return root ? variable(*root) : type_name(array->getType());
  }
  const std::string base = flat_address(subscript->getBase()->IgnoreImpCasts(), root, subscripts);
  if (!root || subscripts == FlatArray(root->getType(), ast_).strides) return type_name(array->getType());
  return "(" + base + " + long(" + expression(subscript->getIdx()) + ") * " + stride(*root, subscripts++) +
         ")";
}

std::string Converter::unary(const clang::UnaryOperator& operation) {
  const Expr* operand = operation.getSubExpr();
  const clang::UnaryOperatorKind op = operation.getOpcode();
  const QualType type = operand->getType();
  if (op == clang::UO_Real || op == clang::UO_Imag ||
      (is_complex(operand) && op != clang::UO_Plus && op != clang::UO_Minus && op != clang::UO_AddrOf))
    return refuse("an operator that C++ lacks for complex numbers");
  if (operation.isIncrementDecrementOp() && (type->isBooleanType() || type->isVoidPointerType()))
    return refuse("a step of a '" + type.getAsString() + "'");
  if (op == clang::UO_Deref && operation.getType()->isVoidType()) return refuse("the target of a 'void *'");
  if (operation.isIncrementDecrementOp() && type->isPointerType()) define(type->getPointeeType());
  const std::string symbol = clang::UnaryOperator::getOpcodeStr(op).str(), text = expression(operand);
  if (operation.isPostfix()) return text + symbol;
  return symbol + (text.starts_with(symbol.back()) ? " " : "") + text;
}

// A real operand stays real, as C has it, but takes the other's precision.
std::string Converter::complex_operand(const Expr* operand) {
  const auto* conversion = dyn_cast<clang::ImplicitCastExpr>(operand);
  if (conversion && conversion->getCastKind() == clang::CK_FloatingRealToComplex)
    operand = conversion->getSubExpr();
  return is_complex(operand) ? expression(operand) : cast_to(operand->getType(), operand);
}

std::string Converter::binary(const clang::BinaryOperator& operation) {
  const Expr *left = operation.getLHS(), *right = operation.getRHS();
  const std::string symbol = (operation.isCommaOp() ? "" : " ") + operation.getOpcodeStr().str() + " ";
  const auto* update = dyn_cast<clang::CompoundAssignOperator>(&operation);
  // C++ evaluates the right side first, and C compilers need not.
  if (operation.isAssignmentOp() && !is_in_forall_ && any_node(*right, calls_function) &&
      may_meet_call(*left, ast_))
    return refuse("an assignment whose sides may depend on each other");
  if (operation.isAdditiveOp() || update)
    for (const Expr* side : {left, right}) {
      if (side->getType()->isVoidPointerType()) return refuse("arithmetic on a 'void *'");
      if (side->getType()->isPointerType()) define(side->getType()->getPointeeType());
    }
  if (operation.isCommaOp() || operation.getOpcode() == clang::BO_Assign ||
      !(is_complex(left) || is_complex(right))) {
    const std::string first = expression(left);
    return first + symbol + expression(right);
  }
  if (operation.isLogicalOp() ||
      (update && !ast_.hasSameUnqualifiedType(update->getComputationResultType(), left->getType())))
    return refuse("a logical operator on a complex number, or an update of one in another precision");
  const std::string first = complex_operand(left);
  return first + symbol + complex_operand(right);
}

// Empty if it is to be called as any other function. As a builtin, the analysis knows it.
std::string Converter::builtin(const clang::FunctionDecl& function, const clang::CallExpr& invocation) {
  const unsigned id = function.getBuiltinID();
  const clang::FunctionDecl* definition = function.getDefinition();
  if (id == 0 || (definition && !ast_.getSourceManager().isInSystemHeader(definition->getLocation())))
    return "";
  const llvm::StringRef name = builtin_name(function);
  if (name == "complex") return type_name(invocation.getType());
  if (name == "conj" || name == "conjf") return "std::conj";
  for (const std::string each : kComplexFunctions)
    if (name == "c" + each || name == "c" + each + "f") return "std::" + each;

  const std::string full_name = "__builtin_" + name.str();
  const bool is_known =
      is_pure_builtin(function) || has_second_result(function) ||
      llvm::is_contained({"memcpy", "memmove", "memset", "memcmp", "abort", "trap", "unreachable"}, name);
  const auto found = ast_.Idents.find(full_name);
  if (is_known && found != ast_.Idents.end() && found->second->getBuiltinID() != 0 &&
      llvm::none_of(invocation.arguments(), is_complex))
    return full_name;
  const bool has_symbol = ast_.BuiltinInfo.isPredefinedLibFunction(id) && name != "alloca";
  return has_symbol ? "" : refuse("'" + function.getNameAsString() + "'");
}

std::string Converter::call(const clang::CallExpr& invocation) {
  const clang::FunctionDecl* function = invocation.getDirectCallee();
  // As __builtin_classify_type, which may see another type in C++.
  if (function && function->getName().starts_with("__builtin_") && invocation.isIntegerConstantExpr(ast_))
    return constant(invocation);
  std::string name = function ? builtin(*function, invocation) : expression(invocation.getCallee());
  const bool is_builtin = function && !name.empty();
  if (function && !is_builtin) name = callee(*function);
  if (!is_builtin && invocation.getNumArgs() > 0 &&
      invocation.getCallee()->getType()->getPointeeType()->isFunctionNoProtoType())
    return refuse("a function that has no prototype");
  std::vector<std::string> arguments;
  for (const Expr* argument : invocation.arguments()) arguments.push_back(expression(argument));
  return compiler::call(name, arguments);
}

std::string Converter::initializer(const Expr* value, bool is_in_list) {
  const QualType type = value->getType();
  define(type);
  if (isa<clang::ImplicitValueInitExpr>(value)) return "{}";
  if (const clang::StringLiteral* string = type->isArrayType() ? string_in(value) : nullptr) {
    const bool has_room = string->getLength() < ast_.getAsConstantArrayType(type)->getSize().getZExtValue();
    return has_room ? string_literal(string->getBytes()) : refuse("a string with no room for its end");
  }
  const auto* list = dyn_cast<clang::InitListExpr>(value);
  // A list does not narrow.
  if (!list)
    return is_in_list && type->isRealType() && isa<clang::ImplicitCastExpr>(value) ? cast_to(type, value)
                                                                                   : expression(value);
  if (list->isTransparent() || list->isStringLiteralInit()) return initializer(list->getInit(0), is_in_list);
  const clang::FieldDecl* member = list->getInitializedFieldInUnion();
  if ((member && member->getFieldIndex() > 0) || list->hadArrayRangeDesignator())
    return refuse("a designator that C++ lacks");
  std::vector<std::string> items;
  for (const Expr* item : list->inits()) items.push_back(initializer(item, true));
  return "{" + join(items) + "}";
}

}  // namespace quartet::compiler::c
