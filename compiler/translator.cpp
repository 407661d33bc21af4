#include "compiler/translator.h"

#include "clang/Frontend/CompilerInstance.h"
#include "compiler/directives/recorder.h"
#include "compiler/emit/dump.h"
#include "compiler/emit/emitter.h"
#include "compiler/emit/explain.h"
#include "compiler/ranks/side_effects.h"

namespace quartet::compiler {

struct Translator::State {
  clang::CompilerInstance& compiler;
  Options options;
  Tokens tokens{compiler.getPreprocessor()};
  std::vector<RecordedDirective> recorded = {};
};

Translator::Translator(clang::CompilerInstance& compiler, Options options)
    : state_(new State{compiler, std::move(options)}) {
  record_directives(compiler.getPreprocessor(), state_->tokens, state_->recorded);
}

Translator::~Translator() = default;

Translated Translator::translate() {
  const auto& [compiler, options, tokens, recorded] = *state_;
  if (compiler.getDiagnostics().hasErrorOccurred()) return {};
  if (options.survey) options.survey({compiler.getASTContext(), tokens, recorded, options});
  if (recorded.empty() || !compiler.getLangOpts().CPlusPlus) return {};
  Diagnostics diagnostics(compiler.getDiagnostics(), options.explain);
  const Unit unit(compiler.getASTContext(), tokens, recorded, options, diagnostics);
  if (options.mpi) check_side_effects(unit, diagnostics);

  const Emitter emitter(unit);
  const Foralls foralls = model_foralls(unit);  // the summary of each, then its model
  const Decision decision = decide(unit, foralls, std::bind_front(&Emitter::can_share_text, &emitter));
  dump(options.dump, unit, foralls, decision);
  explain(unit, decision, diagnostics);
  if (diagnostics.has_errors()) return {};
  return {emitter.write(decision), decision.has_kernels()};
}

}  // namespace quartet::compiler
