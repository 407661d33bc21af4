// Edits to items, and the text that comes of them. A macro invocation is expanded only if an edit falls
// inside it; all else keeps its spelling, comments and line numbers.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/source/text_edit.h"
#include "compiler/source/tokens.h"

namespace quartet::compiler {

class Edits {
 public:
  explicit Edits(const Tokens& tokens) : tokens_(tokens) {}

  // Wraps nest as their ranges do. Of two with the same range, the later is the inner.
  void wrap(ItemRange range, std::string open, std::string close);
  void replace(ItemRange range, std::string text);

  // The edited text of a range, to be put somewhere else.
  std::string copy(ItemRange range) const;
  // The same, on lines of its own that keep their numbers.
  std::string copy_with_lines(ItemRange range) const;
  // False if a copy would lose a #define or an #include.
  bool can_copy(ItemRange range) const;

  FileEdits in_place() const;

 private:
  struct Wrap {
    ItemRange range;
    std::string open, close;
  };

  ItemRange invocation_of(std::size_t item) const;
  Spot spot_of(ItemRange invocation) const;
  std::string opening(std::size_t item) const;
  std::string closing(std::size_t item) const;
  bool keeps_spelling(ItemRange invocation) const;
  std::string expand(ItemRange items) const;
  std::string resume(clang::FileID file, unsigned offset) const;
  std::string_view text(const Spot& spot) const;
  unsigned outside_conditionals(std::size_t item) const;

  const Tokens& tokens_;
  std::vector<Wrap> wraps_;
  std::map<std::size_t, std::string> replacements_;
};

}  // namespace quartet::compiler
