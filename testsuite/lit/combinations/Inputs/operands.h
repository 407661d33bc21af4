// What each loop of cross.py works on. There are rows enough for a dense loop to take threads.
#include "../../loops/fixture.h"

constexpr int n = 8209, kWidth = 3;

struct Operands {
  Csr a = irregular(n, n, 11);
  Vec x = numbers(kWidth * n, 1), y = numbers(kWidth * n, 2);
  double total = 0.5;
  int k = 3;  // of cyclic(k)
};

// The second run must see the new x, whatever the first has kept.
inline void run_twice(const char* name, void (*loop)(Operands&)) {
  static const Operands first;
  Operands p = first;
  loop(p);
  for (int i = 0; i < kWidth * n; ++i) p.x[i] = static_cast<long>(p.x[i] + 4 * p.y[i]) % 251;
  loop(p);
  p.y.push_back(p.total);
  digest(name, p.y);
}
