// Puts directives into a file's text, and moves no byte of it out of order.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace quartet::annotate {

// Each offset is that of a loop's first token, and they ascend.
std::string with_foralls(std::string_view text, std::span<const unsigned> offsets);

}  // namespace quartet::annotate
