// Turns the directives of one translation unit into edits of its files.
#pragma once

#include <memory>

#include "compiler/directives/directive.h"
#include "compiler/directives/options.h"
#include "compiler/source/text_edit.h"

namespace clang {
class ASTContext;
class CompilerInstance;
}  // namespace clang

namespace quartet::compiler {

class Tokens;

// What the stages start from.
struct Parsed {
  const clang::ASTContext& ast;
  const Tokens& tokens;
  const std::vector<RecordedDirective>& recorded;
  const Options& options;
};

struct Translated {
  FileEdits edits;           // their text needs <quartet/forall.h>
  bool has_kernels = false;  // it also needs <quartet/device/on_device.h>
};

class Translator {
 public:
  // Starts listening to the preprocessor, so it must be made before parsing begins. Parse with -fopenmp.
  Translator(clang::CompilerInstance& compiler, Options options);
  ~Translator();

  // Call once the unit is parsed. Errors and remarks go to the compiler's diagnostics.
  Translated translate();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace quartet::compiler
