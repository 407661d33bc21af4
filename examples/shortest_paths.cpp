// Shortest paths to one vertex by Bellman and Ford, checked by Dijkstra's method. An entry (i, c) is an edge
// from i to c, and its length is the magnitude of its value.
#include <algorithm>
#include <functional>
#include <limits>
#include <queue>
#include <utility>

#include "example.h"

namespace {

constexpr double kFar = std::numeric_limits<double>::infinity();

Vector bellman_ford(const Matrix& graph, int goal) {
  const int n = graph.rows;
  Vector distance(n, kFar), next(n);
  distance[goal] = 0;
  int improved = 1;
  while (improved > 0) {
    improved = 0;
#pragma sparse forall
    for (int i = 0; i < n; ++i) {
      double best = distance[i];
      for (int j = graph.row[i]; j < graph.row[i + 1]; ++j)
        best = std::min(best, std::fabs(graph.val[j]) + distance[graph.col[j]]);
      next[i] = best;
      if (best < distance[i]) ++improved;
    }
    distance.swap(next);
  }
  return distance;
}

Vector dijkstra(const Matrix& graph, int goal) {
  using Step = std::pair<double, int>;  // a length, and the vertex at its far end
  std::vector<std::vector<Step>> arriving(graph.rows);
  for (int i = 0; i < graph.rows; ++i)
    for (int j = graph.row[i]; j < graph.row[i + 1]; ++j)
      arriving[graph.col[j]].emplace_back(std::fabs(graph.val[j]), i);

  Vector distance(graph.rows, kFar);
  std::priority_queue<Step, std::vector<Step>, std::greater<>> frontier;
  for (frontier.emplace(0, goal); !frontier.empty();) {
    const auto [so_far, vertex] = frontier.top();
    frontier.pop();
    if (!(so_far < distance[vertex])) continue;
    distance[vertex] = so_far;
    for (const auto& [length, from] : arriving[vertex])
      if (length + so_far < distance[from]) frontier.emplace(length + so_far, from);
  }
  return distance;
}

bool shortest_paths(const Matrix& graph) {
  require_square(graph);
  const int goal = graph.col.empty() ? 0 : graph.col.front();
  const Vector distance = bellman_ford(graph, goal);
  const auto reaching = std::count_if(distance.begin(), distance.end(), [](double d) { return d < kFar; });
  std::printf("%td vertices can reach vertex %d\n", reaching, goal);
  // Both methods add up a path's edges from the goal outwards, so they agree to the last bit.
  return distance == dijkstra(graph, goal);
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, "geometric:200000", shortest_paths); }
