#include "compiler/annotate/insertion.h"

#include "llvm/ADT/StringRef.h"

namespace quartet::annotate {
namespace {

// What goes between the text before a loop and the loop: a line with the loop's indentation and the file's
// line end, or an operator if the loop does not start its line.
std::string directive_after(llvm::StringRef before) {
  const llvm::StringRef lines = before.rtrim(" \t");
  const llvm::StringRef line_end = lines.take_back(lines.ends_with("\r\n") ? 2 : 1);
  const bool is_continued = lines.drop_back(line_end.size()).rtrim(" \t").ends_with("\\");
  if (line_end.find_first_of("\r\n") == llvm::StringRef::npos || is_continued)
    return "_Pragma(\"sparse forall\") ";
  return "#pragma sparse forall" + line_end.str() + before.drop_front(lines.size()).str();
}

}  // namespace

std::string with_foralls(std::string_view text, std::span<const unsigned> offsets) {
  std::string result;
  std::size_t done = 0;
  for (const unsigned offset : offsets) {
    result += text.substr(done, offset - done);
    result += directive_after(text.substr(0, offset));
    done = offset;
  }
  return result += text.substr(done);
}

}  // namespace quartet::annotate
