// A parsed translation unit, as the steps that write its files see it.
#pragma once

#include <string>
#include <vector>

#include "clang/Basic/LangOptions.h"
#include "clang/Basic/SourceManager.h"
#include "compiler/c/splitter.h"
#include "compiler/translator.h"

namespace quartet::driver {

// An #include or -include that Clang carried out.
struct Include {
  clang::SourceLocation hash;
  clang::FileEntryRef file;
  clang::FileID entered;  // invalid if a guard or #pragma once kept the file from being read again
};

struct UserMacro {
  std::string name;
  clang::SourceLocation definition;
};

struct Unit {
  const clang::SourceManager* sources = nullptr;
  const clang::LangOptions* language = nullptr;
  std::vector<Include> includes;
  std::vector<UserMacro> macros;
  std::vector<clang::SourceRange> declarations;  // those at file scope
  bool is_read_as_host = false;                  // so the user's conditionals took the same branches
  bool skipped_bodies = false;                   // of functions in which Clang found errors
  compiler::Translated translated;
  compiler::c::CompanionText companion;  // of a C unit
};

}  // namespace quartet::driver
