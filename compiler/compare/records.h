// Standings as programs read them. docs/compare.md lists the fields.
#pragma once

#include <string>
#include <vector>

#include "compiler/compare/standings.h"

namespace quartet::compare {

std::string as_json(const driver::Words& sources, const std::vector<Standings>& all);

// One line for each matrix and variant.
std::string as_csv(const std::vector<Standings>& all);

}  // namespace quartet::compare
