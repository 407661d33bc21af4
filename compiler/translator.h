// Turns the directives of one translation unit into edits of its files.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "clang/Basic/SourceLocation.h"
#include "compiler/directives/mapping.h"

namespace clang {
class CompilerInstance;
}

namespace quartet::compiler {

struct Options {
  bool explain = false;
  bool mpi = false;
  bool offload = false;  // `device` is the default target
  // The format of loops with no format clause; empty for `auto`.
  std::string format;
  // For what a loop's clauses leave open.
  Mapping mapping;
  bool groups_indirections = true;
  bool interchanges_loops = true;
  // False under -fno-strict-aliasing, where arrays of different types may overlap too.
  bool strict_aliasing = true;
};

// Replaces `length` bytes at `offset`. The text carries the #line marks that keep later lines in place.
struct TextEdit {
  unsigned offset = 0;
  unsigned length = 0;
  std::string text;
};

// For each inclusion of a file: its edits, in order and not overlapping.
using FileEdits = std::map<clang::FileID, std::vector<TextEdit>>;

class Translator {
 public:
  // Starts listening to the preprocessor, so it must be made before parsing begins. Parse with -fopenmp.
  Translator(clang::CompilerInstance& compiler, Options options);
  ~Translator();

  // Call once the unit is parsed. Errors and remarks go to the compiler's diagnostics. The edited text needs
  // <quartet/forall.h>.
  FileEdits translate();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace quartet::compiler
