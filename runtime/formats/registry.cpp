#include <array>

#include "runtime/formats/blocks/blocks.h"
#include "runtime/formats/dag/dag.h"
#include "runtime/formats/format.h"
#include "runtime/formats/hicamp/hicamp.h"
#include "runtime/formats/mixed/mixed.h"
#include "runtime/formats/regu2d/regu2d.h"

namespace quartet::formats {

std::span<const Format> packed_formats() {
  static const std::array formats = {
      regu2d::format(),
      dag::format(),
      blocks::format(),
      mixed::format(),
      hicamp::format(hicamp::Scheme::rma),
      hicamp::format(hicamp::Scheme::qts),
      hicamp::format(hicamp::Scheme::nzd),
      hicamp::format(hicamp::Scheme::hcsr),
      hicamp::format(hicamp::Scheme::hcoo),
  };
  return formats;
}

}  // namespace quartet::formats
