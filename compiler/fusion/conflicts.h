// Whether a step that runs a forall may be postponed past a later step.
#pragma once

#include "compiler/fusion/step.h"

namespace quartet::compiler {

// Empty, or what the later step needs of the earlier. Conflicts between the elements that two foralls' rows
// touch are left to the runtime's overlap test, unless they are evident.
std::string find_conflict(const Step& earlier, const Step& later, bool strict_aliasing);

}  // namespace quartet::compiler
