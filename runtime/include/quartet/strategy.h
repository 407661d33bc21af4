// The names of strategies: all that the translator and the runtime share.
#pragma once

#include <cstdint>

#include "quartet/description.h"

namespace quartet {

// What `format(F)`, `--format` and QUARTET_FORMAT accept besides `auto`.
inline constexpr const char* kFormatNames[] = {"csr", "regu2d", "dag",  "blocks", "rma",
                                               "qts", "nzd",    "hcsr", "hcoo"};

// Where a loop is asked to run.
enum class Target : std::uint8_t { automatic, host, device };

}  // namespace quartet
