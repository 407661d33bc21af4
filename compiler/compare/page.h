// Standings as one HTML page, which needs no other file and runs no script.
#pragma once

#include <string>
#include <vector>

#include "compiler/compare/standings.h"

namespace quartet::compare {

std::string as_html(const driver::Words& sources, const std::vector<Standings>& all);

}  // namespace quartet::compare
