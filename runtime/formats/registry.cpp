#include <array>

#include "runtime/formats/dag/dag.h"
#include "runtime/formats/format.h"
#include "runtime/formats/regu2d/regu2d.h"

namespace quartet::formats {

std::span<const Format> packed_formats() {
  static const std::array formats = {
      regu2d::format(),
      dag::format(),
  };
  return formats;
}

}  // namespace quartet::formats
