// mixed: each zone of rows in the format that suits it.
#pragma once

#include "runtime/formats/format.h"

namespace quartet::formats::mixed {

Format format();

}  // namespace quartet::formats::mixed
