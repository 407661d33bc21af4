// On a mesh other ranks read the source for the root's rows, so what only those rows read is compared too.
// RUN: %same-output --ranks 4 --threads 1 --formats auto %s
#if __has_include(<quartet/ranks.h>)
#include <quartet/ranks.h>
#else
namespace quartet {
inline bool is_root() { return true; }
}  // namespace quartet
#endif

#include "../loops/fixture.h"

int main() {
  const int n = 4000;
  Csr a;
  for (int i = 0; i < n; ++i) {
    a.add(i == 7 ? n - 1 : i / 2, 1);
    a.end_row();
  }
  Vec x = numbers(n, 1), y(n);
  if (quartet::is_root()) x[n - 1] = 1000;
#pragma sparse forall distribute(cyclic(3), cyclic(3))
  for (int i = 0; i < n; ++i)
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[i] += a.val[j] * x[a.col[j]];
  digest("y", y);
}
