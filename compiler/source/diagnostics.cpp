#include "compiler/source/diagnostics.h"

#include <sysexits.h>

#include "clang/Basic/Diagnostic.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"

namespace quartet::compiler {

namespace {

thread_local std::string working_on = "quartet";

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

void Diagnostics::remark(clang::SourceLocation where, const std::string& text) {
  if (explain_ && given_.emplace(where, text).second)
    engine_.Report(where, engine_.getCustomDiagID(Level::Remark, "%0")) << text;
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
