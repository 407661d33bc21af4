// Objects: making, initialising and copying them.
#include "compiler/summary/evaluator.h"

namespace quartet::compiler {
namespace {

using clang::dyn_cast;
using clang::Expr;
using clang::QualType;

// Longer arrays are copied as a span, and what they hold is forgotten.
constexpr std::uint64_t kMostElementsFollowed = 8;

bool does_nothing_on_destruction(QualType type) {
  const clang::CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || record->hasTrivialDestructor()) return true;
  const clang::CXXDestructorDecl* destructor = record->getDestructor();
  const auto* body =
      destructor ? clang::dyn_cast_or_null<clang::CompoundStmt>(destructor->getBody()) : nullptr;
  if (!destructor || (body ? !body->body_empty() : !destructor->isDefaulted())) return false;
  return llvm::all_of(record->bases(),
                      [](const auto& base) { return does_nothing_on_destruction(base.getType()); }) &&
         llvm::all_of(record->fields(),
                      [](const auto* field) { return does_nothing_on_destruction(field->getType()); });
}

}  // namespace

Term Evaluator::new_local(const void* owner, QualType type, std::string name) {
  Variable*& variable = locals_[{frame().id, owner}];
  if (!variable) variable = terms_.new_variable();
  *variable = {
      .name = std::move(name), .type = declarations_.type(type), .is_local = true, .level = machine_.depth()};
  machine_.forget(variable);
  frame().locals.push_back(variable);
  return terms_.address(variable);
}

void Evaluator::free(const clang::CXXDeleteExpr& expression) {
  const Term pointer = value(expression.getArgument());
  const Type* object = pointer->type->element;
  if (!object) return;
  const Origin here{expression.getExprLoc()};
  // The pointer may be null, so what its object owns cannot be asked for.
  if (object->kind == Type::Kind::vector || !object->owned.empty())
    machine_.touch_span(Span::guessed, machine_.unknown(pointer->type, {pointer}), terms_.constant(1), here);
  else
    machine_.touch_span(Span::guessed, pointer, nullptr, here);
}

void Evaluator::check_destructor(QualType type, clang::SourceRange where) {
  if (does_nothing_on_destruction(type)) return;
  const Type* described = declarations_.type(type);
  obstruct(Obstacle::Kind::unseen_call, where,
           "the destructor of '" + type.getUnqualifiedType().getAsString(ast_.getPrintingPolicy()) +
               "' has effects that cannot be followed",
           described->kind == Type::Kind::vector && described->element->is_number());
}

void Evaluator::initialize(Term object, const Expr* expression) {
  const QualType type = expression->getType();
  const Origin here{expression->getExprLoc()};
  if (type->isVoidType()) return static_cast<void>(evaluate(expression));
  if (type_of(expression)->is_scalar()) return machine_.store(object, value(expression), here);
  if (expression->isGLValue()) return copy(object, address(expression), type, *expression);

  if (evaluate_transparent(expression, object)) return;
  if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(expression)) {
    construct(*construction, object);
  } else if (const auto* invocation = dyn_cast<clang::CallExpr>(expression)) {
    call(*invocation, object);
  } else if (const auto* read = dyn_cast<clang::ImplicitCastExpr>(expression);
             read && read->getCastKind() == clang::CK_LValueToRValue) {  // this and the next are C's copies
    initialize(object, read->getSubExpr());
  } else if (const auto* assignment = dyn_cast<clang::BinaryOperator>(expression);
             assignment && assignment->getOpcode() == clang::BO_Assign) {
    initialize(object, assignment->getRHS());
    copy(address(assignment->getLHS()), object, type, *assignment->getLHS());
  } else if (const auto* lambda = dyn_cast<clang::LambdaExpr>(expression)) {
    initialize_closure(object, *lambda);
  } else if (const auto* list = dyn_cast<clang::InitListExpr>(expression)) {
    // What fills the rest of an array is not run, so it must be a constant.
    if (const Expr* filler = list->getArrayFiller();
        filler && !type_of(filler)->is_number() && !filler->isEvaluatable(ast_))
      unsupported(*filler);
    initialize_list(object, type, {list->getInits(), list->getNumInits()});
  } else if (clang::isa<clang::ImplicitValueInitExpr, clang::CXXScalarValueInitExpr>(expression)) {
    copy(object, nullptr, type, *expression);
  } else if (const auto* elements = dyn_cast<clang::CXXStdInitializerListExpr>(expression)) {
    const auto fields = type->getAsRecordDecl()->fields();
    const Term array = address(elements->getSubExpr());
    const Type* whole = array->type->element;
    machine_.store(terms_.member(object, declarations_.field(**fields.begin())), terms_.first(array), here);
    machine_.store(terms_.member(object, declarations_.field(**std::next(fields.begin()))),
                   terms_.constant(whole->bytes / whole->element->bytes), here);
  } else {
    unsupported(*expression);
    machine_.touch_span(Span::written, object, terms_.constant(1), here);
  }
}

void Evaluator::initialize_member(Term object, const clang::FieldDecl& field, const Expr* expression) {
  const Term slot = terms_.member(object, declarations_.field(field));
  // A default member initialiser speaks of the object being made.
  const bool is_default = clang::isa<clang::CXXDefaultInitExpr>(expression);
  const Term self = std::exchange(frame().self, is_default ? object : frame().self);
  const Term closure = std::exchange(frame().closure, is_default ? nullptr : frame().closure);
  if (field.getType()->isReferenceType())
    machine_.store(slot, address(expression), {});
  else
    initialize(slot, expression);
  frame().self = self;
  frame().closure = closure;
}

void Evaluator::initialize_list(Term object, QualType type, llvm::ArrayRef<const Expr*> items) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record || record->isUnion()) {
    // What the list leaves out is taken as unknown, unless it is numbers.
    const bool is_numbers = type->isArrayType() && type->getBaseElementTypeUnsafe()->isArithmeticType();
    machine_.touch_span(is_numbers ? Span::cleared : Span::written, object, terms_.constant(1), {});
    for (std::size_t k = 0; k < items.size(); ++k) {
      if (type->isArrayType())
        initialize(terms_.element(terms_.first(object), terms_.constant(static_cast<std::int64_t>(k))),
                   items[k]);
      else
        machine_.use(Use::Kind::escape, evaluate(items[k]));
    }
    return;
  }
  const auto* item = items.begin();
  for (const clang::CXXBaseSpecifier& base : record->bases())
    initialize(terms_.member(object, declarations_.base(*record, *base.getType()->getAsCXXRecordDecl())),
               *item++);
  for (const clang::FieldDecl* field : record->fields())
    if ((!field->isBitField() || field->getIdentifier()) && item != items.end())
      initialize_member(object, *field, *item++);
}

void Evaluator::initialize_closure(Term object, const clang::LambdaExpr& lambda) {
  for (const auto& [field, captured] : llvm::zip(lambda.getLambdaClass()->fields(), lambda.capture_inits()))
    if (captured) initialize_member(object, *field, captured);
}

void Evaluator::copy(Term to, Term from, QualType type, const Expr& at) {
  const Origin here{origin(to, at).location};
  const auto copy_part = [&](QualType part, const auto& step) {
    copy(step(to), from ? step(from) : nullptr, part, at);
  };
  const Type* described = declarations_.type(type);
  const clang::RecordDecl* record = type->getAsRecordDecl();
  const clang::ConstantArrayType* array = ast_.getAsConstantArrayType(type);

  if (described->is_scalar()) {
    machine_.store(to, from ? machine_.load(from, here) : terms_.zero(described), here);
  } else if (array && array->getSize().getZExtValue() <= kMostElementsFollowed) {
    for (std::int64_t k = 0; k < array->getSize().getSExtValue(); ++k)
      copy_part(array->getElementType(),
                [&](Term whole) { return terms_.element(terms_.first(whole), terms_.constant(k)); });
  } else if (record && !record->isUnion() &&
             llvm::none_of(record->fields(), std::mem_fn(&clang::FieldDecl::isBitField))) {
    if (const auto* derived = dyn_cast<clang::CXXRecordDecl>(record))
      for (const clang::CXXBaseSpecifier& base : derived->bases())
        copy_part(base.getType(), [&](Term whole) {
          return terms_.member(whole, declarations_.base(*derived, *base.getType()->getAsCXXRecordDecl()));
        });
    for (const clang::FieldDecl* field : record->fields())
      copy_part(field->getType(),
                [&](Term whole) { return terms_.member(whole, declarations_.field(*field)); });
  } else {
    if (from) machine_.touch_span(Span::read, from, terms_.constant(1), here);
    machine_.touch_span(from ? Span::written : Span::cleared, to, terms_.constant(1), here);
  }
}

}  // namespace quartet::compiler
