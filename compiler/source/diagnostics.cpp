#include "compiler/source/diagnostics.h"

#include "clang/Basic/Diagnostic.h"

namespace quartet::compiler {

using Level = clang::DiagnosticsEngine::Level;

void Diagnostics::error(clang::SourceRange where, const std::string& text, const std::string& remedy,
                        clang::SourceLocation remedy_at) {
  if (!given_.emplace(where.getBegin(), text).second) return;
  engine_.Report(where.getBegin(), engine_.getCustomDiagID(Level::Error, "%0")) << text << where;
  if (!remedy.empty())
    engine_.Report(remedy_at.isValid() ? remedy_at : where.getBegin(),
                   engine_.getCustomDiagID(Level::Note, "%0"))
        << remedy;
}

void Diagnostics::remark(clang::SourceLocation where, const std::string& text) {
  if (explain_ && given_.emplace(where, text).second)
    engine_.Report(where, engine_.getCustomDiagID(Level::Remark, "%0")) << text;
}

bool Diagnostics::has_errors() const { return engine_.hasErrorOccurred(); }

}  // namespace quartet::compiler
