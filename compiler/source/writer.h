// The one way that generated code is laid out.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace quartet::compiler {

class Writer {
 public:
  // The first line goes where the text is inserted, which is already `indent` columns in.
  // Unless `pinned_line` is 0, each line of ours is marked as that line of the source.
  explicit Writer(unsigned indent, unsigned pinned_line = 0) : indent_(indent), pinned_line_(pinned_line) {}

  void line(std::string_view text);
  void lines(const std::vector<std::string>& texts) {
    for (const std::string& text : texts) line(text);
  }
  // A line that ends in a brace, and the line that closes it.
  void open(std::string_view text);
  void close(std::string_view text = "}");
  // The user's text, which brings its own indentation.
  void verbatim(std::string_view text);

  const std::string& text() const { return text_; }

 private:
  std::string text_;
  unsigned indent_, pinned_line_;
};

std::string string_literal(std::string_view text);
std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");
// name(arguments...)
std::string call(std::string_view name, const std::vector<std::string>& arguments);

}  // namespace quartet::compiler
