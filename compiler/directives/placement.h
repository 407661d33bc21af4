// Finds the statement that each directive stands in front of.
#pragma once

#include <vector>

#include "compiler/directives/directive.h"
#include "compiler/source/diagnostics.h"
#include "compiler/source/tokens.h"

namespace clang {
class FunctionDecl;
class Stmt;
}  // namespace clang

namespace quartet::compiler {

// A forall or a hold in one function. In a template there is one for each instantiation.
struct Placed {
  const Directive* directive = nullptr;
  const clang::FunctionDecl* function = nullptr;
  const clang::Stmt* statement = nullptr;  // with the OpenMP directives that belong to it
  ItemRange items;                         // from the directive on
};

std::vector<Placed> place_directives(const std::vector<Directive>& directives,
                                     const std::vector<const clang::FunctionDecl*>& functions,
                                     const Tokens& tokens, Diagnostics& diagnostics);

}  // namespace quartet::compiler
