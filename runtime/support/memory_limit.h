#pragma once

#include <cstddef>
#include <filesystem>

namespace quartet::detail {

// The most memory that the process can have: the least of the machine's, its control groups' and its own
// resource limits. `root` is where /proc and /sys are.
std::size_t memory_limit(const std::filesystem::path& root = "/");

}  // namespace quartet::detail
