// The vectorised deduplicated format: see layout.h.
#pragma once

#include "runtime/formats/format.h"

namespace quartet::formats::dag {

Format format();

}  // namespace quartet::formats::dag
