// What is known of the standard library without reading it: builtins, <cmath> and std::complex.
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/Builtins.h"
#include "clang/Basic/SourceManager.h"
#include "compiler/source/syntax.h"
#include "compiler/summary/evaluator.h"

namespace quartet::compiler {
namespace {

namespace Builtin = clang::Builtin;
using clang::QualType;

// Others that take or make a complex number, such as std::make_pair or the `i` of `2i`, are entered.
bool is_complex_function(const clang::FunctionDecl& function) {
  return function.isInStdNamespace() &&
         (function.isOverloadedOperator() ||
          is_named(function, {"real", "imag",  "abs",  "arg",  "norm",  "conj",  "proj",  "polar", "exp",
                              "log",  "log10", "pow",  "sqrt", "sin",   "cos",   "tan",   "asin",  "acos",
                              "atan", "sinh",  "cosh", "tanh", "asinh", "acosh", "atanh", "fabs"}));
}

// Streams, text and the like. They lead to no array but one of characters.
bool is_text_or_time(QualType type) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record || !record->getASTContext().getSourceManager().isInSystemHeader(record->getLocation()))
    return false;
  const auto* instance = clang::dyn_cast<clang::ClassTemplateSpecializationDecl>(record);
  if (instance && is_named(*record, {"basic_ostream", "basic_string"}))
    return instance->getTemplateArgs()[0].getAsType()->isCharType();
  return is_named(*record, {"_IO_FILE", "duration", "time_point", "_Setw", "_Setprecision", "allocator"});
}

// What a pointer or a vector's iterator points at, or a null type.
QualType pointee_of(QualType type) {
  const auto* instance =
      clang::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  if (instance && instance->getName() == "__normal_iterator")
    type = instance->getTemplateArgs()[0].getAsType();
  return type->isPointerType() ? type->getPointeeType() : QualType();
}

}  // namespace

// Through such an object a library function reaches no user code, and no memory but a vector's or a string's
// elements.
bool Evaluator::is_shallow(QualType type) {
  const Type* described = declarations_.type(type);
  if (described->kind == Type::Kind::vector) return described->element->is_number();
  return described->is_number() || (type->isArrayType() && described->is_all_numbers) ||
         is_text_or_time(type);
}

bool Evaluator::touches_only_arguments(const Call& call) {
  if (!call.callee || !ast_.getSourceManager().isInSystemHeader(call.callee->getLocation()) ||
      call.callee->isNoReturn())
    return false;
  if ((call.callee->isExternC() || is_in_companion(*call.callee)) &&
      is_named(*call.callee, {"printf", "fprintf", "puts", "fputs", "putchar", "fflush", "omp_get_wtime",
                              "MPI_Wtime", "clock", "clock_gettime", "gettimeofday", "getrusage", "time"}))
    return true;
  const auto* method = clang::dyn_cast<clang::CXXMethodDecl>(call.callee);
  if (!(method ? method->getParent()->isInStdNamespace() || is_named(*method, {"now"})
               : call.callee->isInStdNamespace()))
    return false;
  if (method && method->isInstance() && !is_shallow(type_declared_by(*method->getParent()))) return false;
  return llvm::all_of(call.argument_expressions, [&](const clang::Expr* argument) {
    // std::endl
    const auto* name = clang::dyn_cast<clang::DeclRefExpr>(argument->IgnoreImpCasts());
    if (name && clang::isa<clang::FunctionDecl>(name->getDecl())) return name->getDecl()->isInStdNamespace();
    // What lies behind a reference to a pointer is not handed over.
    const QualType pointee = argument->isPRValue() ? pointee_of(argument->getType()) : QualType();
    return pointee.isNull() ? is_shallow(argument->getType())
                            : pointee->isVoidType() || declarations_.type(pointee)->is_number();
  });
}

// For memcpy and its like, whose third argument is the size.
void Evaluator::touch_bytes(const Call& call, std::size_t argument, bool writes) {
  const Term pointer = call.arguments[argument];
  if (!pointer->type->element) return;
  const std::int64_t size = pointer->type->element->bytes;
  const Linear bytes(call.arguments[2]);
  Term count = size != 0 && bytes.constant % size == 0 ? terms_.constant(bytes.constant / size) : nullptr;
  for (const auto& [part, factor] : bytes.parts)
    count = count && factor % size == 0 ? terms_.add(count, part, factor / size) : nullptr;
  if (pointer->op == Op::member && !(count && count->is(1)))
    obstruct(Obstacle::Kind::serial, call.expression->getSourceRange(),
             "it takes several members as one block");
  // Of the functions that write bytes, only memset takes a number second.
  const bool clears = call.arguments[1]->type->is_integer() && call.arguments[1]->is(0);
  machine_.touch_span(!writes  ? Span::read
                      : clears ? Span::cleared
                               : Span::written,
                      pointer, count, origin_of(call));
}

std::optional<Term> Evaluator::call_builtin(const Call& call) {
  const clang::FunctionDecl& callee = *call.callee;
  if (callee.isNoReturn() && is_named(callee, {"abort", "__assert_fail", "__glibcxx_assert_fail",
                                               "__builtin_abort", "__builtin_trap"})) {
    // The path goes on: the rows after a failed assertion need no guard, since they never run.
    machine_.use(Use::Kind::abort, terms_.constant(1));
    return nullptr;
  }
  if (callee.isNoReturn() && callee.getNameAsString().starts_with("__throw_")) {
    obstruct(Obstacle::Kind::may_throw, call.expression->getSourceRange(), "this throws an exception");
    return nullptr;
  }
  if (is_named(callee, {"omp_get_thread_num", "omp_get_num_threads"})) {
    obstruct(Obstacle::Kind::serial, call.expression->getSourceRange(), "it asks which thread it is on",
             true);
    return no_result(call);
  }
  switch (callee.getBuiltinID()) {
    case 0:
      return std::nullopt;
    case Builtin::BI__builtin_expect:
    case Builtin::BI__builtin_assume_aligned:
    case Builtin::BI__builtin_launder:
    case Builtin::BI__builtin_addressof:
    case Builtin::BIaddressof:
    case Builtin::BI__addressof:
    case Builtin::BIas_const:
    case Builtin::BIforward:
    case Builtin::BImove:
    case Builtin::BImove_if_noexcept:
      return call.arguments[0];
    case Builtin::BI__builtin_is_constant_evaluated:
    case Builtin::BI__builtin_constant_p:
      return terms_.constant(0);
    case Builtin::BI__builtin_prefetch:
    case Builtin::BI__builtin_assume:
    case Builtin::BI__builtin_unreachable:
      return nullptr;
    case Builtin::BImemcpy:
    case Builtin::BImemmove:
    case Builtin::BI__builtin_memcpy:
    case Builtin::BI__builtin_memmove:
      touch_bytes(call, 1, false);
      touch_bytes(call, 0, true);
      return call.arguments[0];
    case Builtin::BImemcmp:
    case Builtin::BI__builtin_memcmp:
      touch_bytes(call, 0, false);
      touch_bytes(call, 1, false);
      return no_result(call, call.arguments);
    case Builtin::BImemset:
    case Builtin::BI__builtin_memset:
      machine_.use(Use::Kind::escape, call.arguments[1]);
      touch_bytes(call, 0, true);
      return call.arguments[0];
    default:
      return call_math(call);
  }
}

std::optional<Term> Evaluator::call_math(const Call& call) {
  const llvm::StringRef name = builtin_name(*call.callee);
  if (name.starts_with("__sync_") || name.starts_with("__atomic_")) {
    obstruct(Obstacle::Kind::serial, call.expression->getSourceRange(), "it uses an atomic operation");
    return no_result(call);
  }
  if (is_pure_builtin(*call.callee) && type_of(call.expression)->is_number())
    return terms_.make({.op = Op::call,
                        .type = type_of(call.expression),
                        .operands = call.arguments,
                        .text = "__builtin_" + name.str()});
  if (!has_second_result(*call.callee)) return std::nullopt;
  const Term second_result = call.arguments.back();
  machine_.store(second_result, machine_.unknown(second_result->type->element, call.arguments), {});
  return no_result(call, call.arguments);
}

// These recurse, so they are not entered. On numbers, with no comparison of the user's, they only permute a
// range.
std::optional<Term> Evaluator::call_sort(const Call& call) {
  const std::size_t iterators = is_named(*call.callee, {"sort", "stable_sort"})           ? 2
                                : is_named(*call.callee, {"nth_element", "partial_sort"}) ? 3
                                                                                          : 0;
  if (iterators == 0 || call.arguments.size() != iterators || !call.callee->isInStdNamespace())
    return std::nullopt;
  const QualType element = pointee_of(call.argument_expressions[0]->getType());
  if (element.isNull() || !declarations_.type(element)->is_scalar()) return std::nullopt;
  const auto position = [&](std::size_t k) {
    const clang::RecordDecl* iterator = call.argument_expressions[k]->getType()->getAsRecordDecl();
    return iterator ? pointers_in(call.arguments[k], *iterator).at(0).first : call.arguments[k];
  };
  const Term first = position(0), last = position(iterators - 1);
  machine_.use(Use::Kind::escape, position(1));
  if (first->type->element)
    machine_.touch_span(Span::written, first, terms_.distance(last, first), origin_of(call));
  return nullptr;
}

bool Evaluator::is_complex_arithmetic(const Call& call) {
  const clang::FunctionDecl& callee = *call.callee;
  const auto* method = clang::dyn_cast<clang::CXXMethodDecl>(&callee);
  const auto is_complex = [](const Type* candidate) { return candidate->kind == Type::Kind::complex; };
  const auto is_input = [&](const clang::ParmVarDecl* parameter) {
    const QualType passed = parameter->getType();
    return declarations_.type(passed.getNonReferenceType())->is_number() &&
           (!passed->isLValueReferenceType() || passed.getNonReferenceType().isConstQualified());
  };
  const bool has_complex = is_complex(type_of(call.expression)) ||
                           llvm::any_of(call.argument_expressions, [&](const clang::Expr* argument) {
                             return is_complex(type_of(argument));
                           });
  if (method ? !is_complex(declarations_.type(type_declared_by(*method->getParent())))
             : !has_complex || !is_complex_function(callee) || call.expression->isGLValue())
    return false;
  return llvm::all_of(callee.parameters(), is_input);
}

// A complex number is one scalar, so that its sums and products look like any others.
std::optional<Term> Evaluator::call_complex(const Call& call) {
  if (!is_complex_arithmetic(call)) return std::nullopt;
  const clang::FunctionDecl& callee = *call.callee;
  const auto* method = clang::dyn_cast<clang::CXXMethodDecl>(&callee);
  const Type* owner = method ? declarations_.type(type_declared_by(*method->getParent())) : nullptr;
  const Type* type = type_of(call.expression);

  const auto* as_operator = clang::dyn_cast<clang::CXXOperatorCallExpr>(call.expression);
  const auto* as_member = clang::dyn_cast<clang::CXXMemberCallExpr>(call.expression);
  const clang::Expr* object = as_member               ? as_member->getImplicitObjectArgument()
                              : method && as_operator ? as_operator->getArg(0)
                                                      : nullptr;
  const clang::OverloadedOperatorKind op = callee.getOverloadedOperator();
  std::vector<Term> operands;
  if (object && op != clang::OO_Equal)
    operands.push_back(machine_.load(call.self, origin(call.self, *object)));
  for (const auto& [argument, text] : llvm::zip(call.arguments, call.argument_expressions))
    operands.push_back(text->isGLValue() ? machine_.load(argument, origin(argument, *text)) : argument);

  const std::string symbol = op == clang::OO_None ? "" : std::string(clang::getOperatorSpelling(op), 1);
  if (object && !method->isConst()) {
    Term result = machine_.unknown(owner, operands);
    if (as_operator)
      result = op == clang::OO_Equal ? terms_.convert(owner, operands[0])
                                     : terms_.binary(symbol, owner, operands[0], operands[1]);
    machine_.store(call.self, result, origin(call.self, *object, call.expression));
    return call.self;
  }
  if (clang::isa<clang::CXXConstructorDecl>(callee) && operands.size() == 1)
    return terms_.convert(type, operands[0]);
  if (op == clang::OO_EqualEqual) return terms_.equal(operands[0], operands[1]);
  if (op == clang::OO_ExclaimEqual) return terms_.logical_not(terms_.equal(operands[0], operands[1]));
  if (op != clang::OO_None && operands.size() == 2)
    return terms_.binary(symbol, type, operands[0], operands[1]);
  if (op == clang::OO_Plus) return operands[0];
  if (op == clang::OO_Minus) return terms_.negate(type, operands[0]);
  const std::string name =
      clang::isa<clang::CXXConstructorDecl>(callee) ? type->name : "std::" + callee.getNameAsString();
  return terms_.make({.op = Op::call, .type = type, .operands = operands, .text = name});
}

}  // namespace quartet::compiler
