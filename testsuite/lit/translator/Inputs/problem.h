// A matrix and vectors for the cases in this folder, large enough for a dense loop to take three threads.
#pragma once

#include "../../loops/fixture.h"

struct Problem {
  Csr a = irregular(12301, 12301, 5);
  int n = a.rows;
  const int* row = a.row.data();
  const int* col = a.col.data();
  const double* val = a.val.data();
  Vec x = numbers(n, 1), y = numbers(n, 2), z = numbers(n, 3);
};

// Runs a case with no hold and then inside one, changing x in between, and prints what it leaves.
inline void run(const char* name, void (*loop)(Problem&)) {
  Problem p;
  loop(p);
#pragma sparse hold
  for (int it = 0; it < 3; ++it) {
    stir(p.x, p.y);
    loop(p);
  }
  digest(name, p.y);
  digest(name, p.z);
}

#define RUN(loop) run(#loop, loop)
