#include "compiler/pictures/text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

namespace quartet::pictures {

std::string as_utf8(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

std::string printable(llvm::StringRef text) {
  std::string shown;
  for (const char c : as_utf8(text)) {
    if (llvm::isASCII(c) && !llvm::isPrint(c))
      shown += "\\x" + llvm::toHex(llvm::StringRef(&c, 1), /*LowerCase=*/true);
    else
      shown += c;
  }
  return shown;
}

std::string as_markup(llvm::StringRef text) {
  std::string markup;
  llvm::raw_string_ostream out(markup);
  llvm::printHTMLEscaped(printable(text), out);
  return markup;
}

std::string counted(long count, llvm::StringRef thing) {
  return llvm::formatv("{0:N} {1}{2}", count, thing, count == 1 ? "" : "s");
}

}  // namespace quartet::pictures
