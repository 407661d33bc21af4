#include "compiler/summary/declarations.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Basic/SourceManager.h"
#include "compiler/source/syntax.h"
#include "compiler/summary/variable_uses.h"

namespace quartet::compiler {
namespace {

using clang::dyn_cast;
using clang::QualType;

// The T of std::NAME<T, ...>, or a null type.
QualType std_argument(const clang::CXXRecordDecl& record, llvm::StringRef name) {
  const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(&record);
  if (!instance || !instance->isInStdNamespace() || instance->getName() != name) return {};
  return instance->getTemplateArgs()[0].getAsType();
}

bool is_all_numbers(const Type* type) { return type->is_number() || type->is_all_numbers; }

bool owns_storage(const Type& type) {
  return type.kind == Type::Kind::array || type.kind == Type::Kind::vector || !type.owned.empty();
}

// A pointer to numbers or to the user's own objects, as a smart pointer or a library's matrix has.
bool leads_to_data(QualType type, const clang::ASTContext& ast) {
  if (!type->isPointerType()) return false;
  const QualType pointee = type->getPointeeType();
  const clang::RecordDecl* record = pointee->getAsRecordDecl();
  if (record) return !ast.getSourceManager().isInSystemHeader(record->getLocation());
  return pointee->isArithmeticType() && !pointee->isAnyCharacterType() && !pointee.isConstQualified();
}

bool is_usable(const clang::CXXMethodDecl& method) {
  return !method.isDeleted() && method.getAccess() == clang::AS_public;
}

// Then the implicit copies are deleted.
bool declares_move(const clang::CXXRecordDecl& record) {
  return record.hasUserDeclaredMoveConstructor() || record.hasUserDeclaredMoveAssignment();
}

bool is_copyable(const clang::CXXRecordDecl& record) {
  if (!record.hasUserDeclaredCopyConstructor())
    return record.hasSimpleCopyConstructor() && !declares_move(record);
  return llvm::any_of(record.ctors(), [](const clang::CXXConstructorDecl* constructor) {
    return constructor->isCopyConstructor() && !constructor->isExplicit() && is_usable(*constructor);
  });
}

bool is_assignable(const clang::CXXRecordDecl& record) {
  if (!record.hasUserDeclaredCopyAssignment())
    return record.hasSimpleCopyAssignment() && !declares_move(record);
  return llvm::any_of(record.methods(), [](const clang::CXXMethodDecl* method) {
    return method->isCopyAssignmentOperator() && is_usable(*method);
  });
}

bool hides_member_of(const clang::CXXRecordDecl& derived, const clang::CXXRecordDecl& base) {
  const auto is_hidden = [&](const clang::FieldDecl* member) {
    return member->getIdentifier() && !derived.lookup(member->getDeclName()).empty();
  };
  return llvm::any_of(base.fields(), is_hidden) ||
         llvm::any_of(base.bases(), [&](const clang::CXXBaseSpecifier& further) {
           return hides_member_of(derived, *further.getType()->getAsCXXRecordDecl());
         });
}

// A qualified name leaves unnamed namespaces out, so it may find a namesake beside them instead.
bool is_hidden_outside(const clang::NamespaceDecl& space, clang::DeclarationName name) {
  const clang::DeclContext* const around = space.getParent()->getRedeclContext();
  return !around->lookup(name).empty() ||
         llvm::any_of(around->using_directives(), [&](const clang::UsingDirectiveDecl* directive) {
           const clang::NamespaceDecl* const used = directive->getNominatedNamespace();
           return !used->Equals(&space) && !used->lookup(name).empty();
         });
}

// Whether its qualified name finds it from anywhere.
bool has_public_name(const clang::NamedDecl& named) {
  const auto is_public = [](const clang::TemplateArgument& argument) {
    if (argument.getKind() != clang::TemplateArgument::Type)
      return argument.getKind() == clang::TemplateArgument::Integral;
    const clang::TagDecl* const tag = argument.getAsType()->getAsTagDecl();
    return tag ? has_public_name(*tag) : argument.getAsType()->isBuiltinType();
  };
  if (const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(&named)) {
    return llvm::all_of(instance->getTemplateArgs().asArray(), is_public) &&
           has_public_name(*instance->getSpecializedTemplate());
  }
  if (!named.getIdentifier() || named.getParentFunctionOrMethod(/*LexicalParent=*/true) ||
      named.getAccess() == clang::AS_private || named.getAccess() == clang::AS_protected)
    return false;
  const clang::DeclContext* scope = named.getDeclContext()->getRedeclContext();
  for (; !scope->isTranslationUnit(); scope = scope->getParent()->getRedeclContext()) {
    const auto* const space = dyn_cast<clang::NamespaceDecl>(scope);
    if (!space || !space->isAnonymousNamespace())
      return has_public_name(*clang::cast<clang::NamedDecl>(scope));
    if (is_hidden_outside(*space, named.getDeclName())) return false;
  }
  return true;
}

// Whether the statement uses its bare name, and does not declare that itself.
bool names_directly(const clang::Stmt& statement, const clang::ValueDecl& variable) {
  const clang::SourceManager& sources = variable.getASTContext().getSourceManager();
  return any_node(statement, [&](const clang::Stmt& node) {
    const auto* const name = dyn_cast<clang::DeclRefExpr>(&node);
    return name && !name->hasQualifier() && name->getDecl()->getCanonicalDecl() == &variable &&
           sources.isBeforeInTranslationUnit(name->getFoundDecl()->getLocation(), statement.getBeginLoc());
  });
}

}  // namespace

const Type* Declarations::type(QualType type) {
  const QualType canonical = type.getCanonicalType().getUnqualifiedType();
  if (const auto known = types_.find(canonical.getTypePtr()); known != types_.end()) return known->second;
  if (canonical->isPointerType() || canonical->isReferenceType())
    return terms_.pointer_to(this->type(canonical->getPointeeType()));
  if (canonical->isNullPtrType()) return terms_.pointer_to(this->type(ast_.VoidTy));
  if (canonical->isBooleanType()) return terms_.boolean();
  if (const auto* enumeration = canonical->getAs<clang::EnumType>();
      enumeration && !canonical->isIncompleteType())
    return this->type(enumeration->getDecl()->getIntegerType());

  Type* made = terms_.new_type();
  types_[canonical.getTypePtr()] = made;
  const bool has_size = !canonical->isIncompleteType() && !canonical->isFunctionType() &&
                        !canonical->isPlaceholderType() && canonical->isConstantSizeType();
  if (has_size) made->bytes = ast_.getTypeSizeInChars(canonical).getQuantity();
  if (const clang::ArrayType* array = ast_.getAsArrayType(canonical)) {
    made->kind = Type::Kind::array;
    made->element = this->type(array->getElementType());
    made->is_all_numbers = is_all_numbers(made->element);
  } else if (const clang::CXXRecordDecl* record = canonical->getAsCXXRecordDecl(); record && has_size) {
    describe_record(*made, *record->getDefinition());
  } else if (canonical->isRealFloatingType() || (canonical->isIntegerType() && made->bytes <= 8)) {
    made->kind = canonical->isIntegerType() ? Type::Kind::integer : Type::Kind::real;
    made->is_signed = !canonical->isUnsignedIntegerType();
    made->name = canonical.getAsString(ast_.getPrintingPolicy());
  }
  return made;
}

void Declarations::describe_record(Type& type, const clang::CXXRecordDecl& record) {
  if (const QualType part = std_argument(record, "complex"); !part.isNull() && part->isRealFloatingType()) {
    type.kind = Type::Kind::complex;
    type.element = this->type(part);
    type.name = "std::complex<" + type.element->name + ">";
    return;
  }
  // Three pointers, the first two to the elements' start and end. An allocator with state breaks that.
  if (const QualType element = std_argument(record, "vector");
      !element.isNull() && !element->isBooleanType() && type.bytes == 3 * sizeof(void*)) {
    type.kind = Type::Kind::vector;
    type.element = this->type(element);
    return;
  }
  has_met_closure_ |= record.isLambda();
  type.is_plain = record.isTriviallyCopyable();
  type.is_copyable = is_copyable(record);
  type.is_assignable = is_assignable(record);
  type.is_contiguous_iterator = record.getName() == "__normal_iterator";
  type.is_stream = record.getName() == "_IO_FILE" || !std_argument(record, "basic_ostream").isNull();
  const auto holds_numbers = [&](QualType part) {
    return !part->isPointerType() && !part->isReferenceType() &&
           (part->isVectorType() || is_all_numbers(this->type(part)));
  };
  type.is_all_numbers = !record.isDynamicClass() && llvm::all_of(record.bases(), [&](const auto& base) {
    return holds_numbers(base.getType());
  }) && llvm::all_of(record.fields(), [&](const auto* member) { return holds_numbers(member->getType()); });
  if (record.isUnion() || record.isInvalidDecl()) return;
  for (const clang::CXXBaseSpecifier& specifier : record.bases())
    if (owns_storage(*this->type(specifier.getType())))
      type.owned.push_back(base(record, *specifier.getType()->getAsCXXRecordDecl()));
  for (const clang::FieldDecl* member : record.fields())
    if (leads_to_data(member->getType(), ast_) ||
        ((member->getType()->isRecordType() || member->getType()->isArrayType()) &&
         owns_storage(*this->type(member->getType()))))
      type.owned.push_back(field(*member));

  // A std::list or a std::optional holds its elements where no offset reaches.
  const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(&record);
  if (!instance || !instance->isInStdNamespace() || !type.owned.empty() || record.isEmpty()) return;
  for (const clang::TemplateArgument& argument : instance->getTemplateArgs().asArray())
    if (argument.getKind() == clang::TemplateArgument::Type && argument.getAsType()->isRecordType() &&
        owns_storage(*this->type(argument.getAsType()))) {
      Field* hidden = terms_.new_field();
      *hidden = {.name = {}, .type = this->type(argument.getAsType()), .offset = Field::kUnplaced};
      type.owned.push_back(hidden);
    }
}

Field* Declarations::field(const clang::FieldDecl& field) {
  Field*& known = fields_[{&field, nullptr}];
  if (known) return known;
  known = terms_.new_field();
  const auto* record = dyn_cast<clang::CXXRecordDecl>(field.getParent());
  const bool is_placed = !field.isBitField() && (places_captures_ || !(record && record->isLambda()));
  known->name = field.getNameAsString();
  known->offset = is_placed ? static_cast<std::int64_t>(ast_.getFieldOffset(&field) / 8) : Field::kUnplaced;
  known->is_accessible = field.getAccess() == clang::AS_public || field.getParent()->Encloses(&function_);
  known->is_accessible = known->is_accessible && is_placed && !known->name.empty() &&
                         field.isReserved(ast_.getLangOpts()) == clang::ReservedIdentifierStatus::NotReserved;
  known->is_reference = field.getType()->isReferenceType();
  known->shares_storage = field.getParent()->isUnion() || field.isBitField();
  known->type = type(field.getType());
  return known;
}

const Field* Declarations::base(const clang::CXXRecordDecl& derived, const clang::CXXRecordDecl& base) {
  Field*& known = fields_[{&derived, &base}];
  if (known) return known;
  known = terms_.new_field();
  known->offset = derived.isVirtuallyDerivedFrom(&base)
                      ? Field::kUnplaced
                      : ast_.getASTRecordLayout(&derived).getBaseClassOffset(&base).getQuantity();
  known->is_partly_hidden = hides_member_of(derived, base);
  known->type = type(type_declared_by(base));
  return known;
}

const Field* Declarations::derived(const clang::CXXRecordDecl& derived, const clang::CXXRecordDecl& base) {
  Field*& known = fields_[{&base, &derived}];
  if (known) return known;
  known = terms_.new_field();
  known->offset = -this->base(derived, base)->offset;
  known->shares_storage = true;
  known->type = type(type_declared_by(derived));
  return known;
}

std::string Declarations::name_of(const clang::ValueDecl& variable) const {
  // No template takes a variable-length array.
  if (!variable.getIdentifier() || variable.getType().getCanonicalType()->isVariablyModifiedType()) return {};
  if (!ast_.getSourceManager().isBeforeInTranslationUnit(variable.getLocation(), statement_.getBeginLoc()))
    return {};
  if (const clang::DeclContext* owner = variable.getParentFunctionOrMethod()) {
    while (clang::isa<clang::CapturedDecl>(owner)) owner = owner->getParent();  // an OpenMP construct
    return owner->Encloses(&function_) || variable.isInitCapture() ? variable.getNameAsString() : "";
  }
  const auto* record = dyn_cast<clang::CXXRecordDecl>(variable.getDeclContext());
  if (record && record->Encloses(&function_))
    return record->getIdentifier() ? record->getNameAsString() + "::" + variable.getNameAsString() : "";
  if (clang::isa<clang::VarTemplateSpecializationDecl>(variable)) return {};
  // The user has never seen that namespace.
  if (is_in_companion(variable) && names_directly(statement_, variable)) return variable.getNameAsString();
  if (!has_public_name(variable))
    return names_directly(statement_, variable) ? variable.getNameAsString() : "";
  clang::PrintingPolicy policy = ast_.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  std::string name = "::";
  llvm::raw_string_ostream out(name);
  variable.printQualifiedName(out, policy);
  return name;
}

Variable* Declarations::outer(const clang::ValueDecl& variable) {
  Variable*& known = variables_[variable.getCanonicalDecl()];
  if (known) return known;
  known = terms_.new_variable();
  QualType declared = variable.getType();
  const VariableUses uses = find_uses(variable, function_, statement_);
  known->name = name_of(*clang::cast<clang::ValueDecl>(variable.getCanonicalDecl()));
  known->type = type(declared.getNonReferenceType());
  known->declaration = variable.getCanonicalDecl();
  known->is_binding = clang::isa<clang::BindingDecl>(variable);
  known->is_reference = declared->isReferenceType() || known->is_binding;
  known->is_parameter = clang::isa<clang::ParmVarDecl>(variable) && !uses.is_modified;
  known->is_restrict = declared.isRestrictQualified();
  known->is_shadowable = variable.getParentFunctionOrMethod() != nullptr;
  known->may_be_aliased = uses.may_be_aliased && !declared.isConstantStorage(ast_, true, true);
  known->is_read_later = uses.is_read_later;
  if (const std::optional<std::string> name = pattern_.name_in_pack(variable)) {
    if (!known->name.empty()) known->name = *name;
    known->is_in_pack = true;
    known->is_shadowable = false;
  }
  return known;
}

const clang::ValueDecl* Declarations::declaration_of(Term address) const {
  if (address->op != Op::address || address->variable->is_local) return nullptr;
  return static_cast<const clang::ValueDecl*>(address->variable->declaration);
}

}  // namespace quartet::compiler
