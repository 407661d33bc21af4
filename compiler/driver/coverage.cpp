#include "compiler/driver/coverage.h"

#include <set>

#include "compiler/driver/unit.h"

namespace quartet::driver {

bool edits_cover_directives(const Unit& unit, const Survey& survey) {
  if (unit.skipped_user_text) return false;
  const clang::SourceManager& sources = *unit.sources;
  std::set<SourceLine> replaced;
  for (const auto& [file, edits] : unit.translated.edits) {
    for (const compiler::TextEdit& edit : edits) {
      if (edit.length == 0) continue;
      const clang::PresumedLoc first = sources.getPresumedLoc(sources.getComposedLoc(file, edit.offset));
      const unsigned last =
          sources.getPresumedLineNumber(sources.getComposedLoc(file, edit.offset + edit.length - 1));
      for (unsigned line = first.getLine(); line <= last; ++line)
        replaced.insert({first.getFilename(), line});
    }
  }
  return llvm::all_of(survey.directives, [&](const SourceLine& line) { return replaced.contains(line); });
}

}  // namespace quartet::driver
