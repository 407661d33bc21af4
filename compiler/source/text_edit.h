// The translator's result: edits of the user's files.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "clang/Basic/SourceLocation.h"

namespace quartet::compiler {

// Replaces `length` bytes at `offset`. The text carries the #line marks that keep later lines in place.
struct TextEdit {
  unsigned offset = 0;
  unsigned length = 0;
  std::string text;
};

// For each inclusion of a file: its edits, in order and not overlapping.
using FileEdits = std::map<clang::FileID, std::vector<TextEdit>>;

}  // namespace quartet::compiler
