// A range-for over a temporary view of a vertex's edges, which are stored as an array of structs.
// RUN: %same-output %s
#include "fixture.h"

struct Edge {
  int target;
  double weight;
};

class Graph {
 public:
  struct Neighbours {
    const Edge *first, *last;
    const Edge* begin() const { return first; }
    const Edge* end() const { return last; }
  };

  explicit Graph(const Csr& a) : offsets_(a.row) {
    for (std::size_t e = 0; e < a.col.size(); ++e) edges_.push_back({a.col[e], a.val[e]});
  }
  int vertices() const { return static_cast<int>(offsets_.size()) - 1; }
  Neighbours neighbours(int v) const {
    return {edges_.data() + offsets_[v], edges_.data() + offsets_[v + 1]};
  }

 private:
  std::vector<int> offsets_;
  std::vector<Edge> edges_;
};

int main() {
  const Graph g(irregular(9001, 9001, 47));
  Vec heat = numbers(g.vertices(), 1), inflow(g.vertices());

#pragma sparse hold
  for (int step = 0; step < 5; ++step) {
#pragma sparse forall  // PACKED
    for (int v = 0; v < g.vertices(); ++v) {
      double total = 0;
      for (const Edge& e : g.neighbours(v)) total += std::fabs(e.weight) * heat[e.target];
      inflow[v] = total;
    }
    stir(heat, inflow);
  }
  digest("heat", heat);
  digest("inflow", inflow);
}
