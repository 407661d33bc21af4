// The deduplicated formats: Tables 2 and 3 of the HICAMP paper, and what `dag` takes to pack.
#include <algorithm>
#include <iostream>

#include "runtime/formats/hicamp/hicamp.h"
#include "runtime/matrix/product_view.h"
#include "testsuite/benchmarks/peers/peers.h"
#include "testsuite/benchmarks/product.h"
#include "testsuite/benchmarks/suites.h"
#include "testsuite/benchmarks/table.h"

namespace quartet::bench {
namespace {

namespace hicamp = formats::hicamp;

// One thread, as in the paper, since any row may add to any other.
void enter_symmetric_csr(const Matrix& lower, const double* x, double* y, const Use& use) {
  use([&] {
    for (int i = 0; i < lower.rows; ++i) {
      double sum = 0;
      for (int j = lower.row[i]; j < lower.row[i + 1]; ++j) {
        const int column = lower.col[j];
        sum += lower.val[j] * x[column];
        if (column != i) y[column] += lower.val[j] * x[i];
      }
      y[i] = sum;
    }
  });
}

// Of a copy at the default degree.
double line_bytes(hicamp::Scheme scheme, const Matrix& a) {
  const auto store = std::make_shared<hicamp::Store>(hicamp::kDefaultDegree);
  const auto packed = hicamp::pack_into(store, scheme, matrix::ProductView(a).view(), openmp_team());
  return static_cast<double>(store->line_bytes());
}

// The speed of the second contender over the first.
double speed_up(const Contender& base, const Contender& other, Product& product) {
  const auto timings = benchmark(std::array{base, other}, product.verifier());
  return timings[0].run_seconds / timings[1].run_seconds;
}

}  // namespace

void tabulate_compaction(const Inputs& inputs) {
  std::cout << "The bytes of CSR over those of a format's lines, or of the whole copy for dag, across "
            << inputs.size() << " matrices.\n\n";
  std::vector<std::pair<std::string, std::vector<double>>> rows(
      hicamp::kSchemes.size() * hicamp::kDegrees.size() + 1);
  for (const std::string& input : inputs) {
    const Matrix a = load_real(input);
    const matrix::ProductView product(a);
    auto row = rows.begin();
    const auto add = [&](const std::string& label, std::size_t bytes) {
      row->first = label;
      row++->second.push_back(static_cast<double>(matrix::csr_bytes(a)) / static_cast<double>(bytes));
    };
    for (const hicamp::Footprint& tree : hicamp::measure_footprints(product.view(), openmp_team())) {
      add(std::string(tree.format) + ", degree " + std::to_string(tree.degree), tree.line_bytes);
    }
    add("dag", formats::dag_format().pack(product.view(), openmp_team())->bytes());
  }
  Table table("Format", {{"Geometric mean"}, {"Best", 0}, {"Worst"}});
  for (const auto& [label, ratios] : rows) {
    const auto [worst, best] = std::ranges::minmax(ratios);
    table.add_row(label, {geometric_mean(ratios), best, worst});
  }
}

void compare_hcoo(const Inputs& inputs) {
  std::cout << "hcoo at degree 4 against threaded CSR. A working set is a matrix and two vectors.\n\n";
  Table table("Matrix", {{"CSR MB", 1, false},
                         {"Working set MB", 1, false},
                         {"Compaction", 1},
                         {"Of working set", 1},
                         {"Speed-up"}});
  for (const std::string& input : inputs) {
    Product product(load_real(input));
    const auto csr = static_cast<double>(matrix::csr_bytes(product.a));
    const auto vectors = static_cast<double>((product.x.size() + product.y.size()) * sizeof(double));
    const double lines = line_bytes(hicamp::Scheme::hcoo, product.a);
    table.add_row(label_of(input),
                  {csr / 1e6, (csr + vectors) / 1e6, csr / lines, (csr + vectors) / (lines + vectors),
                   speed_up(plain_openmp(product.operands()), forall_in("hcoo", product), product)});
  }
  table.add_geometric_means();
}

void compare_qts(const Inputs& inputs) {
  std::cout << "Threaded qts at degree 4 against serial CSR of one triangle. Unsymmetric matrices are left "
               "out.\n\n";
  Table table("Matrix", {{"Triangle MB", 1, false}, {"Compaction", 1}, {"Speed-up"}});
  for (const std::string& input : inputs) {
    Product product(load_real(input));
    if (!product.lower_triangle) continue;
    const auto triangle = static_cast<double>(matrix::csr_bytes(*product.lower_triangle));
    const Contender symmetric = {"symmetric CSR", [&](const Use& use) {
                                   enter_symmetric_csr(*product.lower_triangle, product.x.data(),
                                                       product.y.data(), use);
                                 }};
    table.add_row(label_of(input), {triangle / 1e6, triangle / line_bytes(hicamp::Scheme::qts, product.a),
                                    speed_up(symmetric, forall_in("qts", product), product)});
  }
  table.add_geometric_means();
}

void time_dag_packing(const Inputs& inputs) {
  std::cout << "The time that dag takes to pack and to take new values, in threaded CSR products.\n\n";
  Table table("Matrix", {{"Pack", 1}, {"Refresh", 1}, {"Bytes an entry"}});
  for (const std::string& input : inputs) {
    Product product(load_real(input));
    const matrix::ProductView source(product.a);
    const auto pack = [&] { return formats::dag_format().pack(source.view(), openmp_team()); };
    const auto packed = pack();
    const auto refresh = [&] { packed->refresh(source.view(), openmp_team()); };
    const std::array contenders = {plain_openmp(product.operands()),
                                   Contender{"pack", [&](const Use& use) { use(pack); }},
                                   Contender{"refresh", [&](const Use& use) { use(refresh); }}};
    // Packing has no result. The suites that time products verify the copies.
    const auto timings = benchmark(contenders, {.spoil = [] {}, .is_right = [] { return true; }});
    table.add_row(label_of(input), {timings[1].run_seconds / timings[0].run_seconds,
                                    timings[2].run_seconds / timings[0].run_seconds,
                                    static_cast<double>(packed->bytes()) / product.a.entries()});
  }
  table.add_geometric_means();
}

}  // namespace quartet::bench
