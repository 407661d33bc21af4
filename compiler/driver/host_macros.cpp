#include "compiler/driver/host_macros.h"

#include <map>
#include <memory>
#include <set>

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "clang/Lex/MacroArgs.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "compiler/driver/files.h"
#include "compiler/driver/installation.h"
#include "compiler/source/clang_18.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"

namespace quartet::driver {
namespace {

namespace tok = clang::tok;
using clang::IdentifierInfo;
using clang::MacroInfo;
using clang::Token;

// What a query expands to. It is defined anew for each.
constexpr const char* kAnswer = "__quartet_answer";

enum class Owner : std::uint8_t {
  user,
  system,    // a header in a folder that the host compiler always searches, a predefined macro, or an option
  compiler,  // a header that comes with one compiler, such as <immintrin.h>: its macros are never exchanged
};

class Owners {
 public:
  Owners(const HostView& view, const std::string& clang_folder) {
    add_folder(clang_folder, Owner::compiler);
    add_folder(library_folder() + "/quartet/include/quartet", Owner::system);
    for (const std::string& folder : view.dialect.system_folders)
      add_folder(folder, llvm::sys::fs::exists(folder + "/stdarg.h") ? Owner::compiler : Owner::system);
    for (const SourceLine& directive : view.scan.directives)
      with_directives_.insert(real_path(directive.file));
  }

  Owner of(const std::string& file) {
    const auto [known, is_new] = by_file_.try_emplace(file);
    if (is_new) known->second = classify(file);
    return known->second;
  }

 private:
  void add_folder(const std::string& folder, Owner owner) { folders_[real_path(folder) + "/"] = owner; }

  Owner classify(const std::string& file) const {
    if (file.starts_with('<') && file != "<stdin>") return Owner::system;
    const std::string path = real_path(file);
    Owner owner = Owner::user;
    for (const auto& [folder, its_owner] : folders_)  // the innermost comes last
      if (path.starts_with(folder) && !with_directives_.contains(path)) owner = its_owner;
    return owner;
  }

  std::map<std::string, Owner> folders_, by_file_;
  std::set<std::string> with_directives_;
};

// `text` is what follows #define.
MacroInfo* parse_macro(clang::Preprocessor& preprocessor, const std::string& text) {
  clang::SourceManager& sources = preprocessor.getSourceManager();
  const clang::FileID file =
      sources.createFileID(llvm::MemoryBuffer::getMemBufferCopy(text, "<built-in>"), clang::SrcMgr::C_System);
  clang::Lexer lexer(file, sources.getBufferOrFake(file), sources, preprocessor.getLangOpts());
  Token token{};
  const auto advance = [&] {
    lexer.LexFromRawLexer(token);
    if (token.is(tok::raw_identifier)) preprocessor.LookUpIdentifierInfo(token);
    return token.isNot(tok::eof);
  };
  advance();
  MacroInfo* const macro = preprocessor.AllocateMacroInfo(token.getLocation());
  macro->setDefinitionEndLoc(token.getLocation());

  if (advance() && token.is(tok::l_paren) && !token.hasLeadingSpace()) {
    std::vector<IdentifierInfo*> parameters;
    for (bool follows_name = false; advance() && token.isNot(tok::r_paren);
         follows_name = token.isNot(tok::comma)) {
      if (token.isNot(tok::ellipsis)) {
        if (token.isNot(tok::comma)) parameters.push_back(token.getIdentifierInfo());
      } else if (follows_name) {
        macro->setIsGNUVarargs();
      } else {
        macro->setIsC99Varargs();
        parameters.push_back(preprocessor.getIdentifierInfo("__VA_ARGS__"));
      }
    }
    macro->setIsFunctionLike();
    macro->setParameterList(parameters, preprocessor.getPreprocessorAllocator());
    advance();
  }
  std::vector<Token> body;
  for (token.clearFlag(Token::LeadingSpace); token.isNot(tok::eof); advance()) {
    body.push_back(token);
    macro->setDefinitionEndLoc(token.getLocation());
  }
  macro->setTokens(body, preprocessor.getPreprocessorAllocator());
  return macro;
}

// Preprocessors differ in the spaces that they print.
bool is_spelt_as(const MacroInfo& macro, const MacroLine& line, const clang::Preprocessor& preprocessor) {
  llvm::StringRef rest = llvm::StringRef(line.text).drop_front(line.macro.size());
  if (macro.isBuiltinMacro() || macro.isFunctionLike() != rest.starts_with("(")) return false;
  if (macro.isFunctionLike()) rest = rest.split(')').second;
  llvm::SmallString<32> buffer;
  for (const Token& token : macro.tokens()) {
    rest = rest.ltrim();
    if (!rest.consume_front(preprocessor.getSpelling(token, buffer))) return false;
  }
  return rest.empty();
}

// The user's files take the same branches under both compilers, so they carry out the same #includes. Their
// count says how far the host compiler's list of definitions applies.
class MacroExchange : public clang::PPCallbacks {
 public:
  MacroExchange(clang::CompilerInstance& clang, const HostView& view)
      : preprocessor_(clang.getPreprocessor()),
        sources_(clang.getSourceManager()),
        view_(view),
        owners_(view, clang.getHeaderSearchOpts().ResourceDir) {
    for (const auto& [name, exists] : view.dialect.has_query) {
      // Between two runs of one Clang only the sanitizers differ.
      if (view.dialect.clang_version == LLVM_VERSION_MAJOR && name != "__has_feature") continue;
      MacroInfo* const query = exists ? parse_macro(preprocessor_, name + "(...) " + kAnswer) : nullptr;
      set_aside_[preprocessor_.getIdentifierInfo(name)] = query;
      if (query) queries_.insert(query);
    }
  }

  bool kept_in_step() const { return is_in_step_ && next_line_ == view_.scan.macro_lines.size(); }

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind kind, clang::FileID,
                        clang::SourceLocation) override {
    // The predefined macros are read after this.
    if (reason == LexedFileChangeReason::EnterFile && file == sources_.getMainFileID()) return;
    if (owner_ == Owner::user) exchange();
    const clang::OptionalFileEntryRef entry = sources_.getFileEntryRefForID(file);
    const std::string name = entry ? entry->getName().str() : "<built-in>";
    owner_ = file == sources_.getMainFileID() ? Owner::user : owners_.of(name);
    // The host compiler may have a standard library of its own.
    if (owner_ == Owner::user && clang::SrcMgr::isSystem(kind) && !view_.scan.file_names.has(name))
      owner_ = Owner::system;
    if (owner_ == Owner::user) catch_up();
  }

  void FileSkipped(const clang::FileEntryRef&, const Token&, clang::SrcMgr::CharacteristicKind) override {
    if (owner_ != Owner::user) return;
    exchange();
    catch_up();
  }

  void InclusionDirective(clang::SourceLocation, const Token&, llvm::StringRef, bool, clang::CharSourceRange,
                          clang::OptionalFileEntryRef, llvm::StringRef, llvm::StringRef,
                          QUARTET_MODULE_AND_KIND) override {
    if (owner_ != Owner::user) return;
    if (next_line_ < view_.scan.macro_lines.size())
      ++next_line_;
    else
      is_in_step_ = false;
  }

  void MacroDefined(const Token& name, const clang::MacroDirective* directive) override {
    const clang::MacroDirective* const previous = directive->getPrevious();
    note_change(name, previous && previous->isDefined() ? previous->getMacroInfo() : nullptr,
                directive->getMacroInfo());
  }

  void MacroUndefined(const Token& name, const clang::MacroDefinition& old,
                      const clang::MacroDirective*) override {
    note_change(name, old.getMacroInfo(), nullptr);
  }

  void MacroExpands(const Token& name, const clang::MacroDefinition& macro, clang::SourceRange,
                    const clang::MacroArgs* arguments) override {
    if (!queries_.contains(macro.getMacroInfo())) return;
    if (!arguments) {
      is_in_step_ = false;
      return;
    }
    const std::string query = name.getIdentifierInfo()->getName().str() + "(" + text_of(*arguments) + ")";
    const std::string folder =
        folder_of(sources_.getFilename(sources_.getExpansionLoc(name.getLocation())).str());
    MacroInfo*& answer = answers_[{query, query.ends_with("\")") ? folder : ""}];
    if (!answer) answer = parse_macro(preprocessor_, std::string(kAnswer) + " " + view_.ask(query, folder));
    install(preprocessor_.getIdentifierInfo(kAnswer), answer);
  }

 private:
  void note_change(const Token& name, const MacroInfo* before, const MacroInfo* after) {
    IdentifierInfo* const macro = name.getIdentifierInfo();
    if (owner_ == Owner::compiler && !view_.dialect.has_query.contains(macro->getName().str()))
      set_aside_.erase(macro);
    if (owner_ != Owner::system) return;
    set_aside_.try_emplace(macro, const_cast<MacroInfo*>(before));
    own_changes_[macro] = after;
  }

  // The words of a header's name are not macros.
  std::string text_of(const clang::MacroArgs& arguments) const {
    const Token* token = arguments.getUnexpArgument(0);
    if (token->is(tok::identifier))
      token = const_cast<clang::MacroArgs&>(arguments).getPreExpArgument(0, preprocessor_).data();
    std::string text;
    for (; token->isNot(tok::eof); ++token)
      text += (token->hasLeadingSpace() && !text.empty() ? " " : "") + preprocessor_.getSpelling(*token);
    return text;
  }

  // Sets aside what the host compiler's system headers have defined otherwise than Clang's, up to the user's
  // next #include, and puts it in force.
  void catch_up() {
    const std::vector<MacroLine>& lines = view_.scan.macro_lines;
    llvm::DenseMap<IdentifierInfo*, const MacroLine*> last_changes;
    for (; next_line_ < lines.size(); ++next_line_) {
      const MacroLine& line = lines[next_line_];
      const Owner owner = owners_.of(line.file);
      if (line.kind == MacroLine::Kind::include && owner == Owner::user) break;
      if (line.kind != MacroLine::Kind::include && owner == Owner::system &&
          !view_.dialect.has_query.contains(line.macro))
        last_changes[preprocessor_.getIdentifierInfo(line.macro)] = &line;
    }
    // Changes are compared, not their results: neither compiler tells of a `#pragma pop_macro`.
    for (const auto& [name, line] : last_changes) {
      const MacroInfo* const own =
          own_changes_.contains(name) ? own_changes_[name] : preprocessor_.getMacroInfo(name);
      const bool defines = line->kind == MacroLine::Kind::define;
      if (defines ? own && is_spelt_as(*own, *line, preprocessor_) : !own)
        set_aside_.erase(name);
      else
        set_aside_[name] = defines ? parse_macro(preprocessor_, line->text) : nullptr;
    }
    own_changes_.clear();
    exchange();
  }

  void exchange() {
    for (auto& [name, macro] : set_aside_) {
      MacroInfo* const in_force = preprocessor_.getMacroInfo(name);
      if (in_force != macro) install(name, std::exchange(macro, in_force));
    }
  }

  void install(IdentifierInfo* name, MacroInfo* macro) {
    if (macro) {
      preprocessor_.appendDefMacroDirective(name, macro);
    } else {
      auto* const place = preprocessor_.getPreprocessorAllocator().Allocate<clang::UndefMacroDirective>();
      preprocessor_.appendMacroDirective(name, std::construct_at(place, system_place_));
    }
  }

  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  const HostView& view_;
  Owners owners_;
  const clang::SourceLocation system_place_ = parse_macro(preprocessor_, kAnswer)->getDefinitionLoc();
  Owner owner_ = Owner::system;  // of the file being read
  std::size_t next_line_ = 0;
  bool is_in_step_ = true;
  // Where the compilers differ, the definition that is not in force. Null stands for none.
  llvm::DenseMap<IdentifierInfo*, MacroInfo*> set_aside_;
  llvm::DenseMap<IdentifierInfo*, const MacroInfo*> own_changes_;  // since a user's file was last read
  std::set<const MacroInfo*> queries_;
  std::map<std::pair<std::string, std::string>, MacroInfo*> answers_;
};

}  // namespace

std::function<bool()> adopt_macros(clang::CompilerInstance& clang, const HostView& view) {
  // Only this very Clang can have written a precompiled header that it reads.
  if (!clang.getPreprocessorOpts().ImplicitPCHInclude.empty()) return [] { return true; };
  auto exchange = std::make_unique<MacroExchange>(clang, view);
  const MacroExchange* const kept = exchange.get();
  clang.getPreprocessor().addPPCallbacks(std::move(exchange));
  return [kept] { return kept->kept_in_step(); };
}

}  // namespace quartet::driver
