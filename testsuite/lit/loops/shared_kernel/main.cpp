// A kernel in another file serves several matrices under one hold, some of which share arrays.
// RUN: %same-output %S
#include "../fixture.h"
#include "kernel.h"

int main() {
  const Csr fine = stencil(90), down = irregular(2025, 8100, 109), up = irregular(8100, 2025, 113);
  const Vec mass(fine.val.rbegin(), fine.val.rend());  // other values on the same pattern
  const int n = fine.rows;
  Vec x = numbers(n, 1), y(n), coarse(down.rows);

#pragma sparse hold
  for (int cycle = 0; cycle < 4; ++cycle) {
    multiply(n, fine.row.data(), fine.col.data(), fine.val.data(), x.data(), y.data());
    multiply(down.rows, down.row.data(), down.col.data(), down.val.data(), y.data(), coarse.data());
    multiply(n, up.row.data(), up.col.data(), up.val.data(), coarse.data(), y.data());
    stir(x, y);
    multiply(n, fine.row.data(), fine.col.data(), mass.data(), x.data(), y.data());
    stir(x, y);

    // Two slices of the first matrix, the leading one at the very same addresses.
    multiply(3000, fine.row.data(), fine.col.data(), fine.val.data(), x.data(), y.data());
    multiply(3000, fine.row.data() + 5000, fine.col.data(), fine.val.data(), x.data(), y.data() + 5000);
    stir(x, y);
  }
  digest("x", x);
  digest("coarse", coarse);
}
