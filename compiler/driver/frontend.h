// The front end: Clang parses a source, and the translator edits it, or the splitter if it is C.
#pragma once

#include <functional>

#include "compiler/driver/host_macros.h"
#include "compiler/driver/words.h"
#include "compiler/translator.h"

namespace quartet::driver {

struct Unit;

// `arguments` are for clang++ and name one source. Diagnostics go to the standard error; after an error this
// throws AlreadyReported. The unit is valid only inside `use`.
void parse_and_translate(const Words& arguments, compiler::Options options, const HostView& view,
                         const std::function<void(Unit&)>& use);

}  // namespace quartet::driver
