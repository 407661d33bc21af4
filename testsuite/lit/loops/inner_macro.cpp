// The entry loop, the index type and the directives themselves all come from macros.
// RUN: %same-output %s
#include "fixture.h"

#define INDEX int
#define SPARSE_FORALL _Pragma("sparse forall")
#define SPARSE_HOLD _Pragma("sparse hold")
#define ROW_LENGTH(m, i) ((m).row[(i) + 1] - (m).row[i])
#define ADD_ROW_PRODUCT(sum, m, i, x)                                              \
  do {                                                                             \
    const INDEX* c_ = (m).col.data() + (m).row[i];                                 \
    const double* v_ = (m).val.data() + (m).row[i];                                \
    for (INDEX k_ = 0; k_ < ROW_LENGTH(m, i); k_++) (sum) += v_[k_] * (x)[c_[k_]]; \
  } while (0)

// clang-format off
int main() {
  const Csr a = irregular(4507, 4507, 59);
  Vec x = numbers(a.cols, 1), y = numbers(a.rows, 2);

  SPARSE_HOLD
  for (int it = 0; it < 5; ++it) {
    SPARSE_FORALL  // PACKED
    for (INDEX i = 0; i < a.rows; i++) {
      double sum = y[i];
      ADD_ROW_PRODUCT(sum, a, i, x);
      y[i] = sum + ROW_LENGTH(a, i);
    }
    stir(x, y);
  }
  digest("x", x);
  digest("y", y);
}
