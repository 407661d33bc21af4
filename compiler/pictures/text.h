// Users' text, made safe to show.
#pragma once

#include <string>

#include "llvm/ADT/StringRef.h"

namespace quartet::pictures {

// With each byte that is not UTF-8 replaced, as JSON needs.
std::string as_utf8(llvm::StringRef text);

// Also with control characters spelt out, so that it stays on its line and cannot steer a terminal.
std::string printable(llvm::StringRef text);

// The same for HTML or SVG, in an element or a quoted attribute.
std::string as_markup(llvm::StringRef text);

// "1 thread", "2,048 threads".
std::string counted(long count, llvm::StringRef thing);

}  // namespace quartet::pictures
