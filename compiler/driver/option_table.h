// Gives the source that includes it the OPT_ names and the table of its target's options.
#pragma once

#include "llvm/Config/llvm-config.h"
#include "llvm/Option/OptTable.h"
#include "llvm/Option/Option.h"

namespace {

enum : unsigned { CompilerOnly = llvm::opt::DefaultVis << 1, TranslateOnly = CompilerOnly << 1 };

enum OptionId {
  OPT_INVALID,
#define OPTION(...) LLVM_MAKE_OPT_ID(__VA_ARGS__),
#include "options.inc"
#undef OPTION
};

// LLVM 19 keeps the spellings in the rows, and later versions in tables of their own.
#define PREFIX(NAME, VALUE)                            \
  constexpr llvm::StringLiteral NAME##_list[] = VALUE; \
  constexpr llvm::ArrayRef<llvm::StringLiteral> NAME(NAME##_list, std::size(NAME##_list) - 1);
#define OPTTABLE_STR_TABLE_CODE
#define OPTTABLE_PREFIXES_TABLE_CODE
#include "options.inc"
#undef PREFIX
#undef OPTTABLE_STR_TABLE_CODE
#undef OPTTABLE_PREFIXES_TABLE_CODE

using llvm::opt::DefaultVis;
constexpr llvm::opt::OptTable::Info kOptionRows[] = {
#define OPTION(...) LLVM_CONSTRUCT_OPT_INFO(__VA_ARGS__),
#include "options.inc"
#undef OPTION
};

const struct OptionTable : llvm::opt::GenericOptTable {
#if LLVM_VERSION_MAJOR < 20
  OptionTable() : GenericOptTable(kOptionRows) {}
#else
  OptionTable() : GenericOptTable(OptionStrTable, OptionPrefixesTable, kOptionRows) {}
#endif
} kOptionTable;

}  // namespace
