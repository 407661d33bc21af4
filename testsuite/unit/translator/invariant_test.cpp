#include <gtest/gtest.h>

#include "clang/Basic/SourceManager.h"
#include "compiler/source/diagnostics.h"

namespace quartet::compiler {
namespace {

TEST(Invariant, FailsWithAnInternalErrorAtTheLoop) {
  clang::SourceManagerForFile file("solver.cpp", "first\nsecond\n");
  const clang::SourceManager& sources = file.get();
  const WorkingOn loop(sources, sources.translateLineCol(sources.getMainFileID(), 2, 3));
  {
    const WorkingOn finished(sources, sources.translateLineCol(sources.getMainFileID(), 1, 1));
  }
  invariant(true, "all is well");
  EXPECT_EXIT(invariant(false, "a loop has rows"), testing::ExitedWithCode(70),
              "^solver.cpp:2:3: internal error: expected that a loop has rows .invariant_test.cpp:");
}

}  // namespace
}  // namespace quartet::compiler
