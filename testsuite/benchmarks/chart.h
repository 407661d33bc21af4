#pragma once

#include <span>
#include <string>

#include "testsuite/benchmarks/scoreboard.h"

namespace quartet::bench {

// An SVG picture with a bar for each figure of the scores that are charted. Throws std::runtime_error.
void write_chart(std::span<const Score> scores, const std::string& path);

}  // namespace quartet::bench
