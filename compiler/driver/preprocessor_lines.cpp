#include "compiler/driver/preprocessor_lines.h"

#include "clang/Lex/Lexer.h"

namespace quartet::driver {

std::vector<PreprocessorLine> preprocessor_lines(std::string_view text) {
  clang::LangOptions language;
  std::vector<std::string> implied_headers;
  clang::LangOptions::setLangDefaults(language, clang::Language::CXX, llvm::Triple(), implied_headers,
                                      clang::LangStandard::lang_gnucxx20);
  clang::Lexer lexer(clang::SourceLocation(), language, text.data(), text.data(), text.data() + text.size());

  std::vector<PreprocessorLine> lines;
  clang::Token token{};
  const auto advance = [&] {
    lexer.LexFromRawLexer(token);
    return !token.isOneOf(clang::tok::eod, clang::tok::eof);
  };
  const auto token_offset = [&] { return lexer.getCurrentBufferOffset() - token.getLength(); };
  while (advance()) {
    if (!token.is(clang::tok::hash) || !token.isAtStartOfLine()) continue;
    PreprocessorLine& line = lines.emplace_back();
    line.begin = token_offset();
    lexer.setParsingPreprocessorDirective(true);
    while (advance()) line.tokens.push_back(text.substr(token_offset(), token.getLength()));
    line.end = lexer.getCurrentBufferOffset();
  }
  return lines;
}

}  // namespace quartet::driver
