// Picks, of the loops that run inside one another, the one that is to get the forall.
#pragma once

#include <set>

#include "compiler/annotate/findings.h"

namespace quartet::annotate {

struct Choice {
  std::set<Place> foralls;  // that are still to be inserted
  std::set<Place> near_misses;
};

// Once the foralls are inserted, it chooses no more.
Choice choose(const std::map<Place, Finding>& loops);

}  // namespace quartet::annotate
