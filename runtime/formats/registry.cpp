#include "runtime/formats/format.h"

namespace quartet::formats {

std::span<const Format> packed_formats() { return {}; }

}  // namespace quartet::formats
