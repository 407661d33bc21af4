// The summary's own record of Clang's types, fields and outer variables.
#pragma once

#include <map>

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "compiler/source/pattern.h"
#include "compiler/summary/term.h"

namespace quartet::compiler {

// Clang's own call for a class differs between its versions.
inline clang::QualType type_declared_by(const clang::TypeDecl& declaration) {
  return declaration.getASTContext().getTypeDeclType(&declaration);
}

class Declarations {
 public:
  Declarations(Terms& terms, const clang::FunctionDecl& function, const clang::Stmt& statement,
               bool places_captures = false)
      : terms_(terms),
        function_(function),
        statement_(statement),
        ast_(function.getASTContext()),
        places_captures_(places_captures) {}

  // References count as pointers.
  const Type* type(clang::QualType type);
  Field* field(const clang::FieldDecl& field);
  const Field* base(const clang::CXXRecordDecl& derived, const clang::CXXRecordDecl& base);
  // The step from a base class back to a class derived from it.
  const Field* derived(const clang::CXXRecordDecl& derived, const clang::CXXRecordDecl& base);

  // A variable that outlives the statement.
  Variable* outer(const clang::ValueDecl& variable);
  const clang::ValueDecl* declaration_of(Term address) const;
  const Pattern& pattern() const { return pattern_; }
  bool has_met_closure() const { return has_met_closure_; }

 private:
  void describe_record(Type& type, const clang::CXXRecordDecl& record);
  std::string name_of(const clang::ValueDecl& variable) const;

  Terms& terms_;
  const clang::FunctionDecl& function_;
  const clang::Stmt& statement_;
  const clang::ASTContext& ast_;
  bool places_captures_;
  bool has_met_closure_ = false;
  const Pattern pattern_{statement_, function_};
  std::map<const clang::Type*, const Type*> types_;
  std::map<std::pair<const clang::Decl*, const clang::Decl*>, Field*> fields_;
  std::map<const clang::Decl*, Variable*> variables_;
};

}  // namespace quartet::compiler
