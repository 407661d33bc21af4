#include "compiler/source/tokens.h"

#include "clang/Lex/Lexer.h"
#include "clang/Lex/Preprocessor.h"

namespace quartet::compiler {
namespace {

namespace tok = clang::tok;

clang::Lexer raw_lexer(const clang::Preprocessor& preprocessor, clang::FileID file, unsigned offset) {
  const clang::SourceManager& sources = preprocessor.getSourceManager();
  const llvm::StringRef text = sources.getBufferData(file);
  return {sources.getLocForStartOfFile(file), preprocessor.getLangOpts(), text.begin(), text.begin() + offset,
          text.end()};
}

}  // namespace

class Tokens::PragmaListener : public clang::PPCallbacks {
 public:
  explicit PragmaListener(Tokens& tokens) : tokens_(tokens) {}

  // The lexer now stands at the pragma's first word, in the file or in the unquoted text of a _Pragma.
  void PragmaDirective(clang::SourceLocation location, clang::PragmaIntroducerKind /*introducer*/) override {
    const clang::Preprocessor& preprocessor = tokens_.preprocessor_;
    std::string text;
    if (const auto* current = static_cast<clang::Lexer*>(preprocessor.getCurrentLexer())) {
      const llvm::StringRef buffer = current->getBuffer();
      clang::Lexer lexer({}, preprocessor.getLangOpts(), buffer.begin(), current->getBufferLocation(),
                         buffer.end());
      lexer.setParsingPreprocessorDirective(true);
      for (clang::Token token; lexer.LexFromRawLexer(token), !token.isOneOf(tok::eod, tok::eof);) {
        if (!text.empty() && token.hasLeadingSpace()) text += ' ';
        text.append(lexer.getBufferLocation() - token.getLength(), token.getLength());
      }
    }
    tokens_.pragma_text_[tokens_.items_.size()] = std::move(text);
    tokens_.items_.push_back({location, tok::eod});
  }

 private:
  Tokens& tokens_;
};

Tokens::Tokens(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<PragmaListener>(*this));
  preprocessor.setTokenWatcher([this](const clang::Token& token) {
    // Clang hands an OpenMP pragma to the parser as tokens, but it is already an item.
    if (token.is(tok::annot_pragma_openmp)) is_in_openmp_ = true;
    if (token.is(tok::annot_pragma_openmp_end)) is_in_openmp_ = false;
    if (!is_in_openmp_ && !token.isAnnotation() && !token.isOneOf(tok::eof, tok::eod))
      items_.push_back({token.getLocation(), token.getKind()});
  });
}

const clang::SourceManager& Tokens::sources() const { return preprocessor_.getSourceManager(); }

const clang::LangOptions& Tokens::language() const { return preprocessor_.getLangOpts(); }

bool Tokens::is_pragma_line(std::size_t item) const {
  return is_pragma(item) && location(item).isFileID() && *sources().getCharacterData(location(item)) != '_';
}

std::size_t Tokens::skip_pragmas(std::size_t item) const {
  while (item + 1 < size() && is_pragma(item)) ++item;
  return item;
}

std::string Tokens::spelling(std::size_t item) const {
  if (is_pragma(item)) return pragma_text_.lookup(item);
  llvm::SmallString<32> buffer;
  return preprocessor_.getSpelling(sources().getSpellingLoc(location(item)), buffer).str();
}

Spot Tokens::spot(std::size_t item) const {
  const clang::CharSourceRange range = sources().getExpansionRange(location(item));
  const auto [file, begin] = sources().getDecomposedLoc(range.getBegin());
  clang::Lexer lexer = raw_lexer(preprocessor_, file, sources().getFileOffset(range.getEnd()));
  lexer.setParsingPreprocessorDirective(is_pragma_line(item));
  clang::Token token;
  lexer.LexFromRawLexer(token);
  if (is_pragma_line(item)) {
    while (!token.isOneOf(tok::eod, tok::eof)) lexer.LexFromRawLexer(token);
    return {file, begin, sources().getFileOffset(token.getLocation())};
  }
  if (is_pragma(item) && location(item).isFileID())
    for (int open = 0; !(token.is(tok::r_paren) && --open == 0) && token.isNot(tok::eof);
         open += token.is(tok::l_paren))
      lexer.LexFromRawLexer(token);
  return {file, begin, sources().getFileOffset(token.getEndLoc())};
}

std::vector<GapLine> Tokens::lines_in(const Spot& gap) const {
  std::vector<GapLine> lines;
  clang::Lexer lexer = raw_lexer(preprocessor_, gap.file, gap.begin);
  clang::Token token, name;
  while (lexer.LexFromRawLexer(token),
         token.isNot(tok::eof) && sources().getFileOffset(token.getLocation()) < gap.end) {
    if (token.isNot(tok::hash) || !token.isAtStartOfLine()) continue;
    lexer.LexFromRawLexer(name);
    lines.push_back({name.is(tok::raw_identifier) ? name.getRawIdentifier().str() : "",
                     sources().getFileOffset(token.getLocation())});
  }
  return lines;
}

std::optional<std::size_t> Tokens::find(clang::SourceLocation location) const {
  if (index_.empty()) {
    index_.reserve(items_.size());
    for (std::size_t item = 0; item < items_.size(); ++item) index_.try_emplace(items_[item].location, item);
  }
  const auto found = location.isValid() ? index_.find(location) : index_.end();
  return found == index_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<ItemRange> Tokens::find(clang::SourceRange range) const {
  const std::optional<std::size_t> first = find(range.getBegin()), last = find(range.getEnd());
  if (!first || !last || *first > *last) return std::nullopt;

  // An instantiated fold expression has lost its parentheses.
  ItemRange items{*first, *last + 1};
  const auto opens = [&](std::size_t item) {
    return (kind(item) == tok::l_paren) - (kind(item) == tok::r_paren);
  };
  int unclosed = 0, unopened = 0;
  for (std::size_t item = items.first; item < items.end; ++item)
    if ((unclosed += opens(item)) < 0) unclosed = 0, ++unopened;
  while (unopened > 0 && items.first > 0) unopened -= opens(--items.first);
  while (unclosed > 0 && items.end < size()) unclosed += opens(items.end++);
  return items;
}

bool Tokens::names_function(std::size_t item) const {
  return llvm::is_contained({tok::kw___func__, tok::kw___FUNCTION__, tok::kw___PRETTY_FUNCTION__},
                            kind(item)) &&
         !sources().isInSystemMacro(location(item));
}

bool Tokens::is_loop_pragma(std::size_t item) const {
  const std::string text = is_pragma(item) ? spelling(item) : "";
  return llvm::any_of(std::initializer_list<const char*>{"clang loop", "unroll", "nounroll", "GCC ivdep",
                                                         "GCC unroll", "GCC novector", "omp simd", "omp for",
                                                         "omp parallel for", "omp loop", "omp parallel loop"},
                      [&](const char* start) { return text.starts_with(start); });
}

std::optional<ItemRange> Tokens::find_statement(clang::SourceRange range) const {
  std::optional<ItemRange> items = find(range);
  if (!items) return items;
  if (items->end < size() && kind(items->end) == tok::semi && kind(items->end - 1) != tok::semi) ++items->end;
  for (std::size_t item = items->first; item > 0 && is_pragma(item - 1); --item)
    if (is_loop_pragma(item - 1)) items->first = item - 1;
  return items;
}

std::set<std::string> Tokens::user_macros_in(const std::string& text) const {
  std::set<std::string> macros;
  clang::Lexer lexer({}, preprocessor_.getLangOpts(), text.data(), text.data(), text.data() + text.size());
  for (clang::Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof);) {
    if (token.isNot(tok::raw_identifier)) continue;
    const clang::MacroDirective* history = preprocessor_.getLocalMacroDirectiveHistory(
        preprocessor_.getIdentifierInfo(token.getRawIdentifier()));
    if (history && history->getLocation().isValid() && !sources().isInSystemHeader(history->getLocation()) &&
        !token.getRawIdentifier().starts_with("QUARTET_"))
      macros.insert(token.getRawIdentifier().str());
  }
  return macros;
}

std::string Tokens::free_prefix() const {
  std::string prefix = "q_";
  const auto is_taken = [&](const auto& identifier) { return identifier.getKey().starts_with(prefix); };
  while (llvm::any_of(preprocessor_.getIdentifierTable(), is_taken)) prefix.insert(0, "q");
  return prefix;
}

std::string mapped_path(llvm::StringRef path, const clang::LangOptions& language) {
  llvm::SmallString<128> mapped = path;
  language.remapPathPrefix(mapped);
  return mapped.str().str();
}

}  // namespace quartet::compiler
