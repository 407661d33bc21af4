// Splits a C unit in two. A function that runs a forall moves to the companion (see companion.h), or else its
// largest statements that can. In the C unit a call takes their place. Their text stays there too, as dead
// code, so that the host compiler still gives its errors and warnings.
#pragma once

#include <memory>

#include "compiler/directives/options.h"
#include "compiler/source/text_edit.h"

namespace clang {
class CompilerInstance;
}

namespace quartet::compiler::c {

struct CompanionText {
  std::string source;  // empty if none is needed
  std::string notes;   // for an error in its translation: the functions that it lacks, and why
};

struct Split {
  FileEdits edits;  // of the C unit
  CompanionText companion;
};

// Is used as Translator is.
class Splitter {
 public:
  Splitter(clang::CompilerInstance& compiler, Options options);
  ~Splitter();

  Split split();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace quartet::compiler::c
