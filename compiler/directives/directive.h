// A `#pragma sparse` directive, as recorded and as parsed.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "clang/Basic/SourceLocation.h"
#include "compiler/directives/mapping.h"
#include "quartet/strategy.h"

namespace quartet::compiler {

struct Word {
  std::string text;
  clang::SourceLocation location;
};

// The words after `sparse`, with macros expanded. The last is empty, and marks the end of the line.
struct RecordedDirective {
  std::size_t item = 0;
  std::vector<Word> words;
};

struct Directive {
  enum class Kind : std::uint8_t { forall, hold, changed };

  Kind kind = Kind::forall;
  std::size_t item = 0;
  clang::SourceLocation location;
  std::vector<std::string> arrays;  // C++ expressions
  std::optional<Word> format;
  Mapping mapping;
  Target target = Target::automatic;
  bool is_independent = false;

  bool packs() const { return format && keeps_copy(format->text); }
};

struct SyntaxError {
  clang::SourceLocation location;
  std::string text;
};

std::variant<Directive, SyntaxError> parse_directive(const RecordedDirective& recorded);

}  // namespace quartet::compiler
