// What /proc says of the process's memory.
#pragma once

#include <cstddef>
#include <vector>

#include "quartet/extent.h"

namespace quartet::detail {

// Those that are private and anonymous, in rising order. Any other can change with no write by this process.
std::vector<Extent> private_mappings();

// A device can write into a pinned page with no fault. True if that cannot be told.
bool has_pinned_pages();

std::size_t resident_bytes();

}  // namespace quartet::detail
