#include "compiler/annotate/survey.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/TextDiagnosticBuffer.h"
#include "compiler/annotate/shape.h"
#include "compiler/c/companion.h"
#include "compiler/driver/files.h"
#include "compiler/emit/emitter.h"
#include "compiler/emit/explain.h"
#include "compiler/source/syntax.h"

namespace quartet::annotate {
namespace {

using namespace compiler;
using clang::isa;
using clang::Stmt;

// Clang 21 takes the options by reference.
template <class Engine>
Engine engine_like(const Engine& other, clang::DiagnosticConsumer& consumer) {
  const auto& ids = other.getDiagnosticIDs();
  auto& options = other.getDiagnosticOptions();
  if constexpr (requires { Engine(ids, options); })
    return Engine(ids, options, &consumer, /*ShouldOwnClient=*/false);
  else
    return Engine(ids, &options, &consumer, /*ShouldOwnClient=*/false);
}

// What a stage would tell the user. Its errors stop no other loop.
struct Transcript : clang::TextDiagnosticBuffer {
  Transcript(const clang::ASTContext& ast, const std::function<void(Diagnostics&)>& stage) {
    clang::DiagnosticsEngine engine = engine_like(ast.getDiagnostics(), *this);
    engine.setSourceManager(&ast.getDiagnostics().getSourceManager());
    Diagnostics diagnostics(engine, /*explain=*/true);
    stage(diagnostics);
  }
};

std::string unwrapped(std::string message) {
  std::erase(message, '\n');
  return message;
}

// The text of a `for` loop.
struct Candidate {
  ItemRange items;
  Place place;
  bool has_directive = false;
  std::string forbidden = {};  // why, for what is around it
};

// It may be what computes a table at compile time, and nothing in it says so.
bool may_be_constant_evaluated(const clang::FunctionDecl& function) {
  return clang::isLambdaCallOperator(&function) && function.isConstexpr() &&
         !function.getReturnType()->isVoidType() &&
         clang::cast<clang::CXXMethodDecl>(function).getParent()->capture_size() == 0;
}

class Surveyor {
 public:
  Surveyor(const Parsed& parsed, const std::function<bool(const std::string&)>& is_own, Findings& findings)
      : parsed_(parsed), is_own_(is_own), findings_(findings) {
    for (const RecordedDirective& directive : parsed.recorded)
      if (directive.words.front().text == "forall") foralls_.insert(tokens_.skip_pragmas(directive.item));
  }

  void run() {
    for (auto file = sources_.fileinfo_begin(); file != sources_.fileinfo_end(); ++file)
      findings_.included.insert(driver::real_path(file->first.getName().str()));
    for (const clang::FunctionDecl* function : defined_functions(parsed_.ast, /*of_system=*/false))
      collect(*function->getBody(), *function, {});

    // A forall hides those inside it, so each depth of nesting is a trial of its own.
    std::vector<std::vector<RecordedDirective>> trials;
    std::vector<const Candidate*> open;
    for (const auto& [item, loop] : candidates_) {
      while (!open.empty() && !open.back()->items.contains(item)) open.pop_back();
      for (const Candidate* outer : open) findings_.loops[outer->place].inner.insert(loop.place);
      if (trials.size() == open.size()) trials.emplace_back();
      trials[open.size()].push_back(
          {item, {{"forall", tokens_.location(item)}, {"", tokens_.location(item)}}});
      open.push_back(&loop);
    }
    for (const std::vector<RecordedDirective>& directives : trials) try_foralls(directives);
  }

 private:
  Place place_of(clang::SourceLocation location) {
    const auto [file, offset] = sources_.getDecomposedExpansionLoc(location);
    const auto [path, is_new] = paths_.try_emplace(file);
    if (const clang::OptionalFileEntryRef entry = sources_.getFileEntryRefForID(file); is_new && entry)
      path->second = driver::real_path(entry->getName().str());
    unsigned token = 0;
    for (std::size_t item = tokens_.find(location).value_or(0);
         item-- > 0 &&
         sources_.getExpansionLoc(tokens_.location(item)) == sources_.getExpansionLoc(location);)
      token += !tokens_.is_pragma(item);
    return {path->second, offset, token, sources_.getLineNumber(file, offset),
            sources_.getColumnNumber(file, offset)};
  }

  // `around` has the OpenMP constructs that the node lies in, from the outermost.
  void collect(const Stmt& node, const clang::FunctionDecl& function,
               std::vector<const clang::OMPExecutableDirective*> around) {
    if (isa<clang::LambdaExpr>(node)) return;
    if (const auto* construct = clang::dyn_cast<clang::OMPExecutableDirective>(&node))
      around.push_back(construct);
    if (loop_body(node)) add_loop(node, function, around);
    for (const Stmt* child : children_of(node)) collect(*child, function, around);
  }

  void add_loop(const Stmt& loop, const clang::FunctionDecl& function,
                const std::vector<const clang::OMPExecutableDirective*>& around) {
    const std::optional<ItemRange> items = tokens_.find(full_range(loop));
    const Place place = place_of(loop.getBeginLoc());
    if (!items || place.file.empty()) return;
    if (!is_own_(place.file)) {
      findings_.left_out.insert(place.file);
    } else if (isa<clang::ForStmt, clang::CXXForRangeStmt>(loop)) {
      findings_.texts.try_emplace(
          place.file, sources_.getBufferData(sources_.getDecomposedExpansionLoc(loop.getBeginLoc()).first));
      findings_.loops[place];
      const Candidate found{*items, place, foralls_.contains(items->first)};
      Candidate& candidate = candidates_.try_emplace(items->first, found).first->second;
      if (candidate.forbidden.empty()) candidate.forbidden = why_forbidden(loop, candidate, function, around);
    } else if (!function.isDependentContext()) {
      // No forall can stand on it, but it may be what walks the rows.
      const WorkingOn here(sources_, loop.getBeginLoc());
      const Summary summary = summarize(loop, function);
      mark_entry_loops(shape_of(summary));
    }
  }

  // What no stage would say of a directive here.
  std::string why_forbidden(const Stmt& loop, const Candidate& candidate, const clang::FunctionDecl& function,
                            llvm::ArrayRef<const clang::OMPExecutableDirective*> around) const {
    if (candidate.place.token > 0)
      return "it is inside a macro, where only _Pragma(\"sparse forall\") can reach it";
    if (llvm::any_of(parsed_.recorded,
                     [&](const auto& other) { return candidate.items.contains(other.item); }))
      return "it has a sparse directive inside it";
    if (may_be_constant_evaluated(function)) return "its lambda may be run at compile time";
    if (function.hasAttr<clang::OMPDeclareTargetDeclAttr>())
      return "its function is also compiled for a device";
    const bool has_own =
        !around.empty() && isa<clang::OMPLoopDirective>(around.back()) && &innermost(*around.back()) == &loop;
    const bool shares_rows =
        has_own && isa<clang::OMPForDirective, clang::OMPForSimdDirective>(around.back());
    for (const clang::OMPExecutableDirective* construct : around.drop_back(has_own))
      if (!shares_rows || !isa<clang::OMPParallelDirective>(construct))
        return "it is inside an OpenMP construct, where it would run on one thread";
    return {};
  }

  void try_foralls(const std::vector<RecordedDirective>& directives) {
    std::optional<Unit> unit;
    const Transcript placing(parsed_.ast, [&](Diagnostics& diagnostics) {
      unit.emplace(parsed_.ast, tokens_, directives, parsed_.options, diagnostics);
    });
    std::map<clang::SourceLocation, std::string> misplaced(placing.err_begin(), placing.err_end());
    if (!parsed_.ast.getLangOpts().CPlusPlus) misplaced.merge(obstacles_in_c(*unit, directives));

    const Emitter emitter(*unit);
    const Foralls foralls = model_foralls(*unit);
    const Decision all = decide(*unit, foralls, std::bind_front(&Emitter::can_share_text, &emitter));
    for (const auto& [directive, instances] : all.foralls) {
      Candidate candidate = candidates_.at(directive->item);
      if (misplaced.contains(directive->location)) candidate.forbidden = misplaced[directive->location];
      for (const LoopDecision& instance : instances) {
        Decision alone;
        alone.foralls[directive] = {instance};
        add(candidate, instance,
            Transcript(parsed_.ast, [&](Diagnostics& diagnostics) { explain(*unit, alone, diagnostics); }));
      }
    }
  }

  // The loops of a C source are judged as they stand, but would be translated in its companion.
  std::map<clang::SourceLocation, std::string> obstacles_in_c(
      const Unit& unit, const std::vector<RecordedDirective>& directives) const {
    c::Identifiers identifiers(parsed_.ast, tokens_);
    const c::Source source{parsed_.ast, unit, directives, identifiers};
    c::Companion companion(source);
    std::map<clang::SourceLocation, std::string> obstacles;
    for (const Placed& forall : unit.placed)
      if (const Refusal why = companion.obstacle(forall))
        obstacles[forall.directive->location] = "it has " + why.reason;
    return obstacles;
  }

  void add(const Candidate& candidate, const LoopDecision& decision, const Transcript& said) {
    const Summary& summary = decision.forall->summary;
    const LoopDescription& model = decision.model;
    const Shape shape = shape_of(summary);
    mark_entry_loops(shape);

    Finding& finding = findings_.loops[candidate.place];
    const Finding judged = judge(candidate, decision, shape, said);
    if (judged.verdict > finding.verdict)
      std::tie(finding.verdict, finding.text, finding.note, finding.note_at) =
          std::tie(judged.verdict, judged.text, judged.note, judged.note_at);
    finding.has_work |= shape.has_work;
    finding.has_entry_loop |= shape.has_entry_loop;
    finding.is_entry_loop |= shape.is_entry_loop;
    finding.is_product |= !model.as_written && (model.product || model.dense_product);
    finding.is_gather |= !model.as_written && model.has_gather();
    for (const Loop& loop : summary.loops) {
      if (!loop.is_in_helper || loop.depth == 1) continue;
      const Place place = place_of(loop.range.getBegin());
      finding.inner.insert(place);
      finding.called.insert(place);
    }
  }

  Finding judge(const Candidate& candidate, const LoopDecision& decision, const Shape& shape,
                const Transcript& said) {
    const auto verdict = [](Verdict kind, std::string text = {}) {
      Finding finding;
      finding.verdict = kind;
      finding.text = std::move(text);
      return finding;
    };
    if (candidate.has_directive) return verdict(Verdict::has_directive);
    if (!candidate.forbidden.empty()) return verdict(Verdict::forbidden, candidate.forbidden);
    if (said.err_begin() != said.err_end()) {
      Finding finding = verdict(Verdict::forbidden, "a forall here would be an error");
      finding.note = said.err_begin()->second;
      finding.note_at = place_of(said.err_begin()->first);
      return finding;
    }
    if (said.warn_begin() != said.warn_end())
      return verdict(Verdict::forbidden, unwrapped(said.warn_begin()->second));
    const LoopDescription& model = decision.model;
    if (!shape.has_work) return verdict(Verdict::no_work);
    if (model.as_written) return verdict(Verdict::as_written, describe(model));
    if (model.is_ordered && !model.inspector.has_key)
      return verdict(Verdict::as_written,
                     "its rows may depend on each other, in ways not known before it runs");
    if (model.is_ordered && !shape.computes)
      return verdict(Verdict::as_written,
                     "its rows may depend on each other, and it has no arithmetic to repay their levels");
    invariant(said.remark_begin() != said.remark_end(), "a loop with no error has a remark");
    return verdict(Verdict::gains, unwrapped(said.remark_begin()->second));
  }

  void mark_entry_loops(const Shape& shape) {
    for (const Loop* loop : shape.entry_loops)
      if (const Place place = place_of(loop->range.getBegin()); is_own_(place.file))
        findings_.loops[place].is_entry_loop = true;
  }

  const Parsed& parsed_;
  const Tokens& tokens_ = parsed_.tokens;
  const clang::SourceManager& sources_ = tokens_.sources();
  const std::function<bool(const std::string&)>& is_own_;
  Findings& findings_;
  std::set<std::size_t> foralls_;                // the first items of the loops that have one
  std::map<std::size_t, Candidate> candidates_;  // by their first items
  std::map<clang::FileID, std::string> paths_;
};

}  // namespace

void survey(const Parsed& parsed, const std::function<bool(const std::string&)>& is_own, Findings& findings) {
  Surveyor(parsed, is_own, findings).run();
}

}  // namespace quartet::annotate
