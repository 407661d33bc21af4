// Built by quartet-c++, so that the forall and the serial loop have the same flags.
#include "testsuite/benchmarks/sweeps.h"

namespace quartet::bench {

// clang-format off
#define FORALL _Pragma("sparse forall")
#define SERIAL
#define RELAX_ROW                                                                       \
  {                                                                                     \
    double sum = b[i];                                                                  \
    for (int j = a.row[i]; j < a.row[i + 1]; ++j)                                       \
      if (a.col[j] != i) sum -= a.val[j] * x[a.col[j]];                                 \
    x[i] = sum / diagonal[i];                                                           \
  }
#define SWEEP(how)                                                                      \
  const Matrix& a = system.a;                                                           \
  const std::vector<double>&diagonal = system.diagonal, &b = system.b;                  \
  std::vector<double>& x = system.x;                                                    \
  if (kind == Sweep::gauss_seidel) {                                                    \
    how for (int i = 0; i < a.rows; ++i) RELAX_ROW                                      \
    how for (int i = a.rows - 1; i >= 0; --i) RELAX_ROW                                 \
  } else {                                                                              \
    how for (int i = 0; i < a.rows; ++i) {                                              \
      double sum = b[i];                                                                \
      for (int j = a.row[i]; j < a.row[i + 1] - 1; ++j) sum -= a.val[j] * x[a.col[j]];  \
      x[i] = sum / diagonal[i];                                                         \
    }                                                                                   \
  }

void sweep_by_forall(Sweep kind, System& system) { SWEEP(FORALL) }
void sweep_serially(Sweep kind, System& system) { SWEEP(SERIAL) }
// clang-format on

}  // namespace quartet::bench
