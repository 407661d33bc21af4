// Runs C or C++ on the abstract machine, entering every function whose body is visible. Private to the
// summary: statements.cpp, expressions.cpp, operators.cpp, objects.cpp, calls.cpp and library.cpp each define
// a part.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "compiler/summary/declarations.h"
#include "compiler/summary/iterate.h"

namespace quartet::compiler {

class Evaluator {
 public:
  Evaluator(Summary& summary, const clang::FunctionDecl& function, const clang::Stmt& statement,
            const SummaryOptions& options);

  void run();

 private:
  struct Frame {
    const clang::FunctionDecl* function = nullptr;
    const clang::Expr* call = nullptr;
    int id = 0;  // the same each time that this call is reached, so that its variables are
    bool is_library = false;
    Term self = nullptr;
    Term closure = nullptr;
    Term result = nullptr;
    std::map<const clang::ValueDecl*, Term> variables = {};
    std::map<Term, clang::SourceRange> argument_text = {};
    std::vector<const Variable*> locals = {};
  };

  // A call with its operands worked out. Numbers and pointers passed by value are values; all else addresses.
  struct Call {
    const clang::Expr* expression = nullptr;
    const clang::FunctionDecl* callee = nullptr;
    Term self = nullptr;
    std::vector<const clang::Expr*> argument_expressions = {};
    std::vector<Term> arguments = {};
    Term result = nullptr;  // where an object that is returned by value goes
  };

  // statements.cpp
  void execute(const clang::Stmt* statement);
  void execute_if(const clang::IfStmt& statement);
  void execute_switch(const clang::SwitchStmt& statement);
  void execute_loop(const clang::Stmt& statement);
  void note_bound_variables();
  void execute_return(const clang::ReturnStmt& statement);
  void execute_directive(const clang::Stmt& statement);
  void declare(const clang::VarDecl& variable);
  void jump(Jump::Kind kind, const clang::Stmt& statement, const void* label = nullptr);
  Term case_condition(const clang::SwitchCase& label, const clang::SwitchStmt& statement, Term selector);

  // expressions.cpp
  Term value(const clang::Expr* expression);  // of a number or pointer
  Term truth(const clang::Expr* condition);
  Term address(const clang::Expr* expression);
  Term evaluate(const clang::Expr* expression);  // whichever suits it
  std::optional<Term> evaluate_transparent(const clang::Expr* expression, Term destination = nullptr);
  Term read(const clang::Expr* lvalue);
  Term folded(const clang::Expr* expression);
  Term cast(const clang::CastExpr& expression);
  Term cast_class(const clang::CastExpr& expression, Term object);
  Term convert(Term value, clang::QualType from, clang::QualType to);
  Term unary(const clang::UnaryOperator& expression);
  Term binary(const clang::BinaryOperator& expression);
  Term assign(const clang::BinaryOperator& expression);
  Term arithmetic(clang::BinaryOperatorKind op, clang::QualType operands, Term a, Term b);
  Term integer_arithmetic(clang::BinaryOperatorKind op, const Type* type, Term a, Term b);
  Term compare(clang::BinaryOperatorKind op, const Type* type, Term a, Term b);
  Term variable_address(const clang::ValueDecl& variable, const clang::Expr& use);
  Term captured_address(const clang::ValueDecl* variable);
  Term member_address(const clang::MemberExpr& expression);

  // objects.cpp
  Term new_local(const void* owner, clang::QualType type, std::string name = {});
  void initialize(Term object, const clang::Expr* expression);
  void initialize_member(Term object, const clang::FieldDecl& field, const clang::Expr* expression);
  void initialize_list(Term object, clang::QualType type, llvm::ArrayRef<const clang::Expr*> items);
  void initialize_closure(Term object, const clang::LambdaExpr& lambda);
  void copy(Term to, Term from, clang::QualType type, const clang::Expr& at);  // zeroes if `from` is null
  void free(const clang::CXXDeleteExpr& expression);
  void check_destructor(clang::QualType type, clang::SourceRange where);

  // calls.cpp
  Term call(const clang::CallExpr& expression, Term result);
  Term construct(const clang::CXXConstructExpr& expression, Term object);
  Term dispatch(const clang::CallExpr& expression, Term result);
  void bind_arguments(Call& call);
  Term invoke(const Call& call);
  Term enter(const Call& call, const clang::FunctionDecl& definition);
  void run_member_initializers(const clang::CXXConstructorDecl& constructor);
  Term unseen(const Call& call, std::string reason, Obstacle::Kind kind = Obstacle::Kind::unseen_call);
  Origin origin_of(const Call& call) { return {origin(nullptr, *call.expression).location}; }
  // And whether each is writable.
  std::vector<std::pair<Term, bool>> pointers_in(Term object, const clang::RecordDecl& record);
  Term no_result(const Call& call, std::vector<Term> operands = {});

  // library.cpp: nullopt if the callee is not of that family.
  std::optional<Term> call_builtin(const Call& call);
  std::optional<Term> call_math(const Call& call);
  std::optional<Term> call_sort(const Call& call);
  std::optional<Term> call_complex(const Call& call);
  bool is_complex_arithmetic(const Call& call);
  void touch_bytes(const Call& call, std::size_t argument, bool writes);
  bool is_shallow(clang::QualType type);
  bool touches_only_arguments(const Call& call);

  // summary.cpp
  Frame& frame() { return frames_.back(); }
  bool is_in_helper() const { return frames_.size() > 1; }
  bool is_running();
  void make_private(const clang::ValueDecl& variable);
  const Type* type_of(const clang::Expr* expression) { return declarations_.type(expression->getType()); }
  Origin origin(Term address, const clang::Expr& lvalue, const clang::Expr* assignment = nullptr);
  void obstruct(Obstacle::Kind kind, clang::SourceRange where, std::string reason, bool is_harmless = false);
  Term unsupported(const clang::Expr& expression);

  Summary& summary_;
  const SummaryOptions& options_;
  Terms& terms_;
  const clang::Stmt& statement_;
  const clang::ASTContext& ast_;
  Declarations declarations_;
  Machine machine_;
  std::deque<Frame> frames_;
  std::vector<Jump> jumps_;
  std::map<std::pair<int, const void*>, int> frame_ids_;
  std::map<std::pair<int, const void*>, Variable*> locals_;
  std::map<const clang::FunctionDecl*, std::string> impassable_;  // library functions that were tried
  std::int64_t steps_ = 0;
  bool has_debug_container_ = false;
  bool is_abandoning_ = false;  // a library call is turning out not to be analysable
};

}  // namespace quartet::compiler
