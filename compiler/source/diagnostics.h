// What the user hears when something is not done: refusals, errors and remarks in Clang's style, and internal
// errors.
#pragma once

#include <set>
#include <source_location>
#include <string>
#include <vector>

#include "clang/Basic/SourceLocation.h"

namespace clang {
class DiagnosticsEngine;
}

namespace quartet::compiler {

// Why something cannot be done; false if it can. Only emit/explain.cpp makes sentences of these.
struct Refusal {
  std::string reason;        // a clause to follow "because"
  clang::SourceRange where;  // invalid for the loop as a whole

  Refusal() = default;
  Refusal(std::string text, clang::SourceRange place = {}) : reason(std::move(text)), where(place) {}
  Refusal(const char* text, clang::SourceRange place = {}) : reason(text), where(place) {}
  explicit operator bool() const { return !reason.empty(); }
};

// Each message is given once, however many instantiations of a template lead to it.
class Diagnostics {
 public:
  Diagnostics(clang::DiagnosticsEngine& engine, bool explain) : engine_(engine), explain_(explain) {}

  // `note`, if any, follows at `note_at`.
  void error(clang::SourceRange where, const std::string& text, const std::string& note = {},
             clang::SourceLocation note_at = {});
  // The lines after the first are notes.
  void warning(clang::SourceLocation where, const std::vector<std::string>& lines);
  // Likewise, and only under --explain.
  void remark(clang::SourceLocation where, const std::vector<std::string>& lines);
  bool has_errors() const;

 private:
  void give(bool is_warning, clang::SourceLocation where, const std::vector<std::string>& lines);

  clang::DiagnosticsEngine& engine_;
  bool explain_;
  std::set<std::pair<clang::SourceLocation, std::string>> given_;
};

// Ends the translator with an internal error unless something holds that no input should be able to change.
// Release builds check it too: the alternative is a program that computes something else.
void invariant(bool holds, const char* what, std::source_location checked = std::source_location::current());

// While it lives, an internal error names this place in the user's source.
class WorkingOn {
 public:
  WorkingOn(const clang::SourceManager& sources, clang::SourceLocation loop);
  WorkingOn(const WorkingOn&) = delete;
  ~WorkingOn();

 private:
  std::string outer_;
};

}  // namespace quartet::compiler
