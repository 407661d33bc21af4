// Shortest paths by min-plus relaxation: an edge of weight 0 is an edge, and duplicate edges do not add up.
// RUN: %same-output --clang %s
#include "fixture.h"

int main() {
  Csr g = irregular(6007, 6007, 19);
  for (double& w : g.val) w = std::fabs(w);
  const int n = g.rows;
  Vec dist(n, kInf), next(n);
  dist[17] = dist[3001] = 0;

  int rounds = 0;
#pragma sparse hold
  while (true) {
    int improved = 0;
#pragma sparse forall  // PACKED
    for (int v = 0; v < n; ++v) {
      double best = dist[v];
      for (int e = g.row[v]; e < g.row[v + 1]; ++e) best = std::min(best, dist[g.col[e]] + g.val[e]);
      next[v] = best;
      if (best < dist[v]) ++improved;
    }
    if (improved == 0) break;
    dist.swap(next);
    if (++rounds <= 4) std::printf("round %d improved %d\n", rounds, improved);
  }
  std::printf("%d rounds\n", rounds);
  digest("dist", dist);
}
