// Ranking as programs read them. docs/compare.md lists the fields.
#pragma once

#include "compiler/compare/ranking.h"

namespace quartet::compare {

std::string as_json(const Words& sources, const std::vector<Ranking>& all);

// One line for each matrix and variant.
std::string as_csv(const std::vector<Ranking>& all);

}  // namespace quartet::compare
