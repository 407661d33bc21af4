// Settles what a distribution leaves open.
#pragma once

#include <string>

#include "quartet/distribution.h"

namespace quartet::distributions {

// With nothing left on auto. A mesh that is not given has this many processors; a whole dimension has one.
Distribution resolve(Distribution wanted, int processors);

// BCS is BRS of the transposed matrix.
Distribution transposed(const Distribution& distribution);

// As in "cyclic(3),*".
std::string name_of(const Distribution& distribution);

}  // namespace quartet::distributions
