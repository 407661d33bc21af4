// A call into another file is accepted once the user vouches for it with independent.
// RUN: %same-output %S
#include "../fixture.h"

double leaky(double v);

int main() {
  const Csr layer = irregular(4001, 3001, 139);
  const Vec bias = numbers(layer.rows, 1);
  Vec in = numbers(layer.cols, 2), out(layer.rows);

#pragma sparse hold
  for (int it = 0; it < 4; ++it) {
#pragma sparse forall independent  // PACKED
    for (int i = 0; i < layer.rows; ++i) {
      double s = bias[i];
      for (int j = layer.row[i]; j < layer.row[i + 1]; ++j) s += layer.val[j] * in[layer.col[j]];
      out[i] = leaky(s);
    }
    stir(in, out);
  }
  digest("in", in);
  digest("out", out);
}
