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
                          llvm::StringRef, const clang::Module*, bool,
                          clang::SrcMgr::CharacteristicKind) override {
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

  void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation) override {
    if (!unit_.sources->isInSystemHeader(range.getBegin())) unit_.skipped_user_text = true;
  }

 private:
  Unit& unit_;
};

// Gives each file the back end's name for it, as a #line above its first line would. Clang says "./a.h" where
// GCC says "a.h".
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
  // The back end gives the warnings. The translator's own diagnostics are not subject to these flags.
  const Words words = Words{clang_path(), "-fsyntax-only", "-w", "-Wno-everything"} + arguments;
  std::vector<const char*> strings;
  for (const std::string& word : words) strings.push_back(word.c_str());
  const std::unique_ptr<clang::CompilerInvocation> invocation = clang::createInvocation(strings);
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

}  // namespace

void parse_and_translate(const Words& arguments, const compiler::Options& options, const FileNames& names,
                         const std::function<void(Unit&)>& use) {
  clang::noteBottomOfStack();  // lets deep template instantiation move to a fresh stack
  Unit unit;
  clang::CompilerInstance clang;
  configure(clang, arguments);
  ParseAction action;
  if (!action.BeginSourceFile(clang, clang.getFrontendOpts().Inputs.front())) throw AlreadyReported();
  const std::unique_ptr<ParseAction, void (*)(ParseAction*)> ending(
      &action, [](ParseAction* begun) { begun->EndSourceFile(); });

  unit.sources = &clang.getSourceManager();
  clang.getPreprocessor().addPPCallbacks(std::make_unique<Recorder>(unit));
  clang.getPreprocessor().addPPCallbacks(std::make_unique<Renamer>(clang.getSourceManager(), names));
  compiler::Translator translator(clang, options);
  if (llvm::Error error = action.Execute()) throw Failure(llvm::toString(std::move(error)));

  // After an error of Clang's own the tree has holes. After one in a directive, the other loops are still
  // checked.
  if (!clang.getDiagnostics().hasUncompilableErrorOccurred()) unit.edits = translator.translate();
  if (clang.getDiagnostics().hasErrorOccurred()) throw AlreadyReported();
  unit.declarations = file_scope_declarations(clang.getASTContext());
  use(unit);
}

}  // namespace quartet::driver
