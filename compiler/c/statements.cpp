// Statements and directives. Each is marked with its line, so that messages and debuggers name the C source.
#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"
#include "compiler/c/converter.h"
#include "compiler/source/clang_18.h"
#include "compiler/source/syntax.h"
#include "compiler/source/writer.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SaveAndRestore.h"

namespace quartet::compiler::c {
namespace {

using clang::dyn_cast;
using clang::isa;
using clang::QualType;
using clang::Stmt;

template <class Print>
std::string printed(const Print& print) {
  std::string text;
  llvm::raw_string_ostream out(text);
  print(out);
  return text;
}

bool opens_team(const clang::OMPExecutableDirective& directive) {
  return clang::isOpenMPParallelDirective(directive.getDirectiveKind());
}

}  // namespace

std::vector<const clang::VarDecl*> variables_declared_by(const Stmt& statement) {
  std::vector<const clang::VarDecl*> variables;
  if (const auto* declared = dyn_cast<clang::DeclStmt>(&innermost(statement)))
    for (const clang::Decl* each : declared->decls())
      if (const auto* variable = dyn_cast<clang::VarDecl>(each)) variables.push_back(variable);
  return variables;
}

std::span<const RecordedDirective> Source::directives_in(ItemRange items) const {
  return {std::ranges::lower_bound(recorded, items.first, {}, &RecordedDirective::item),
          std::ranges::lower_bound(recorded, items.end, {}, &RecordedDirective::item)};
}

Conversion Converter::definition(const clang::FunctionDecl& function) {
  here_ = function.getLocation();
  const auto* body = clang::dyn_cast_or_null<clang::CompoundStmt>(function.getBody());
  const std::optional<ItemRange> items = body ? tokens_.find(body->getSourceRange()) : std::nullopt;
  if (!items) return finish(refuse("an extension that Clang lacks"));
  if (function.isVariadic() || function.isWeak() ||
      (function.getNumParams() > 0 && !function.hasWrittenPrototype()))
    return finish(refuse("a variadic, weak or old-style definition"));
  check_options(function);
  directives_ = source_.directives_in(*items);
  has_directives_ = !directives_.empty();
  returned_ = function.getReturnType().getUnqualifiedType();
  callee(function);

  std::vector<std::string> parameters;
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    const clang::VariableArrayType* array = ast_.getAsVariableArrayType(parameter->getOriginalType());
    if (array && array->getSizeExpr() && array->getSizeExpr()->HasSideEffects(ast_))
      refuse("a parameter whose length has side effects");
    define(parameter->getType());
    parameters.push_back(declare(parameter->getType(), names_.of(*parameter)));
    scope_.push_back(parameter);
    own_variables_.insert(parameter);
  }
  define(returned_);
  const std::string head = mark(function.getBeginLoc()) + "static " +
                           declare(returned_, compiler::call(names_.of(function), parameters));
  // C lets a function end with no value, and `main` then gives 0.
  const bool has_result = returned_->isVoidType() || always_leaves(*body);
  return finish(head + mark(body->getBeginLoc()) + block(*body, has_result ? "" : "return {}; "));
}

// Clang drops GCC's `optimize` attribute, which can change what arithmetic and pointers mean.
void Converter::check_options(const clang::FunctionDecl& function) {
  const llvm::Regex changes_meaning("wrapv|overflow|aliasing");
  for (const clang::FunctionDecl* each : function.redecls()) {
    const ItemRange items = tokens_.find(each->getSourceRange()).value_or(ItemRange{});
    for (std::size_t item = items.first; item < items.end && tokens_.kind(item) != clang::tok::l_brace;
         ++item)
      if (tokens_.kind(item) == clang::tok::string_literal && changes_meaning.match(tokens_.spelling(item)))
        refuse("compiler options of its own");
  }
}

Conversion Converter::finish(std::string text) {
  for (const auto& [leap, passed] : gotos_) {
    here_ = leap->getBeginLoc();
    if (!labels_.contains(leap->getLabel()))
      refuse(kJumpOut);
    else if (!std::ranges::includes(passed, labels_[leap->getLabel()]))
      refuse("a jump past an initialisation");
  }
  if (!directives_.empty()) refuse("a directive inside an expression");
  result_.text = std::move(text);
  return std::move(result_);
}

std::string Converter::refuse(const std::string& what) {
  if (!result_.refusal) result_.refusal = {what, here_};
  return "";
}

std::string Converter::mark(clang::SourceLocation location) const {
  const clang::PresumedLoc place = ast_.getSourceManager().getPresumedLoc(location);
  return "\n#line " + std::to_string(place.getLine()) + " " + string_literal(place.getFilename()) + "\n" +
         std::string(place.getColumn() - 1, ' ');
}

std::string Converter::statement(const Stmt* code) {
  const llvm::SaveAndRestore here(here_, code->getBeginLoc());
  const llvm::SaveAndRestore in_forall(is_in_forall_, is_in_forall_ || source_.unit.calls.forall_at(*code));
  const std::string before = directives_before(here_) + mark(here_);
  return before + bare_statement(*code);
}

std::string Converter::bare_statement(const Stmt& code) {
  if (const auto* value = dyn_cast<clang::Expr>(&code)) return expression(value) + ";";
  if (isa<clang::NullStmt>(code)) return ";";
  if (const auto* statements = dyn_cast<clang::CompoundStmt>(&code)) return block(*statements);
  if (const auto* declared = dyn_cast<clang::DeclStmt>(&code)) return declarations(*declared);
  if (loop_body(code)) return loop(code);
  if (isa<clang::ReturnStmt, clang::BreakStmt, clang::ContinueStmt, clang::GotoStmt>(code)) return jump(code);
  if (isa<clang::LabelStmt, clang::SwitchCase>(code)) return label(code);
  if (const auto* directive = dyn_cast<clang::OMPExecutableDirective>(&code)) return openmp(*directive);
  // Its attributes are only hints.
  if (const auto* attributed = dyn_cast<clang::AttributedStmt>(&code))
    return statement(attributed->getSubStmt());
  if (const auto* choice = dyn_cast<clang::IfStmt>(&code)) {
    std::string text = "if (" + condition(choice->getCond()) + ")";
    text += statement(choice->getThen());
    return choice->getElse() ? text + mark(choice->getElseLoc()) + "else" + statement(choice->getElse())
                             : text;
  }
  const auto* cases = dyn_cast<clang::SwitchStmt>(&code);
  if (!cases) return refuse("a kind of statement that is not analysed");
  std::string text = "switch (" + expression(cases->getCond()) + ")";
  open_switches_.push_back(initialised());
  text += statement(cases->getBody());
  open_switches_.pop_back();
  return text;
}

std::string Converter::block(const clang::CompoundStmt& statements, const std::string& last) {
  if (statements.hasStoredFPFeatures()) refuse("a pragma for floating point");
  const llvm::SaveAndRestore outer(scope_);
  std::string text = "{";
  for (const Stmt* each : statements.body()) text += statement(each);
  return text + directives_before(statements.getEndLoc()) + mark(statements.getEndLoc()) + last + "}";
}

std::string Converter::loop(const Stmt& code) {
  llvm::SaveAndRestore outer(scope_);
  std::string head = "do", tail;
  if (const auto* counted = dyn_cast<clang::ForStmt>(&code)) {
    head = "for (" + (counted->getInit() ? bare_statement(*counted->getInit()) : ";");
    head += counted->getCond() ? " " + condition(counted->getCond()) + ";" : ";";
    head += counted->getInc() ? " " + expression(counted->getInc()) + ")" : ")";
  } else if (const auto* repeated = dyn_cast<clang::WhileStmt>(&code)) {
    head = "while (" + condition(repeated->getCond()) + ")";
  } else {
    tail = " while (" + condition(clang::cast<clang::DoStmt>(code).getCond()) + ");";
  }
  // C++ does not let the body declare the header's names again.
  bool redeclares = false;
  for (const Stmt* child : substatements(*loop_body(code)))
    for (const clang::VarDecl* inner : variables_declared_by(*child))
      redeclares |= llvm::any_of(llvm::drop_begin(scope_, outer.get().size()),
                                 [&](const auto* own) { return own->getDeclName() == inner->getDeclName(); });
  const llvm::SaveAndRestore loops(open_loops_, open_loops_ + 1);
  const std::string body = statement(loop_body(code));
  return head + (redeclares ? " {" + body + " }" : body) + tail;
}

std::string Converter::jump(const Stmt& code) {
  if (const auto* leap = dyn_cast<clang::GotoStmt>(&code)) {
    gotos_[leap] = initialised();
    return "goto " + names_.of(*leap->getLabel()) + ";";
  }
  if (const auto* exit = dyn_cast<clang::ReturnStmt>(&code); exit && !returned_.isNull())
    return exit->getRetValue()       ? "return " + expression(exit->getRetValue()) + ";"
           : returned_->isVoidType() ? "return;"
                                     : "return {};";
  if (isa<clang::ContinueStmt>(code) && open_loops_ > 0) return "continue;";
  if (isa<clang::BreakStmt>(code) && (open_loops_ > 0 || !open_switches_.empty())) return "break;";
  return refuse(kJumpOut);
}

std::string Converter::label(const Stmt& code) {
  if (const auto* named = dyn_cast<clang::LabelStmt>(&code)) {
    if (named->getDecl()->isGnuLocal()) return refuse("a local label");
    labels_[named->getDecl()] = initialised();
    return names_.of(*named->getDecl()) + ":" + statement(named->getSubStmt());
  }
  if (open_switches_.empty()) return refuse("a label that is reached from outside");
  if (open_switches_.back() != initialised()) return refuse("a jump past an initialisation");
  const auto* single = dyn_cast<clang::CaseStmt>(&code);
  std::string text = single ? "case " + constant(*single->getLHS()) : "default";
  if (single && single->getRHS()) text += " ... " + constant(*single->getRHS());
  return text + ":" + statement(clang::cast<clang::SwitchCase>(code).getSubStmt());
}

// C++ lets no jump pass these.
Converter::Initialised Converter::initialised() const {
  Initialised found;
  for (const clang::VarDecl* each : scope_)
    if (each->hasLocalStorage() && (each->hasInit() || has_constructor(each->getType()))) found.insert(each);
  return found;
}

// Types and functions are declared at the top of the companion.
std::string Converter::declarations(const clang::DeclStmt& declared) {
  for (const clang::Decl* each : declared.decls())
    if (const auto* alias = dyn_cast<clang::TypedefNameDecl>(each);
        alias && alias->getUnderlyingType()->isVariablyModifiedType())
      return refuse("a typedef of a variable-length array");
  std::string text, shared;
  for (const clang::VarDecl* variable : variables_declared_by(declared)) {
    const auto [specifier, declarator] = local(*variable);
    text += (specifier == shared ? ", " : (text.empty() ? "" : "; ") + specifier + " ") + declarator;
    shared = specifier;
  }
  return text + ";";
}

Converter::Declaration Converter::local(const clang::VarDecl& variable) {
  const QualType type = variable.getType();
  if (variable.hasExternalStorage() || variable.getTLSKind() != clang::VarDecl::TLS_None ||
      (type.isConstQualified() && !variable.hasInit()) ||
      !llvm::all_of(variable.attrs(), llvm::IsaPred<clang::UnusedAttr, clang::AlignedAttr>))
    refuse("a declaration of '" + variable.getNameAsString() + "' that C++ reads otherwise");
  define(type);
  const std::string name = names_.of(variable);
  Declaration result;
  if (const clang::VariableArrayType* array = ast_.getAsVariableArrayType(type)) {
    // A forall cannot share such an array, but can share a pointer to it.
    const bool is_shared = has_directives_ && !is_in_forall_;
    const std::string storage = is_shared ? names_.fresh(name + "_elements") : name;
    result = split(array->getElementType(), storage + "[" + expression(array->getSizeExpr()) + "]");
    result.declarator += alignment(variable);
    if (is_shared)
      result.declarator += ", " + split(ast_.getArrayDecayedType(type), name).declarator + " = " + storage;
  } else {
    result = split(type, name);
    result.declarator += alignment(variable);
  }
  scope_.push_back(&variable);
  own_variables_.insert(&variable);
  if (variable.isStaticLocal()) result.specifier.insert(0, "static ");
  result_.has_state |= variable.isStaticLocal() && !type.isConstant(ast_);
  if (variable.hasInit()) result.declarator += " = " + initializer(variable.getInit());
  return result;
}

std::string Converter::openmp(const clang::OMPExecutableDirective& directive) {
  if (!isa<clang::OMPParallelDirective, clang::OMPParallelForDirective, clang::OMPParallelForSimdDirective,
           clang::OMPForDirective, clang::OMPForSimdDirective, clang::OMPSimdDirective,
           clang::OMPBarrierDirective, clang::OMPSingleDirective, clang::OMPMasterDirective,
           clang::OMPCriticalDirective, clang::OMPAtomicDirective>(directive))
    return refuse("an OpenMP construct that is not analysed");
  std::string text = "#pragma omp " + llvm::omp::getOpenMPDirectiveName(directive.getDirectiveKind()).str();
  if (const auto* critical = dyn_cast<clang::OMPCriticalDirective>(&directive);
      critical && critical->getDirectiveName().getName())
    text += "(" + critical->getDirectiveName().getAsString() + ")";
  // In an entry point, the team's variables are each thread's own references.
  if (returned_.isNull() && !is_in_team_ && !isa<clang::OMPSimdDirective>(directive) &&
      !opens_team(directive) &&
      llvm::any_of(directive.clauses(), llvm::IsaPred<clang::OMPReductionClause, clang::OMPFirstprivateClause,
                                                      clang::OMPLastprivateClause, clang::OMPLinearClause>))
    refuse("a clause on the variables of a parallel region that stays in C");
  const llvm::SaveAndRestore in_team(is_in_team_, is_in_team_ || opens_team(directive));
  const clang::PrintingPolicy& policy = ast_.getPrintingPolicy();
  for (const clang::OMPClause* clause : directive.clauses()) {
    if (clause->isImplicit()) continue;
    // Clang prints the clause. Its operands come last, and are exchanged for ours.
    const std::string whole = printed([&](auto& out) {
      clang::OMPClausePrinter(out, policy).Visit(const_cast<clang::OMPClause*>(clause));
    });
    std::vector<std::string> theirs, ours;
    for (const Stmt* operand : clause->children()) {
      if (!operand) continue;
      theirs.push_back(printed([&](auto& out) { operand->printPretty(out, nullptr, policy); }));
      ours.push_back(expression(clang::cast<clang::Expr>(operand)));
    }
    llvm::StringRef head = whole;
    if (!theirs.empty() && !head.consume_back(join(theirs, ",") + ")"))
      refuse("the OpenMP clause '" + whole + "'");
    text += " " + head.str() + (ours.empty() ? "" : join(ours) + ")");
  }
  return text + (directive.isStandaloneDirective() ? "\n" : statement(directive.getRawStmt()));
}

std::string Converter::directives_before(clang::SourceLocation location) {
  const std::size_t item = tokens_.find(location).value_or(0);
  std::string text;
  for (; !directives_.empty() && directives_.front().item < item; directives_ = directives_.subspan(1))
    text += directive(directives_.front());
  return text;
}

// Its arguments are not in Clang's tree, so their names are looked up here.
std::string Converter::directive(const RecordedDirective& recorded) {
  std::string text = mark(recorded.words.front().location), previous;
  text.erase(text.find_last_not_of(' ') + 1);
  text += "#pragma sparse";
  QualType last;
  int depth = 0;
  for (const auto& [word, location] : llvm::drop_end(recorded.words)) {
    depth += (word == "(") - (word == ")");
    const bool is_member = previous == "." || previous == "->";
    const clang::ValueDecl* named = depth > 0 ? look_up(word, is_member ? last : QualType()) : nullptr;
    text += " " + (!named ? word : is_member ? names_.of(*named) : name(*named));
    if (named) last = named->getType();
    previous = word;
  }
  return text;
}

// With an owner, among the members of the structure that it leads to.
const clang::ValueDecl* Converter::look_up(const std::string& word, QualType owner) {
  const auto identifier = ast_.Idents.find(word);
  if (identifier == ast_.Idents.end()) return nullptr;
  const clang::DeclContext* context = ast_.getTranslationUnitDecl();
  if (owner.isNull()) {
    for (const clang::VarDecl* variable : llvm::reverse(scope_))
      if (variable->getIdentifier() == identifier->second) return variable;
  } else {
    while (owner->isPointerType() || owner->isArrayType())
      owner = QualType(owner->getPointeeOrArrayElementType(), 0);
    define(owner);
    context = owner->getAsRecordDecl();
  }
  if (!context) return nullptr;
  for (const clang::NamedDecl* found : context->lookup(identifier->second))
    if (isa<clang::VarDecl, clang::FieldDecl, clang::IndirectFieldDecl, clang::EnumConstantDecl>(found))
      return clang::cast<clang::ValueDecl>(found);
  return nullptr;
}

}  // namespace quartet::compiler::c
