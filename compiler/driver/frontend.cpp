#include "compiler/driver/frontend.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/Stack.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/Utils.h"
#include "clang/Lex/Preprocessor.h"
#include "compiler/driver/failure.h"
#include "compiler/driver/installation.h"
#include "compiler/driver/unit.h"
#include "compiler/source/clang_18.h"
#include "compiler/source/syntax.h"
#include "llvm/Config/llvm-config.h"
#if __has_include("clang/Driver/CreateInvocationFromArgs.h")  // since Clang 22
#include "clang/Driver/CreateInvocationFromArgs.h"
#endif

namespace quartet::driver {
namespace {

class Recorder : public clang::PPCallbacks {
 public:
  explicit Recorder(Unit& unit) : unit_(unit) {}

  void InclusionDirective(clang::SourceLocation hash, const clang::Token&, llvm::StringRef, bool,
                          clang::CharSourceRange, clang::OptionalFileEntryRef file, llvm::StringRef,
                          llvm::StringRef, QUARTET_MODULE_AND_KIND) override {
    if (file) unit_.includes.push_back({hash, *file, {}});
  }

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind,
                        clang::FileID, clang::SourceLocation) override {
    if (reason == LexedFileChangeReason::EnterFile && unit_.sources->getIncludeLoc(file).isValid() &&
        !unit_.includes.empty())
      unit_.includes.back().entered = file;
  }

  void MacroDefined(const clang::Token& name, const clang::MacroDirective*) override {
    if (!unit_.sources->isInSystemHeader(name.getLocation()))
      unit_.macros.push_back({name.getIdentifierInfo()->getName().str(), name.getLocation()});
  }

 private:
  Unit& unit_;
};

// Gives each file the host compiler's name for it, as a #line above its first line would. Clang says "./a.h"
// where GCC says "a.h".
class Renamer : public clang::PPCallbacks {
 public:
  Renamer(clang::SourceManager& sources, const FileNames& names) : sources_(sources), names_(names) {}

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind kind, clang::FileID,
                        clang::SourceLocation) override {
    const clang::OptionalFileEntryRef entry = sources_.getFileEntryRefForID(file);
    if (reason != LexedFileChangeReason::EnterFile || kind != clang::SrcMgr::C_User || !entry) return;
    const std::string name = names_.of(entry->getName().str());
    if (name == entry->getName() || file == sources_.getMainFileID()) return;
    constexpr unsigned kNextLine = 2;
    sources_.AddLineNote(sources_.getLocForStartOfFile(file), kNextLine,
                         static_cast<int>(sources_.getLineTableFilenameID(name)), false, false, kind);
  }

 private:
  clang::SourceManager& sources_;
  const FileNames& names_;
};

class ParseAction : public clang::ASTFrontendAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance&, llvm::StringRef) override {
    return std::make_unique<clang::ASTConsumer>();
  }
};

// These calls differ between Clang's versions.
void create_diagnostics(auto& clang) {
  if constexpr (requires { clang.createVirtualFileSystem(); }) clang.createVirtualFileSystem();
  if constexpr (requires { clang.createDiagnostics(); })
    clang.createDiagnostics();
  else
    clang.createDiagnostics(*llvm::vfs::getRealFileSystem());
}

void configure(clang::CompilerInstance& clang, const Words& arguments) {
  // The host compiler gives the warnings. The translator's own diagnostics are not subject to these flags.
  const Words words = Words{clang_path(), "-fsyntax-only", "-w", "-Wno-everything"} + arguments;
  const std::unique_ptr<clang::CompilerInvocation> invocation = clang::createInvocation(c_strings(words));
  if (!invocation) throw AlreadyReported();
  invocation->getFrontendOpts().DisableFree = false;  // a command may name many sources
  clang.getInvocation() = *invocation;
  create_diagnostics(clang);
  if (!clang.createTarget()) throw AlreadyReported();
}

std::vector<clang::SourceRange> file_scope_declarations(const clang::ASTContext& context) {
  std::vector<clang::SourceRange> ranges;
  for (const clang::Decl* declaration : context.getTranslationUnitDecl()->decls())
    if (!declaration->isImplicit() && declaration->getSourceRange().isValid())
      ranges.push_back(
          context.getSourceManager().getExpansionRange(declaration->getSourceRange()).getAsRange());
  return ranges;
}

// Keeps Clang's errors from the user for as long as it lives, and then forgets that there were any.
class HiddenErrors : public clang::DiagnosticConsumer {
 public:
  struct Error {
    clang::SourceLocation location;
    std::string text;
  };

  explicit HiddenErrors(clang::DiagnosticsEngine& engine) : engine_(engine), printer_(engine.takeClient()) {
    engine.setClient(this, /*ShouldOwnClient=*/false);
  }
  HiddenErrors(const HiddenErrors&) = delete;
  HiddenErrors& operator=(const HiddenErrors&) = delete;
  ~HiddenErrors() override {
    engine_.setClient(printer_.release());
    if (!errors.empty()) engine_.Reset(/*soft=*/true);
  }

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    if (level < clang::DiagnosticsEngine::Error) return;
    llvm::SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    // Nothing is reported after a fatal error, so it may be anywhere.
    const bool is_fatal = level == clang::DiagnosticsEngine::Fatal;
    lacks_module |= diagnostic.getID() == clang::diag::err_module_not_found;
    errors.push_back({is_fatal ? clang::SourceLocation() : diagnostic.getLocation(), text.str().str()});
  }

  std::vector<Error> errors;
  bool lacks_module = false;

 private:
  clang::DiagnosticsEngine& engine_;
  std::unique_ptr<clang::DiagnosticConsumer> printer_;
};

// Whether nothing else in the unit depends on what its body says.
bool can_skip_body(const clang::FunctionDecl& function, const Scan& scan) {
  const clang::SourceManager& sources = function.getASTContext().getSourceManager();
  const clang::PresumedLoc first = sources.getPresumedLoc(function.getBeginLoc());
  const unsigned last = sources.getPresumedLineNumber(function.getEndLoc());
  const auto is_inside = [&](const SourceLine& line) {
    return line.file == first.getFilename() && first.getLine() <= line.number && line.number <= last;
  };
  return !function.isTemplated() && !function.isTemplateInstantiation() && !function.isConstexpr() &&
         !function.isInvalidDecl() && !function.getParentFunctionOrMethod() &&
         !function.getDeclaredReturnType()->getContainedDeducedType() &&
         llvm::none_of(scan.directives, is_inside);
}

// A function that uses an extension of the host compiler's is taken as one whose body is not visible. False
// if the error lies elsewhere.
bool skip_body_around(clang::SourceLocation error, const std::vector<const clang::FunctionDecl*>& functions,
                      const Scan& scan) {
  const auto spans = [](const clang::FunctionDecl& function, clang::SourceLocation location) {
    return compiler::is_within(location, {function.getLocation(), function.getEndLoc()}, function);
  };
  const auto around = llvm::find_if(functions, [&](const clang::FunctionDecl* function) {
    return spans(*function, error) && can_skip_body(*function, scan);
  });
  if (around == functions.end()) return false;
  for (const clang::FunctionDecl* function : functions) {
    if (!spans(**around, function->getLocation())) continue;
    auto& skipped = const_cast<clang::FunctionDecl&>(*function);
    skipped.setBody(nullptr);
    skipped.setHasSkippedBody();
  }
  return true;
}

void execute(ParseAction& action) {
  if (llvm::Error error = action.Execute()) throw Failure(llvm::toString(std::move(error)));
}

// Returns why the source cannot be read so, or nothing.
std::string read_as_host(clang::CompilerInstance& clang, ParseAction& action, const HostView& view,
                         Unit& unit) {
  const HiddenErrors hidden(clang.getDiagnostics());
  const std::function<bool()> kept_in_step = adopt_macros(clang, view);
  execute(action);
  if (hidden.lacks_module && view.dialect.clang_version != LLVM_VERSION_MAJOR)
    throw Failure(
        "modules are not supported in a source with directives, unless the host compiler is " + clang_path(),
        view.scan.first_directive());
  const std::string reason = "Clang cannot read the source as the host compiler does";
  std::vector<const clang::FunctionDecl*> functions;
  unit.skipped_bodies = !hidden.errors.empty();
  if (unit.skipped_bodies) functions = compiler::defined_functions(clang.getASTContext(), false);
  for (const auto& [location, text] : hidden.errors) {
    if (skip_body_around(location, functions, view.scan)) continue;
    const clang::PresumedLoc place = clang.getSourceManager().getPresumedLoc(location);
    const std::string where =
        place.isValid() ? place.getFilename() + (":" + std::to_string(place.getLine())) + ": " : "";
    return reason + " (" + where + text + ")";
  }
  return kept_in_step() ? "" : reason;
}

// Call before parsing, and call the result after.
std::function<void()> prepare_translation(clang::CompilerInstance& clang, const compiler::Options& options,
                                          Unit& unit) {
  if (clang.getLangOpts().CPlusPlus || options.survey)
    return [&unit, translator = std::make_shared<compiler::Translator>(clang, options)] {
      unit.translated = translator->translate();
    };
  return [&unit, splitter = std::make_shared<compiler::c::Splitter>(clang, options)] {
    compiler::c::Split split = splitter->split();
    unit.translated.edits = std::move(split.edits);
    unit.companion = std::move(split.companion);
  };
}

// Returns why Clang must keep its own macros, or nothing.
std::string attempt(const Words& arguments, const compiler::Options& options, const HostView& view,
                    bool with_host_macros, const std::function<void(Unit&)>& use) {
  Unit unit;
  clang::CompilerInstance clang;
  configure(clang, arguments);

  ParseAction action;
  if (!action.BeginSourceFile(clang, clang.getFrontendOpts().Inputs.front())) throw AlreadyReported();
  const std::unique_ptr<ParseAction, void (*)(ParseAction*)> ending(
      &action, [](ParseAction* begun) { begun->EndSourceFile(); });

  unit.sources = &clang.getSourceManager();
  unit.language = &clang.getLangOpts();
  unit.is_read_as_host = with_host_macros;
  clang.getPreprocessor().addPPCallbacks(std::make_unique<Recorder>(unit));
  clang.getPreprocessor().addPPCallbacks(
      std::make_unique<Renamer>(clang.getSourceManager(), view.scan.file_names));
  const std::function<void()> translate = prepare_translation(clang, options, unit);
  if (!with_host_macros)
    execute(action);
  else if (std::string reason = read_as_host(clang, action, view, unit); !reason.empty())
    return reason;

  // After an error of Clang's own the tree has holes. After one in a directive, the other loops are still
  // checked.
  if (!clang.getDiagnostics().hasUncompilableErrorOccurred()) translate();
  if (clang.getDiagnostics().hasErrorOccurred()) throw AlreadyReported();
  unit.declarations = file_scope_declarations(clang.getASTContext());
  use(unit);
  return {};
}

}  // namespace

void parse_and_translate(const Words& arguments, compiler::Options options, const HostView& view,
                         const std::function<void(Unit&)>& use) {
  clang::noteBottomOfStack();  // lets deep template instantiation move to a fresh stack
  options.as_written = attempt(arguments, options, view, true, use);
  if (!options.as_written.empty()) attempt(arguments, options, view, false, use);
}

}  // namespace quartet::driver
