#include "compiler/c/splitter.h"

#include "clang/Frontend/CompilerInstance.h"
#include "compiler/c/companion.h"
#include "compiler/directives/recorder.h"
#include "compiler/ranks/side_effects.h"
#include "compiler/source/edits.h"
#include "compiler/source/syntax.h"

namespace quartet::compiler::c {
namespace {

using clang::FunctionDecl;
using clang::isa;
using clang::Stmt;

// The statements under one that can be replaced by a call. An OpenMP directive must keep its loops.
std::vector<const Stmt*> replaceable_under(const Stmt& statement) {
  const auto* directive = clang::dyn_cast<clang::OMPLoopDirective>(&statement);
  if (!directive) return substatements(statement);
  const Stmt* inner = directive->getRawStmt();
  for (unsigned loops = directive->getLoopsNumber(); inner && loops > 0; --loops)
    inner = loop_body(*inner->IgnoreContainers());
  return inner ? std::vector{inner} : std::vector<const Stmt*>{};
}

class Mover {
 public:
  Mover(const Source& source, Diagnostics& diagnostics) : source_(source), diagnostics_(diagnostics) {}

  Split run() {
    for (const Directive& directive : unit_.directives) {
      edits_.replace({directive.item, directive.item + 1}, "");
      if (unit_.options.as_written.empty())
        left_.emplace(directive.item, &directive);
      else if (directive.kind == Directive::Kind::forall)
        diagnostics_.warning(directive.location, {"runs as written: " + unit_.options.as_written});
    }
    if (!left_.empty())
      for (const FunctionDecl* function : unit_.functions) move_from(*function);
    // The C unit must not go on with a static variable of its own.
    for (const FunctionDecl* function : std::vector(companion_.functions()))
      if (companion_.definition(*function).has_state) move(*function);
    for (const auto& [item, directive] : left_)
      diagnostics_.error(directive->location, "in C, a directive cannot be inside an expression");

    Split split{edits_.in_place(), {companion_.text(), notes()}};
    const clang::FileID file = sources_.getMainFileID();
    split.edits[file].push_back(
        {static_cast<unsigned>(sources_.getBufferData(file).size()), 0, companion_.aliases()});
    return split;
  }

 private:
  ItemRange items_of(const Stmt& statement) const {
    const Placed* hold = unit_.calls.hold_at(statement);
    const ItemRange own = unit_.items_of(statement).value_or(ItemRange{});
    return hold ? ItemRange{std::min(hold->items.first, own.first), own.end} : own;
  }

  bool has_directive(const Stmt& statement) const {
    return !source_.directives_in(items_of(statement)).empty();
  }

  void move_from(const FunctionDecl& function) {
    const Stmt& body = *function.getBody();
    if (!has_directive(body) && !unit_.calls.runs_forall(function)) return;
    const Refusal& why = companion_.definition(function).refusal;
    if (!why) return move(function);
    if (has_directive(body))
      diagnostics_.remark(why.where.getBegin(), {"the statements of '" + function.getNameAsString() +
                                                 "' are translated one by one: it has " + why.reason});
    for (const Stmt* statement : substatements(body)) move_from(function, *statement);
    for (const RecordedDirective& each : source_.directives_in(items_of(body)))
      if (left_.contains(each.item) && left_[each.item]->kind == Directive::Kind::changed)
        move_change(function, each.item);
  }

  void move_from(const FunctionDecl& function, const Stmt& statement) {
    // A block that only calls functions gains if their foralls can be fused.
    const bool may_gain = unit_.calls.runs_forall(statement) && !substatements(statement).empty();
    if (isa<clang::Expr, clang::DeclStmt>(statement) || (!has_directive(statement) && !may_gain)) return;
    const ItemRange items = items_of(statement);
    Conversion entry = Converter(source_).entry_to(function, &statement, items);
    if (!entry.refusal) return replace(items, std::move(entry));

    if (const Placed* hold = unit_.calls.hold_at(statement)) {
      left_.erase(hold->directive->item);
      diagnostics_.warning(hold->directive->location,
                           {"this hold has no effect: its statement has " + entry.refusal.reason});
    }
    if (unit_.calls.forall_at(statement)) return refuse(items, "forall", entry.refusal);
    for (const Stmt* inner : replaceable_under(statement)) move_from(function, *inner);
  }

  void move_change(const FunctionDecl& function, std::size_t item) {
    const ItemRange items{item, item + 1};
    Conversion entry = Converter(source_).entry_to(function, nullptr, items);
    if (entry.refusal) return refuse(items, "directive", entry.refusal);
    edits_.replace(items, "{ " + entry.call + " }");
    add(items, std::move(entry));
  }

  void move(const FunctionDecl& function) {
    if (!moved_.insert(&function).second) return;
    companion_.add_definition(function);
    replace(*tokens_.find(function.getBody()->getSourceRange()), Converter(source_).entry_to(function));
  }

  void replace(ItemRange items, Conversion entry) {
    edits_.wrap(items, "{ if ((1)) { /* Quartet */ " + entry.call + " } else\n", " }");
    add(items, std::move(entry));
  }

  void add(ItemRange items, Conversion entry) {
    left_.erase(left_.lower_bound(items.first), left_.lower_bound(items.end));
    for (const clang::VarDecl* variable : entry.captures)
      if (variable->getStorageClass() == clang::SC_Register) give_address(*variable);
    companion_.add_entry(std::move(entry));
  }

  void give_address(const clang::VarDecl& variable) {
    const ItemRange items =
        tokens_.find({variable.getBeginLoc(), variable.getLocation()}).value_or(ItemRange{});
    for (std::size_t item = items.first; item < items.end; ++item)
      if (tokens_.kind(item) == clang::tok::kw_register) edits_.replace({item, item + 1}, "");
  }

  // A jump out of a forall is an error in either language.
  void refuse(ItemRange items, const std::string& what, const Refusal& why) {
    left_.erase(left_.lower_bound(items.first), left_.lower_bound(items.end));
    if (why.reason == kJumpOut) {
      diagnostics_.error(why.where, "this forall cannot be analysed: it has " + why.reason,
                         "set a flag, and act on it after the loop", tokens_.location(items.first));
    } else {
      diagnostics_.warning(tokens_.location(items.first),
                           {"this " + what + " has no effect: it has " + why.reason});
    }
  }

  std::string notes() {
    llvm::SetVector<const FunctionDecl*> hidden;
    for (const Placed& each : unit_.placed)
      if (each.directive->kind == Directive::Kind::forall)
        hidden.set_union(companion_.hidden_callees(*each.statement));
    std::string text;
    for (const FunctionDecl* function : hidden) {
      const Refusal& why = companion_.definition(*function).refusal;
      text += sources_.getExpansionLoc(why.where.getBegin()).printToString(sources_) +
              ": note: the body of '" + function->getNameAsString() +
              "' is not visible to the analysis: it has " + why.reason + "\n";
    }
    return text;
  }

  const Source& source_;
  Diagnostics& diagnostics_;
  const Unit& unit_ = source_.unit;
  const Tokens& tokens_ = unit_.tokens;
  const clang::SourceManager& sources_ = tokens_.sources();
  Companion companion_{source_};
  Edits edits_{tokens_};
  std::map<std::size_t, const Directive*> left_;  // by their items, those that have not moved
  std::set<const FunctionDecl*> moved_;
};

}  // namespace

struct Splitter::State {
  clang::CompilerInstance& compiler;
  Options options;
  Tokens tokens{compiler.getPreprocessor()};
  std::vector<RecordedDirective> recorded = {};
};

Splitter::Splitter(clang::CompilerInstance& compiler, Options options)
    : state_(new State{compiler, std::move(options)}) {
  record_directives(compiler.getPreprocessor(), state_->tokens, state_->recorded);
}

Splitter::~Splitter() = default;

Split Splitter::split() {
  const auto& [compiler, options, tokens, recorded] = *state_;
  if (recorded.empty() || compiler.getDiagnostics().hasErrorOccurred()) return {};
  // The companion's translation makes the remarks on the directives.
  Diagnostics errors(compiler.getDiagnostics(), /*explain=*/false);
  const Unit unit(compiler.getASTContext(), tokens, recorded, options, errors);
  if (options.mpi) check_side_effects(unit, errors);
  if (errors.has_errors()) return {};

  Identifiers identifiers(compiler.getASTContext(), tokens);
  Diagnostics diagnostics(compiler.getDiagnostics(), options.explain);
  return Mover({compiler.getASTContext(), unit, recorded, identifiers}, diagnostics).run();
}

}  // namespace quartet::compiler::c
