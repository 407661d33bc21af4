// What Clang 18 lacks, or spells in another way.
#pragma once

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Casting.h"

#if LLVM_VERSION_MAJOR > 18
// The parameters of PPCallbacks::InclusionDirective that follow the paths.
#define QUARTET_MODULE_AND_KIND const clang::Module*, bool, clang::SrcMgr::CharacteristicKind
#else
#define QUARTET_MODULE_AND_KIND const clang::Module*, clang::SrcMgr::CharacteristicKind

namespace llvm {
template <class... Types>
inline constexpr auto IsaPred = [](const auto& value) { return isa<Types...>(value); };
}  // namespace llvm
#endif
