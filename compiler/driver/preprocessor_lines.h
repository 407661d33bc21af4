// Finds the preprocessor's own lines in a text, whether or not they would be skipped. Text that only looks
// like one, in a comment or a raw string, is not among them.
#pragma once

#include <string_view>
#include <vector>

namespace quartet::driver {

struct PreprocessorLine {
  unsigned begin = 0;                    // the offset of the '#'
  unsigned end = 0;                      // of the next line
  std::vector<std::string_view> tokens;  // those after the '#'

  // Empty past the last token.
  std::string_view token(std::size_t index) const { return index < tokens.size() ? tokens[index] : ""; }
  bool includes() const {
    return token(0) == "include" || token(0) == "include_next" || token(0) == "import";
  }
};

// A null character must follow the text.
std::vector<PreprocessorLine> preprocessor_lines(std::string_view text);

// The UTF-8 mark that the text starts with, if any. Nothing may be put in front of it.
inline std::string_view byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.starts_with(kMark) ? kMark : "";
}

}  // namespace quartet::driver
