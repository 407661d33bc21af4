// The pragma handler, which only records.
#pragma once

#include <vector>

#include "compiler/directives/directive.h"
#include "compiler/source/tokens.h"

namespace quartet::compiler {

// Appends each `#pragma sparse` to `recorded` as it is met.
void record_directives(clang::Preprocessor& preprocessor, const Tokens& tokens,
                       std::vector<RecordedDirective>& recorded);

}  // namespace quartet::compiler
