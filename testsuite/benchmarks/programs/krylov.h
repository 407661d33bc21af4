// Each takes a fixed number of steps from x = 0, preconditioned on the right.
#pragma once

#include "ilu.h"

namespace programs {

Vector gmres(const Csr& a, const Ilu& ilu, const Vector& b, int steps);
Vector bicgstab(const Csr& a, const Ilu& ilu, const Vector& b, int steps);

}  // namespace programs
