// A loop model in words, for --explain, the report, and the comment on generated code.
#pragma once

#include <string>

#include "compiler/model/loop_model.h"

namespace quartet::compiler {

// What was recognised.
std::string describe(const LoopModel& model);
// What was chosen, and why. `format` is empty for `auto`.
std::string describe_strategy(const LoopModel& model, const std::string& format, const std::string& on_mesh);

}  // namespace quartet::compiler
