// Statements: control flow and declarations.
#include "clang/AST/Attr.h"
#include "clang/AST/StmtOpenMP.h"
#include "compiler/source/syntax.h"
#include "compiler/summary/evaluator.h"

namespace quartet::compiler {

using clang::dyn_cast;
using clang::isa;
using clang::Stmt;

void Evaluator::execute(const Stmt* statement) {
  if (!statement || statement == options_.left_out || !is_running()) return;
  if (const auto* label = dyn_cast<clang::LabelStmt>(statement)) {
    land(machine_, jumps_, 0, [&](const Jump& jump) { return jump.label == label->getDecl(); });
    return execute(label->getSubStmt());
  }
  if (isa<clang::SwitchCase>(statement))
    return obstruct(Obstacle::Kind::serial, statement->getBeginLoc(),
                    "a case label is inside another statement");
  if (machine_.state.is_dead || isa<clang::NullStmt>(statement)) return;

  if (const auto* expression = dyn_cast<clang::Expr>(statement)) {
    evaluate(expression);
  } else if (const auto* block = dyn_cast<clang::CompoundStmt>(statement)) {
    for (const Stmt* each : block->body()) execute(each);
  } else if (const auto* declarations = dyn_cast<clang::DeclStmt>(statement)) {
    for (const clang::Decl* declaration : declarations->decls())
      if (const auto* variable = dyn_cast<clang::VarDecl>(declaration)) declare(*variable);
  } else if (const auto* choice = dyn_cast<clang::IfStmt>(statement)) {
    execute_if(*choice);
  } else if (const auto* cases = dyn_cast<clang::SwitchStmt>(statement)) {
    execute_switch(*cases);
  } else if (loop_body(*statement)) {
    execute_loop(*statement);
  } else if (const auto* exit = dyn_cast<clang::ReturnStmt>(statement)) {
    execute_return(*exit);
  } else if (isa<clang::BreakStmt>(statement)) {
    jump(Jump::Kind::out_of_loop, *statement);
  } else if (isa<clang::ContinueStmt>(statement)) {
    jump(Jump::Kind::next_iteration, *statement);
  } else if (const auto* leap = dyn_cast<clang::GotoStmt>(statement)) {
    jump(Jump::Kind::to_label, *statement, leap->getLabel());
  } else if (const auto* attributed = dyn_cast<clang::AttributedStmt>(statement)) {
    execute(attributed->getSubStmt());
  } else {
    execute_directive(*statement);
  }
}

// OpenMP directives, try blocks and assembly.
void Evaluator::execute_directive(const Stmt& statement) {
  if (!isa<clang::OMPSimdDirective>(statement)) {
    const bool is_own_team =
        isa<clang::OMPParallelForDirective, clang::OMPParallelForSimdDirective>(statement);
    obstruct(Obstacle::Kind::serial, statement.getBeginLoc(),
             isa<clang::OMPExecutableDirective>(statement)
                 ? "it contains an OpenMP construct"
                 : "it uses a kind of statement that is not analysed",
             is_own_team);
  }
  if (const Stmt& inner = innermost(statement); &inner != &statement) execute(&inner);
  if (const auto* guarded = dyn_cast<clang::CXXTryStmt>(&statement)) execute(guarded->getTryBlock());
}

void Evaluator::jump(Jump::Kind kind, const Stmt& statement, const void* label) {
  if (!machine_.state.is_dead) jumps_.push_back({kind, machine_.state, statement.getSourceRange(), label});
  machine_.state.is_dead = true;
}

void Evaluator::execute_if(const clang::IfStmt& statement) {
  if (statement.isConsteval())
    return execute(statement.isNegatedConsteval() ? statement.getThen() : statement.getElse());
  execute(statement.getInit());
  execute(statement.getConditionVariableDeclStmt());
  machine_.branch(
      truth(statement.getCond()), [&] { return execute(statement.getThen()), nullptr; },
      [&] { return execute(statement.getElse()), nullptr; });
}

Term Evaluator::case_condition(const clang::SwitchCase& label, const clang::SwitchStmt& statement,
                               Term selector) {
  if (const auto* single = dyn_cast<clang::CaseStmt>(&label)) {
    if (single->getRHS()) return machine_.unknown(terms_.boolean(), {selector});
    return terms_.equal(selector, value(single->getLHS()));
  }
  Guard no_other;
  for (const clang::SwitchCase* other = statement.getSwitchCaseList(); other;
       other = other->getNextSwitchCase())
    if (isa<clang::CaseStmt>(other))
      no_other.push_back(terms_.logical_not(case_condition(*other, statement, selector)));
  return terms_.all(no_other);
}

void Evaluator::execute_switch(const clang::SwitchStmt& statement) {
  execute(statement.getInit());
  execute(statement.getConditionVariableDeclStmt());
  const Term selector = value(statement.getCond());
  const State entry = machine_.state;
  const std::size_t first_jump = jumps_.size();
  const auto arrive = [&](const clang::SwitchCase& label) {
    const State falling = std::exchange(machine_.state, entry);
    machine_.assume(case_condition(label, statement, selector));
    machine_.state = machine_.join(machine_.state, falling);
  };

  machine_.state.is_dead = true;
  bool has_default = false;
  const Stmt* body = statement.getBody();
  for (const Stmt* child : isa<clang::CompoundStmt>(body) ? children_of(*body) : std::vector{body}) {
    while (const auto* label = dyn_cast<clang::SwitchCase>(child)) {
      has_default = has_default || isa<clang::DefaultStmt>(label);
      arrive(*label);
      child = label->getSubStmt();
    }
    execute(child);
  }
  if (!has_default) arrive(clang::DefaultStmt({}, {}, nullptr));
  land(machine_, jumps_, first_jump, [](const Jump& jump) { return jump.kind == Jump::Kind::out_of_loop; });
  if (jumps_.size() == first_jump) machine_.state.guard = entry.guard;
}

void Evaluator::note_bound_variables() {
  const auto note = [](Term part) {
    if (part->op == Op::address) part->variable->is_bound_by_start = true;
    return part->op != Op::load && part->op != Op::data && part->op != Op::size;
  };
  for (const auto& [declaration, address] : frame().variables)
    if (declaration->getType()->isReferenceType() || isa<clang::BindingDecl>(declaration))
      traverse(address, note);
  for (const auto& [address, cell] : machine_.state.cells) traverse(cell.value, note);
}

void Evaluator::execute_loop(const Stmt& statement) {
  std::vector<const Stmt*> start, body{loop_body(statement)};
  const Stmt* condition_variable = nullptr;
  const clang::Expr *condition = nullptr, *advance = nullptr, *final_condition = nullptr;
  if (const auto* counted = dyn_cast<clang::ForStmt>(&statement)) {
    start = {counted->getInit()};
    condition_variable = counted->getConditionVariableDeclStmt();
    condition = counted->getCond();
    advance = counted->getInc();
  } else if (const auto* ranged = dyn_cast<clang::CXXForRangeStmt>(&statement)) {
    start = {ranged->getInit(), ranged->getRangeStmt(), ranged->getBeginStmt(), ranged->getEndStmt()};
    body.insert(body.begin(), ranged->getLoopVarStmt());
    condition = ranged->getCond();
    advance = ranged->getInc();
  } else if (const auto* repeated = dyn_cast<clang::WhileStmt>(&statement)) {
    condition_variable = repeated->getConditionVariableDeclStmt();
    condition = repeated->getCond();
  } else {
    final_condition = clang::cast<clang::DoStmt>(statement).getCond();
  }

  // A macro's do { } while (0) is a block.
  if (const Term again = final_condition ? folded(final_condition) : nullptr; again && again->is(0)) {
    const std::size_t first_jump = jumps_.size();
    execute(body[0]);
    return land(machine_, jumps_, first_jump, [](const Jump& jump) {
      return jump.kind == Jump::Kind::out_of_loop || jump.kind == Jump::Kind::next_iteration;
    });
  }

  const auto run_all = [this](const std::vector<const Stmt*>& statements) {
    for (const Stmt* each : statements) execute(each);
  };
  const auto begin = [&] {
    run_all(start);
    if (&statement == &statement_) note_bound_variables();
  };
  const auto test = [&] {
    execute(condition_variable);
    return condition ? truth(condition) : terms_.constant(1);
  };
  const auto step = [&] {
    execute(advance);
    const auto* overloaded =
        advance ? dyn_cast<clang::CXXOperatorCallExpr>(advance->IgnoreImplicit()) : nullptr;
    if (overloaded &&
        llvm::is_contained(
            {clang::OO_PlusPlus, clang::OO_MinusMinus, clang::OO_PlusEqual, clang::OO_MinusEqual},
            overloaded->getOperator()) &&
        isa<clang::DeclRefExpr>(overloaded->getArg(0)))
      if (Variable* variable = AccessPath(address(overloaded->getArg(0))).variable())
        variable->is_incremented = true;
    if (!final_condition) return;
    machine_.branch(
        truth(final_condition), [] { return nullptr; },
        [&] { return jump(Jump::Kind::out_of_loop, statement), nullptr; });
  };
  iterate(machine_, summary_, jumps_,
          {full_range(statement), is_in_helper(), begin, test, [&] { run_all(body); }, step});
}

void Evaluator::execute_return(const clang::ReturnStmt& statement) {
  if (const clang::Expr* returned = statement.getRetValue()) {
    if (!frame().result)
      evaluate(returned);
    else if (frame().function->getReturnType()->isReferenceType())
      machine_.store(frame().result, address(returned), {});
    else
      initialize(frame().result, returned);
  }
  jump(Jump::Kind::out_of_function, statement);
}

void Evaluator::declare(const clang::VarDecl& variable) {
  if (!variable.hasLocalStorage()) {
    if (variable.isStaticLocal() && variable.hasInit() && !variable.hasConstantInitialization())
      obstruct(Obstacle::Kind::serial, variable.getSourceRange(), "it initialises a static variable");
    return;
  }
  for (const clang::VariableArrayType* array = ast_.getAsVariableArrayType(variable.getType()); array;
       array = ast_.getAsVariableArrayType(array->getElementType()))
    machine_.use(Use::Kind::escape, value(array->getSizeExpr()));

  if (variable.getType()->isReferenceType()) {
    const Term referent = address(variable.getInit());
    frame().variables[&variable] = referent;
  } else {
    const Term object = new_local(&variable, variable.getType(), variable.getNameAsString());
    frame().variables[&variable] = object;
    if (variable.hasInit()) initialize(object, variable.getInit());
    check_destructor(variable.getType(), variable.getSourceRange());
    if (variable.hasAttr<clang::CleanupAttr>())
      obstruct(Obstacle::Kind::serial, variable.getSourceRange(),
               "it has a variable with a cleanup function");
  }
  if (const auto* decomposition = dyn_cast<clang::DecompositionDecl>(&variable))
    for (const clang::BindingDecl* binding : decomposition->bindings()) {
      if (const clang::VarDecl* holder = binding->getHoldingVar()) declare(*holder);
      const Term part = address(binding->getBinding());
      frame().variables[binding] = part;
    }
}

}  // namespace quartet::compiler
