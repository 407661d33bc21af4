// Types, and the declarations of what lies outside the converted code.
#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"
#include "compiler/c/converter.h"
#include "compiler/source/clang_18.h"
#include "compiler/source/writer.h"

namespace quartet::compiler::c {
namespace {

using clang::dyn_cast;
using clang::QualType;

// Others may change a layout.
bool has_known_attributes(const clang::Decl& declaration) {
  return llvm::all_of(declaration.attrs(),
                      llvm::IsaPred<clang::UnusedAttr, clang::DeprecatedAttr, clang::AlignedAttr>);
}

std::string qualifiers(QualType type) {
  return std::string(type.isConstQualified() ? "const " : "") +
         (type.isVolatileQualified() ? "volatile " : "") + (type.isRestrictQualified() ? "__restrict " : "");
}

}  // namespace

bool has_constructor(QualType type) {
  const clang::RecordDecl* record = type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  return record ? llvm::any_of(record->fields(),
                               [](const auto* field) { return has_constructor(field->getType()); })
                : type->getBaseElementTypeUnsafe()->isAnyComplexType();
}

bool is_worth_copying(const clang::FunctionDecl& function) {
  const clang::FunctionDecl* definition = function.getDefinition();
  return definition &&
         !(function.isExternallyVisible() && definition->isInlineSpecified() &&
           function.getASTContext().getSourceManager().isInSystemHeader(definition->getLocation()));
}

FlatArray::FlatArray(QualType type, const clang::ASTContext& ast)
    : element(type->isPointerType() ? type->getPointeeType() : ast.getAsArrayType(type)->getElementType()) {
  for (; element->isArrayType() && !element->isConstantSizeType(); ++strides)
    element = ast.getAsArrayType(element)->getElementType();
}

std::string Converter::stride(const clang::VarDecl& array, int subscript) const {
  return names_.fresh(array.getName().str() + "_stride" + std::to_string(subscript));
}

std::string Converter::declare(QualType type, const std::string& name) {
  const auto [specifier, declarator] = split(type, name);
  return llvm::StringRef(specifier + " " + declarator).rtrim().str();
}

Converter::Declaration Converter::split(QualType type, std::string declarator) {
  check_attributes(type);
  if (has_variable_size(type)) return {refuse("a variable-length array in a way that is not followed"), ""};
  if (type->isPointerType()) {
    const QualType pointee = type->getPointeeType();
    declarator = "*" + qualifiers(type) + declarator;
    return split(pointee,
                 pointee->isArrayType() || pointee->isFunctionType() ? "(" + declarator + ")" : declarator);
  }
  if (const clang::ArrayType* array = ast_.getAsArrayType(type)) {
    const auto* sized = dyn_cast<clang::ConstantArrayType>(array);
    define(array->getElementType());
    return split(array->getElementType(),
                 declarator + "[" + (sized ? std::to_string(sized->getSize().getZExtValue()) : "") + "]");
  }
  if (const auto* function = type->getAs<clang::FunctionType>())
    return split(function->getReturnType().getUnqualifiedType(), declarator + parameters(*function));
  return {qualifiers(type) + specifier(type.getCanonicalType().getUnqualifiedType()), declarator};
}

std::string Converter::specifier(QualType type) {
  if (const auto* enumeration = type->getAs<clang::EnumType>(); enumeration && !type->isIncompleteType())
    return specifier(enumeration->getDecl()->getIntegerType().getCanonicalType());
  if (type->isBooleanType()) return "bool";
  if (type->isBuiltinType() && (type->isVoidType() || type->isIntegerType() || type == ast_.FloatTy ||
                                type == ast_.DoubleTy || type == ast_.LongDoubleTy))
    return type.getAsString();
  // These two are laid out and passed as std::complex is.
  if (type == ast_.getComplexType(ast_.FloatTy) || type == ast_.getComplexType(ast_.DoubleTy)) {
    result_.has_complex = true;
    return "std::complex<" + specifier(type->castAs<clang::ComplexType>()->getElementType()) + ">";
  }
  const clang::RecordDecl* record = type->getAsRecordDecl();
  if (!record || record->isImplicit()) return refuse("the type '" + type.getAsString() + "'");
  const std::string name = record->getKindName().str() + " " + names_.tag(*record);
  add_once(result_.declarations, placed(*record->getCanonicalDecl(), name + ";"));
  return name;
}

std::string Converter::parameters(const clang::FunctionType& function) {
  if (function.getCallConv() != clang::CC_C) refuse("a calling convention");
  std::vector<std::string> list;
  if (const auto* prototype = dyn_cast<clang::FunctionProtoType>(&function)) {
    for (const QualType parameter : prototype->param_types()) list.push_back(type_name(parameter));
    if (prototype->isVariadic()) list.emplace_back("...");
  }
  return "(" + join(list) + ")";
}

// A structure that is only pointed at stays incomplete, so that its members cannot stand in the way.
void Converter::define(QualType type) {
  const clang::RecordDecl* record = type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  if (record) record = record->getDefinition();
  if (!record || !defined_.insert(record).second) return;
  const QualType plain = ast_.getBaseElementType(type).getCanonicalType().getUnqualifiedType();
  const std::string name = type_name(plain);
  const std::int64_t bytes = ast_.getTypeSizeInChars(plain).getQuantity();
  if (bytes == 0) refuse("an empty structure");
  const std::string text =
      name + members(*record) + ";\nstatic_assert(sizeof(" + name + ") == " + std::to_string(bytes) + ");";
  add_once(result_.declarations, placed(*record, text));
}

std::string Converter::members(const clang::RecordDecl& record) {
  if (!has_known_attributes(record)) refuse("a structure with a special layout");
  const bool may_construct = !record.isUnion() && !record.isAnonymousStructOrUnion();
  std::string text = " {\n";
  for (const clang::FieldDecl* each : record.fields()) {
    if (!may_construct && has_constructor(each->getType())) refuse("a complex number in a union");
    text += "  " + field(*each) + ";\n";
  }
  return text + "}" + alignment(record);
}

std::string Converter::alignment(const clang::Decl& declaration) const {
  const unsigned bytes = declaration.getMaxAlignment() / ast_.getCharWidth();
  return bytes == 0 ? "" : " __attribute__((aligned(" + std::to_string(bytes) + ")))";
}

std::string placed(const clang::Decl& original, const std::string& declaration) {
  if (!original.getASTContext().getSourceManager().isInSystemHeader(original.getLocation()))
    return declaration;
  return "# 1 \"<system>\" 3\n" + declaration + "\n# 1 \"<declarations>\"";
}

std::string Converter::field(const clang::FieldDecl& field) {
  // GCC computes with a wide bit-field in its own width, but only in C.
  if (!has_known_attributes(field) ||
      (field.isBitField() && ast_.getTypeSize(field.getType()) > ast_.getTypeSize(ast_.IntTy)))
    refuse("the special layout of '" + field.getNameAsString() + "'");
  if (field.isAnonymousStructOrUnion()) {
    const clang::RecordDecl& inner = *field.getType()->getAsRecordDecl();
    return inner.getKindName().str() + members(inner);
  }
  check_attributes(field.getType());
  define(field.getType());
  // In C++ a constant member must be initialised.
  clang::Qualifiers removed;
  const QualType plain =
      const_cast<clang::ASTContext&>(ast_).getUnqualifiedArrayType(field.getType(), removed);
  removed.removeConst();
  return declare(ast_.getQualifiedType(plain, removed), names_.of(field)) +
         (field.isBitField() ? " : " + constant(*field.getBitWidth()) : "") + alignment(field);
}

// They would be lost with the typedef.
void Converter::check_attributes(QualType type) {
  for (const auto* name = type->getAs<clang::TypedefType>(); name;
       name = name->desugar()->getAs<clang::TypedefType>())
    if (name->getDecl()->hasAttr<clang::MayAliasAttr>() || name->getDecl()->hasAttr<clang::AlignedAttr>())
      refuse("the attributes of '" + name->getDecl()->getNameAsString() + "'");
  if (type.hasAddressSpace()) refuse("an address space");
}

std::string Converter::variable(const clang::VarDecl& variable) {
  const std::string name = names_.of(variable);
  if (variable.getTLSKind() != clang::VarDecl::TLS_None ||
      variable.hasAttr<clang::OMPThreadPrivateDeclAttr>())
    return refuse("'" + variable.getNameAsString() + "', of which each thread has its own");
  if (own_variables_.contains(&variable)) return name;
  if (variable.isLocalVarDeclOrParm() && !variable.hasExternalStorage()) {
    const QualType type = variable.getType();
    const QualType passed = has_variable_size(type) ? FlatArray(type, ast_).element : type;
    declare(passed, name);
    define(passed);
    result_.captures.insert(&variable);
  } else if (variable.getStorageClass() == clang::SC_Register) {
    refuse("a global register");
  } else {
    declare_external(variable, "extern " + declare(variable.getMostRecentDecl()->getType(), name));
  }
  return name;
}

std::string Converter::signature(const clang::FunctionDecl& function, const std::string& name) {
  if (function.hasAttr<clang::ReturnsTwiceAttr>() || function.hasAttr<clang::WeakRefAttr>() ||
      function.hasAttr<clang::OverloadableAttr>())
    refuse("'" + function.getNameAsString() + "', which is no ordinary function");
  const clang::FunctionDecl* definition = function.getDefinition();
  return declare((definition ? definition : function.getMostRecentDecl())->getType(), name);
}

std::string Converter::callee(const clang::FunctionDecl& function) {
  const clang::FunctionDecl* first = function.getCanonicalDecl();
  const clang::FunctionDecl* definition = function.getDefinition();
  // The host compiler has headers of its own for these.
  if (is_worth_copying(function) && definition->hasAttr<clang::AlwaysInlineAttr>() &&
      ast_.getSourceManager().isInSystemHeader(definition->getLocation()))
    refuse("the intrinsic '" + function.getNameAsString() + "'");
  const std::string declaration = signature(function, names_.of(function));
  result_.callees.insert({first, declaration});
  if (is_worth_copying(function) && (has_directives_ || open_loops_ > 0 || definition->isInlineSpecified()))
    result_.inlined.insert(first);
  return names_.of(function);
}

// A copy in the companion would have another.
std::string Converter::address_of(const clang::FunctionDecl& function) {
  const std::string name = names_.fresh(function.getName().str() + "_in_c");
  declare_external(function, signature(function, name));
  return name;
}

void Converter::declare_external(const clang::NamedDecl& original, const std::string& declaration) {
  add_once(result_.declarations, declaration + linked_to(original, names_) + ";");
  if (!original.isExternallyVisible())
    result_.exported.insert(clang::cast<clang::NamedDecl>(original.getCanonicalDecl()));
}

std::string linked_to(const clang::NamedDecl& original, const Identifiers& names) {
  const clang::NamedDecl& latest = *original.getMostRecentDecl();
  const auto* function = dyn_cast<clang::FunctionDecl>(&latest);
  return " " + call("__asm__", {string_literal(names.symbol(original))}) +
         (original.isExternallyVisible() ? "" : " __attribute__((visibility(\"hidden\")))") +
         (latest.hasAttr<clang::WeakAttr>() ? " __attribute__((weak))" : "") +
         (latest.hasAttr<clang::ConstAttr>() ? " __attribute__((const))" : "") +
         (function && function->isNoReturn() ? " __attribute__((noreturn))" : "");
}

}  // namespace quartet::compiler::c
