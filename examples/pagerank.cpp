// PageRank by the power method. Row i lists the pages that link to page i; the values are not used.
#include <algorithm>

#include "example.h"

namespace {

constexpr double kDamping = 0.85;
constexpr double kTolerance = 1e-10;
constexpr int kMaxSteps = 1000;

Vector ranks(const Matrix& links, const Vector& out_degree) {
  const int n = links.rows;
  Vector rank(n, 1.0 / n), next(n);
  double change = 1;
  for (int step = 0; step < kMaxSteps && change > kTolerance; ++step) {
    // A page with no links shares its rank among all pages.
    double stranded = 0;
#pragma sparse forall
    for (int page = 0; page < n; ++page)
      if (out_degree[page] == 0) stranded += rank[page];

    const double base = (1 - kDamping + kDamping * stranded) / n;
    change = 0;
#pragma sparse forall
    for (int page = 0; page < n; ++page) {
      double incoming = 0;
      for (int j = links.row[page]; j < links.row[page + 1]; ++j)
        incoming += rank[links.col[j]] / out_degree[links.col[j]];
      next[page] = base + kDamping * incoming;
      change += std::abs(next[page] - rank[page]);
    }
    rank.swap(next);
  }
  return rank;
}

// The ranks are right if they sum to 1, and taking away what the links bring leaves every page the same.
bool is_stationary(const Matrix& links, const Vector& out_degree, const Vector& rank) {
  Vector left = rank;
  double total = 0;
  for (int page = 0; page < links.rows; ++page) {
    total += rank[page];
    for (int j = links.row[page]; j < links.row[page + 1]; ++j)
      left[page] -= kDamping / out_degree[links.col[j]] * rank[links.col[j]];
  }
  const auto [least, most] = std::minmax_element(left.begin(), left.end());
  return std::abs(total - 1) <= 10 * kTolerance && *most - *least <= 10 * kTolerance;
}

bool pagerank(const Matrix& links) {
  require_square(links);
  Vector out_degree(links.rows, 0);
  for (const int source : links.col) ++out_degree[source];

  const Vector rank = ranks(links, out_degree);
  const auto top = std::max_element(rank.begin(), rank.end());
  std::printf("page %td is first, with rank %.6f\n", top - rank.begin(), *top);
  return is_stationary(links, out_degree, rank);
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, "rmat:18", pagerank); }
