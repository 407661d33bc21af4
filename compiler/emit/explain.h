// The decision in words: errors, remarks, the report's reasons, and the comment on generated code.
#pragma once

#include <string>

#include "compiler/decision/decision.h"

namespace quartet::compiler {

// Gives every error, and under --explain a remark for each loop, group and region.
void explain(const Unit& unit, const Decision& decision, Diagnostics& diagnostics);

// What was recognised.
std::string describe(const LoopDescription& model);
std::string noun(Combine combine);
std::string noun(const Product& product);
// What was chosen, and why.
std::string describe_strategy(const LoopDecision& decision);
std::string reason_for_report(const LoopDecision& decision);

}  // namespace quartet::compiler
