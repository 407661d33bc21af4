#include "compiler/source/diagnostics.h"

#include <sysexits.h>

#include "clang/Basic/Diagnostic.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"

namespace quartet::compiler {

namespace {

thread_local std::string working_on = "quartet";

// Of a message, after its place.
constexpr std::size_t kMostColumns = 120;

std::string wrapped(std::string text) {
  for (std::size_t start = 0; text.size() - start > kMostColumns;) {
    const std::size_t space = text.rfind(' ', start + kMostColumns);
    if (space == std::string::npos || space <= start + 1) break;
    text.insert(space, "\n ");
    start = space + 1;
  }
  return text;
}

}  // namespace

using Level = clang::DiagnosticsEngine::Level;

void Diagnostics::error(clang::SourceRange where, const std::string& text, const std::string& note,
                        clang::SourceLocation note_at) {
  if (!given_.emplace(where.getBegin(), text).second) return;
  engine_.Report(where.getBegin(), engine_.getCustomDiagID(Level::Error, "%0")) << text << where;
  if (!note.empty())
    engine_.Report(note_at.isValid() ? note_at : where.getBegin(), engine_.getCustomDiagID(Level::Note, "%0"))
        << note;
}

void Diagnostics::warning(clang::SourceLocation where, const std::vector<std::string>& lines) {
  give(true, where, lines);
}

void Diagnostics::remark(clang::SourceLocation where, const std::vector<std::string>& lines) {
  if (explain_) give(false, where, lines);
}

void Diagnostics::give(bool is_warning, clang::SourceLocation where, const std::vector<std::string>& lines) {
  if (!given_.emplace(where, llvm::join(lines, "\n")).second) return;
  // Or each line would repeat the macros that the directive came from.
  where = engine_.getSourceManager().getFileLoc(where);
  Level level = is_warning ? Level::Warning : Level::Remark;
  for (const std::string& line : lines)
    engine_.Report(where, engine_.getCustomDiagID(std::exchange(level, Level::Note), "%0")) << wrapped(line);
}

bool Diagnostics::has_errors() const { return engine_.hasErrorOccurred(); }

void invariant(bool holds, const char* what, std::source_location checked) {
  if (holds) return;
  llvm::errs() << working_on << ": internal error: expected that " << what << " ("
               << llvm::sys::path::filename(checked.file_name()) << ':' << checked.line()
               << ")\nThis is a fault in Quartet. Without its directive the loop compiles as written.\n";
  llvm::sys::RunInterruptHandlers();  // which remove temporary files
  std::_Exit(EX_SOFTWARE);
}

WorkingOn::WorkingOn(const clang::SourceManager& sources, clang::SourceLocation loop)
    : outer_(std::exchange(working_on, sources.getExpansionLoc(loop).printToString(sources))) {}

WorkingOn::~WorkingOn() { working_on = std::move(outer_); }

}  // namespace quartet::compiler
