#include "compiler/translator.h"

#include "clang/AST/Decl.h"
#include "clang/Frontend/CompilerInstance.h"
#include "compiler/directives/recorder.h"
#include "compiler/forall.h"
#include "compiler/fusion/groups.h"
#include "compiler/hold.h"
#include "compiler/ranks/side_effects.h"
#include "compiler/regions/regions.h"
#include "compiler/source/syntax.h"
#include "compiler/source/writer.h"

namespace quartet::compiler {
namespace {

using Functions = std::vector<const clang::FunctionDecl*>;

std::vector<Directive> parse_all(const std::vector<RecordedDirective>& recorded, Diagnostics& diagnostics) {
  std::vector<Directive> directives;
  for (const RecordedDirective& each : recorded) {
    std::variant<Directive, SyntaxError> parsed = parse_directive(each);
    if (const auto* error = std::get_if<SyntaxError>(&parsed))
      diagnostics.error(error->location, error->text);
    else
      directives.push_back(std::get<Directive>(std::move(parsed)));
  }
  return directives;
}

// A directive becomes a comment, except that `changed` becomes its call.
void replace_directives(const std::vector<Directive>& directives, Unit& unit) {
  for (const Directive& directive : directives) {
    std::string text =
        unit.tokens.is_pragma_line(directive.item) ? "// " + unit.tokens.spelling(directive.item) : "";
    if (directive.kind == Directive::Kind::changed) text = call("quartet::changed", directive.arrays) + ";";
    for (Edits* edits : {&unit.edits, &unit.copy_edits})
      edits->replace({directive.item, directive.item + 1}, text);
  }
}

void translate_directives(const std::vector<Directive>& directives, const std::vector<Placed>& placed,
                          Unit& unit) {
  for (const Directive& directive : directives) {
    std::vector<Placed> instances;
    llvm::copy_if(placed, std::back_inserter(instances),
                  [&](const Placed& each) { return each.directive == &directive; });
    if (instances.empty()) continue;
    if (directive.kind == Directive::Kind::hold)
      translate_hold(instances, unit);
    else
      translate_forall(instances, unit);
  }
}

}  // namespace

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
  if (recorded.empty() || compiler.getDiagnostics().hasErrorOccurred()) return {};
  Unit unit{options,       tokens,        {compiler.getDiagnostics(), options.explain},
            Names(tokens), Edits(tokens), Edits(tokens)};

  const std::vector<Directive> directives = parse_all(recorded, unit.diagnostics);
  unit.targets_device = options.offload;
  for (const Directive& directive : directives) {
    unit.targets_device |= directive.target == Target::device;
    unit.has_device_hold |= directive.target == Target::device && directive.kind == Directive::Kind::hold;
  }
  const bool any_in_system_header = llvm::any_of(directives, [&](const Directive& each) {
    return unit.tokens.sources().isInSystemHeader(each.location);
  });
  Functions functions = defined_functions(compiler.getASTContext(), any_in_system_header);
  const std::vector<Placed> placed = place_directives(directives, functions, tokens, unit.diagnostics);
  std::erase_if(functions, [](const clang::FunctionDecl* function) {
    return function->isDependentContext() || function->isDefaulted();
  });
  const CallGraph calls(functions, placed);
  if (options.mpi) check_side_effects(functions, placed, unit.diagnostics);
  replace_directives(directives, unit);
  // A kernel runs one forall.
  if (!unit.targets_device && options.as_written.empty())
    unit.grouped = group_foralls(functions, calls, unit);
  translate_directives(directives, placed, unit);
  if (unit.diagnostics.has_errors()) return {};
  if ((options.mpi || unit.targets_device) && options.as_written.empty())
    insert_regions(functions, placed, calls, unit);
  return {unit.edits.in_place(), unit.has_kernels};
}

}  // namespace quartet::compiler
