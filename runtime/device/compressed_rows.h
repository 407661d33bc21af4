// A product with no packed copy, whose rows are shared among a device's lanes.
#pragma once

#include <optional>

#include "runtime/device/binding.h"

namespace quartet::detail {

// None unless the loop is a product on plain arrays, with rows that are long enough.
std::optional<device::CompressedRows> compressed_rows(const Job& job, const Binding& binding);

}  // namespace quartet::detail
