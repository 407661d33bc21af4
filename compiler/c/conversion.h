// A *conversion* is C code written again as C++ that means the same, with all that it needs declared.
#pragma once

#include <string>
#include <vector>

#include "compiler/source/diagnostics.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace clang {
class FunctionDecl;
class NamedDecl;
class VarDecl;
}  // namespace clang

namespace quartet::compiler::c {

inline constexpr const char* kJumpOut = "a jump out of the statement";

struct Conversion {
  Refusal refusal;  // if there is one, nothing else counts
  std::string text;
  std::string call;  // if the text is an entry point, the C statements that call it

  bool has_complex = false;
  std::vector<std::string> declarations;  // of types, variables and addresses; each follows those it uses
  llvm::MapVector<const clang::FunctionDecl*, std::string> callees;  // with their signatures
  // The callees whose bodies the analysis or the optimiser may need.
  llvm::SetVector<const clang::FunctionDecl*> inlined;
  // Static variables and functions, which the C unit must give a symbol.
  llvm::SetVector<const clang::NamedDecl*> exported;
  llvm::SetVector<const clang::VarDecl*> captures;  // local variables that are declared outside it
  bool has_state = false;                           // a static variable, which a copy would not share
};

}  // namespace quartet::compiler::c
