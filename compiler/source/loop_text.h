// The pieces of a counted `for` loop's text.
#pragma once

#include <optional>
#include <string>

#include "compiler/source/tokens.h"

namespace quartet::compiler {

struct LoopText {
  ItemRange whole;   // with the pragmas that belong to it
  ItemRange header;  // from `for` to its closing parenthesis
  ItemRange start;   // the first clause, with its semicolon

  ItemRange body() const { return {header.end, whole.end}; }
};

// Null for any other kind of loop.
std::optional<LoopText> read_loop(const Tokens& tokens, clang::SourceRange range);

// Whether `outer` holds nothing but `inner` and braces.
bool holds_only(const Tokens& tokens, ItemRange outer, ItemRange inner);
bool mentions(const Tokens& tokens, ItemRange range, const std::string& name);

}  // namespace quartet::compiler
