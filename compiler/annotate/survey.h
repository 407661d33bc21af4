// Tries a forall on every loop of a source, with the translator's own stages.
#pragma once

#include <functional>

#include "compiler/annotate/findings.h"
#include "compiler/translator.h"

namespace quartet::annotate {

// Adds what this source shows. Only loops in files whose real paths are `is_own` are tried.
void survey(const compiler::Parsed& parsed, const std::function<bool(const std::string&)>& is_own,
            Findings& findings);

}  // namespace quartet::annotate
