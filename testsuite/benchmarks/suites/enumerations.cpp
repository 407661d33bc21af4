// Tables 1 and 2 of the Bandera paper.
#include "testsuite/benchmarks/enumerations.h"

#include <omp.h>

#include <algorithm>
#include <array>
#include <iostream>

#include "testsuite/benchmarks/suites.h"
#include "testsuite/benchmarks/table.h"

namespace quartet::bench {
namespace {

constexpr std::array<std::array<int, 2>, 3> kMeshes = {{{2, 1}, {4, 2}, {8, 4}}};
constexpr int kBlock = 5;
// L, DT, ST and DST follow global; IG is global again, with grouping.
constexpr std::size_t kPaperColumns = 5;

Table begin_table() {
  std::cout << "Per cent of the time of `global` that each method saves, and the time of `auto` over that of "
               "the best\n"
               "fixed choice. One thread runs the processors one at a time.\n\n";
  return Table(
      "Matrix, k1, processors",
      {{"global, us", 1}, {"L", 0}, {"DT", 0}, {"ST", 0}, {"DST", 0}, {"IG", 0}, {"auto", 0}, {"auto/best"}});
}

std::vector<double> measure(Product& product, const Nest& nest) {
  std::vector<Contender> contenders = plain_enumerations(product, nest);
  std::ranges::move(grouped_enumerations(product, nest), std::back_inserter(contenders));
  const int threads = omp_get_max_threads();
  omp_set_num_threads(1);
  const std::vector<Timing> timings = benchmark(contenders, product.verifier());
  omp_set_num_threads(threads);

  const double global = timings.front().run_seconds, automatic = timings.back().run_seconds;
  const auto saving = [&](double seconds) { return 100 * (1 - seconds / global); };
  std::vector<double> row = {global * 1e6};
  for (const Timing& timing : std::span(timings).subspan(1, kPaperColumns))
    row.push_back(saving(timing.run_seconds));
  const auto best = std::ranges::min_element(timings.begin(), timings.end() - 1, {}, &Timing::run_seconds);
  row.insert(row.end(), {saving(automatic), automatic / best->run_seconds});
  return row;
}

void add_rows(Table& table, const std::string& input, Product& product, int k1) {
  for (const auto& [p1, p2] : kMeshes)
    table.add_row(label_of(input) + ", " + std::to_string(k1) + ", " + std::to_string(p1 * p2),
                  measure(product, {k1, kBlock, p1, p2}));
}

}  // namespace

void compare_enumerations(const Inputs& inputs) {
  Table table = begin_table();
  for (const std::string& input : inputs) {
    Product product(load_matrix(input));
    add_rows(table, input, product, kBlock);
  }
}

void vary_row_blocks(const Inputs& inputs) {
  Table table = begin_table();
  for (const std::string& input : inputs) {
    // The paper multiplies by the triangle that a symmetric file stores.
    const Product whole(load_matrix(input));
    Product product(whole.lower_triangle.value_or(whole.a));
    for (const int k1 : {1, 5, 25}) add_rows(table, input, product, k1);
  }
}

}  // namespace quartet::bench
