// The names of strategies: all that the translator and the runtime share.
#pragma once

#include <cstdint>
#include <string_view>

#include "quartet/description.h"

namespace quartet {

// The registry of formats. Each NAME has a function NAME_format() in a folder of runtime/formats.
// clang-format off
#define QUARTET_FORMATS(EACH) \
  EACH(csr) EACH(regu2d) EACH(dag) EACH(blocks) EACH(slices) \
  EACH(rma) EACH(qts) EACH(nzd) EACH(hcsr) EACH(hcoo)
// clang-format on

// What `format(F)`, `--format` and QUARTET_FORMAT accept besides `auto`.
#define QUARTET_FORMAT_NAME(name) #name,
inline constexpr const char* kFormatNames[] = {QUARTET_FORMATS(QUARTET_FORMAT_NAME)};
#undef QUARTET_FORMAT_NAME

// All that the translator knows of a format. The first runs on the user's own arrays.
// The one whose traversal runs a loop's own terms.
inline constexpr std::string_view kFormatForAnyTerm = "slices";

constexpr bool keeps_copy(std::string_view format) { return format != kFormatNames[0]; }

// Where a loop is asked to run.
enum class Target : std::uint8_t { automatic, host, device };

}  // namespace quartet
