// Writes C as C++. It works from Clang's tree, where the meaning of C has been settled: typedefs,
// enumerations and `sizeof` are resolved, no function is overloaded, and a conversion that C++ lacks becomes
// a cast. What it does not know, it refuses. The comments in the class say which file defines each part.
#pragma once

#include <span>

#include "clang/AST/Expr.h"
#include "clang/AST/StmtOpenMP.h"
#include "compiler/c/conversion.h"
#include "compiler/c/identifiers.h"
#include "compiler/summary/unit.h"

namespace quartet::compiler::c {

struct Source {
  const clang::ASTContext& ast;
  const Unit& unit;
  const std::vector<RecordedDirective>& recorded;
  Identifiers& identifiers;

  std::span<const RecordedDirective> directives_in(ItemRange items) const;
};

// The local variables that are visible at a place, from the outermost.
using Scope = std::vector<const clang::VarDecl*>;

// The companion has a variable-length array, or a pointer to one, as a pointer to its elements. It is told
// the stride of each subscript but the last.
struct FlatArray {
  FlatArray(clang::QualType type, const clang::ASTContext& ast);

  clang::QualType element;
  int strides = 0;
};

// Each is used once.
class Converter {
 public:
  explicit Converter(const Source& source) : source_(source) {}

  // statements.cpp
  Conversion definition(const clang::FunctionDecl& function);

  // entry_points.cpp. The first calls the converted definition. The second holds a part of a function that
  // stays in C: a statement with its directives, or with no statement a `changed`.
  Conversion entry_to(const clang::FunctionDecl& function);
  Conversion entry_to(const clang::FunctionDecl& function, const clang::Stmt* statement, ItemRange items);

 private:
  struct Declaration {
    std::string specifier, declarator;
  };
  // Where a jump starts or lands, and the initialised variables there.
  using Initialised = std::set<const clang::VarDecl*>;

  // types.cpp
  std::string declare(clang::QualType type, const std::string& name);
  std::string signature(const clang::FunctionDecl& function, const std::string& name);
  std::string alignment(const clang::Decl& declaration) const;
  std::string stride(const clang::VarDecl& array, int subscript) const;
  Declaration split(clang::QualType type, std::string declarator);
  std::string specifier(clang::QualType type);
  std::string parameters(const clang::FunctionType& function);
  std::string type_name(clang::QualType type) { return declare(type.getUnqualifiedType(), ""); }
  void define(clang::QualType type);
  std::string members(const clang::RecordDecl& record);
  std::string field(const clang::FieldDecl& field);
  void check_attributes(clang::QualType type);
  std::string variable(const clang::VarDecl& variable);
  std::string callee(const clang::FunctionDecl& function);
  std::string address_of(const clang::FunctionDecl& function);
  void declare_external(const clang::NamedDecl& original, const std::string& declaration);

  // expressions.cpp
  std::string expression(const clang::Expr* expression);
  std::string condition(const clang::Expr* expression);
  std::string constant(const clang::Expr& expression);
  std::string integer(const llvm::APSInt& value, clang::QualType type);
  std::string name(const clang::ValueDecl& declaration);
  std::string member(const clang::MemberExpr& expression);
  std::string cast(const clang::CastExpr& expression);
  std::string cast_to(clang::QualType type, const clang::Expr* operand);
  std::string decay(const clang::CastExpr& expression);
  std::string flat_address(const clang::Expr* array, const clang::VarDecl*& root, int& subscripts);
  std::string unary(const clang::UnaryOperator& expression);
  std::string binary(const clang::BinaryOperator& expression);
  std::string complex_operand(const clang::Expr* operand);
  std::string call(const clang::CallExpr& expression);
  std::string builtin(const clang::FunctionDecl& function, const clang::CallExpr& expression);
  std::string initializer(const clang::Expr* value, bool is_in_list = false);

  // statements.cpp
  void check_options(const clang::FunctionDecl& function);
  Conversion finish(std::string text);
  std::string statement(const clang::Stmt* statement);
  std::string bare_statement(const clang::Stmt& statement);
  std::string block(const clang::CompoundStmt& block, const std::string& last = {});
  std::string loop(const clang::Stmt& loop);
  std::string jump(const clang::Stmt& statement);
  std::string label(const clang::Stmt& statement);
  std::string declarations(const clang::DeclStmt& statement);
  Declaration local(const clang::VarDecl& variable);
  std::string openmp(const clang::OMPExecutableDirective& directive);
  std::string directives_before(clang::SourceLocation location);
  std::string directive(const RecordedDirective& directive);
  const clang::ValueDecl* look_up(const std::string& name, clang::QualType owner);
  std::string mark(clang::SourceLocation location) const;
  Initialised initialised() const;

  // entry_points.cpp
  struct Entry;
  std::string receive(Entry& entry, const std::string& value) const;
  std::string receive_object(Entry& entry, const std::string& name, clang::QualType type);
  void receive_array(Entry& entry, const clang::VarDecl& array);
  Conversion finish(const Entry& entry, const std::string& name, const std::string& body);

  std::string refuse(const std::string& what);

  const Source& source_;
  const clang::ASTContext& ast_ = source_.ast;
  const Tokens& tokens_ = source_.unit.tokens;
  Identifiers& names_ = source_.identifiers;
  Conversion result_;
  clang::SourceLocation here_;
  std::set<const clang::RecordDecl*> defined_;

  std::span<const RecordedDirective> directives_;  // that are still to be written
  bool has_directives_ = false, is_in_forall_ = false, is_in_team_ = false;
  clang::QualType returned_;  // null unless a whole function is converted
  Scope scope_;
  std::set<const clang::VarDecl*> own_variables_;
  int open_loops_ = 0;
  std::vector<Initialised> open_switches_;
  std::map<const clang::LabelDecl*, Initialised> labels_;
  llvm::MapVector<const clang::GotoStmt*, Initialised> gotos_;
};

// The type of a parameter `double x[n]` is no longer so.
inline bool has_variable_size(clang::QualType type) {
  return type.getCanonicalType()->isVariablyModifiedType();
}

std::vector<const clang::VarDecl*> variables_declared_by(const clang::Stmt& statement);

// Whether it has a body, and more than a library's inline stand-in for one.
bool is_worth_copying(const clang::FunctionDecl& function);

// In C++, where a complex number has one.
bool has_constructor(clang::QualType type);

// The analysis tells a library's declarations from the user's by their place.
std::string placed(const clang::Decl& original, const std::string& declaration);

// What follows a declaration, to tie it to the symbol of a variable or function of the C unit.
std::string linked_to(const clang::NamedDecl& original, const Identifiers& names);

}  // namespace quartet::compiler::c
