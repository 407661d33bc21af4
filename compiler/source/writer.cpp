#include "compiler/source/writer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

namespace quartet::compiler {
namespace {

constexpr unsigned kIndentStep = 2;

}  // namespace

void Writer::line(std::string_view text) {
  if (!text_.empty() && pinned_line_ > 0) text_ += "#line " + std::to_string(pinned_line_) + "\n";
  if (!text_.empty()) text_.append(indent_, ' ');
  verbatim(text);
}

void Writer::open(std::string_view text) {
  line(text);
  indent_ += kIndentStep;
}

void Writer::close(std::string_view text) {
  indent_ -= kIndentStep;
  line(text);
}

void Writer::verbatim(std::string_view text) {
  text_ += text;
  text_ += '\n';
}

std::string string_literal(std::string_view text) {
  std::string escaped;
  llvm::raw_string_ostream(escaped).write_escaped(text);
  // Two question marks could begin a trigraph.
  for (std::size_t at = 0; (at = escaped.find("??", at)) != std::string::npos; at += 2)
    escaped.insert(at + 1, "\\");
  return '"' + escaped + '"';
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return llvm::join(parts, separator);
}

std::string call(std::string_view name, const std::vector<std::string>& arguments) {
  return std::string(name) + "(" + join(arguments) + ")";
}

}  // namespace quartet::compiler
