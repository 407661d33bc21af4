// A finite-volume face loop updates the cells on both sides, and some faces have the same cell on both.
// RUN: %same-output %s
#include "fixture.h"

int main() {
  const Csr a = irregular(9000, 9000, 79);
  const int cells = a.rows, faces = a.row.back();
  std::vector<int> left;
  for (int c = 0; c < cells; ++c) left.resize(a.row[c + 1], c);
  const std::vector<int>& right = a.col;
  const Vec& forward = a.val;
  const Vec backward(a.val.rbegin(), a.val.rend());
  const Vec diagonal = numbers(cells, 1);
  Vec phi = numbers(cells, 2), result(cells);

#pragma sparse hold
  for (int step = 0; step < 5; ++step) {
#pragma sparse forall  // DENSE
    for (int c = 0; c < cells; ++c) result[c] = diagonal[c] * phi[c];

#pragma sparse forall  // PACKED
    for (int f = 0; f < faces; ++f) {
      result[left[f]] += forward[f] * phi[right[f]];
      result[right[f]] -= backward[f] * phi[left[f]];
    }
    stir(phi, result);
  }
  digest("phi", phi);
  digest("result", result);
}
