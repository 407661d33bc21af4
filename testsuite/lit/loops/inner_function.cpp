// The entry loop lives in a small function that takes a count and two pointers into the matrix.
// RUN: %same-output %s
#include "fixture.h"

static inline double sparse_dot(int count, const int* index, const double* value, const double* dense) {
  double result = 0;
  for (int k = 0; k < count; ++k) result += value[k] * dense[index[k]];
  return result;
}

int main() {
  const Csr a = irregular(5009, 2003, 53);
  const Vec label = numbers(a.rows, 1);
  Vec weights = numbers(a.cols, 2), loss(a.rows);

#pragma sparse hold
  for (int epoch = 0; epoch < 5; ++epoch) {
#pragma sparse forall  // PACKED
    for (int i = 0; i < a.rows; ++i) {
      const int at = a.row[i];
      const double score =
          sparse_dot(a.row[i + 1] - at, a.col.data() + at, a.val.data() + at, weights.data());
      loss[i] = std::max(0.0, 1 - label[i] * score);
    }
    stir(weights, loss);
  }
  digest("weights", weights);
  digest("loss", loss);
}
