// PageRank with no value array: vertices without out-edges contribute Inf, which no real edge ever reads.
// RUN: %same-output %s
#include "fixture.h"

int main() {
  const Csr graph = irregular(10007, 10007, 17);
  const int n = graph.rows;
  const std::vector<int>& offset = graph.row;
  const std::vector<int>& source = graph.col;

  // Out-degrees, rounded up to 1, 2, 4 or 8 so that the divisions are exact.
  std::vector<int> degree(n, 0);
  for (int u : source) ++degree[u];
  for (int& d : degree) d = d > 4 ? 8 : d == 3 ? 4 : d;

  const double damping = 0.875;
  Vec rank(n, 64.0), contribution(n), pulled(n), divided(n);

#pragma sparse hold
  for (int it = 0; it < 6; ++it) {
#pragma sparse forall  // DENSE
    for (int u = 0; u < n; ++u) contribution[u] = rank[u] / degree[u];

#pragma sparse forall  // PACKED
    for (int v = 0; v < n; ++v) {
      double incoming = 0;
      for (int e = offset[v]; e < offset[v + 1]; ++e) incoming += contribution[source[e]];
      pulled[v] = (1 - damping) + damping * incoming;
    }

// The same step with the division inside the loop.
#pragma sparse forall  // PACKED
    for (int v = 0; v < n; ++v) {
      double incoming = 0;
      for (int e = offset[v]; e < offset[v + 1]; ++e) incoming += rank[source[e]] / degree[source[e]];
      divided[v] = (1 - damping) + damping * incoming;
    }
    for (int v = 0; v < n; ++v) rank[v] = 1 + bounded(pulled[v] + divided[v]);
  }
  digest("contribution", contribution);
  digest("pulled", pulled);
  digest("divided", divided);
}
