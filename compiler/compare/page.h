// Ranking as one HTML page, which needs no other file and runs no script.
#pragma once

#include "compiler/compare/ranking.h"

namespace quartet::compare {

std::string as_html(const Words& sources, const std::vector<Ranking>& all);

}  // namespace quartet::compare
