// Errors, notes and remarks in Clang's style.
#pragma once

#include <set>
#include <string>

#include "clang/Basic/SourceLocation.h"

namespace clang {
class DiagnosticsEngine;
}

namespace quartet::compiler {

// Each message is given once, however many instantiations of a template lead to it.
class Diagnostics {
 public:
  Diagnostics(clang::DiagnosticsEngine& engine, bool explain) : engine_(engine), explain_(explain) {}

  // `remedy`, if any, follows as a note at `remedy_at`.
  void error(clang::SourceRange where, const std::string& text, const std::string& remedy = {},
             clang::SourceLocation remedy_at = {});
  // Only under --explain.
  void remark(clang::SourceLocation where, const std::string& text);
  bool has_errors() const;

 private:
  clang::DiagnosticsEngine& engine_;
  bool explain_;
  std::set<std::pair<clang::SourceLocation, std::string>> given_;
};

}  // namespace quartet::compiler
