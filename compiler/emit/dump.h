// Prints one stage of the translation, for --dump.
#pragma once

#include "compiler/decision/decision.h"

namespace quartet::compiler {

// To the standard output, in the user's own names. The last stage, the text, is the driver's to print.
void dump(Stage stage, const Unit& unit, const Foralls& foralls, const Decision& decision);

}  // namespace quartet::compiler
