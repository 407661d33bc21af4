// What each part of Regu2D is worth: they are turned on one after another, in the order of its paper.
#include <array>
#include <cstdlib>
#include <iostream>

#include "testsuite/benchmarks/product.h"
#include "testsuite/benchmarks/suites.h"
#include "testsuite/benchmarks/table.h"

namespace quartet::bench {
namespace {

constexpr std::array kFeatures = {"partitioning", "arrangement", "merging",    "balance",
                                  "compression",  "values",      "reordering", "quads"};

Contender with_first_features(Product& product, std::size_t count) {
  std::string off;
  for (const char* feature : std::span(kFeatures).subspan(count)) off.append(feature).append(",");
  const auto enter = [off, held = forall_in("regu2d", product)](const Use& use) {
    // It is read when the first run packs the matrix, before the next contender enters.
    setenv("QUARTET_REGU2D_OFF", off.c_str(), 1);
    held.enter(use);
    unsetenv("QUARTET_REGU2D_OFF");
  };
  return {"regu2d without {" + off + "}", enter};
}

std::vector<double> measure(Product& product) {
  std::vector<Contender> contenders;
  for (std::size_t count = 0; count <= kFeatures.size(); ++count)
    contenders.push_back(with_first_features(product, count));
  const std::vector<Timing> timings = benchmark(contenders, product.verifier());
  std::vector<double> row = {timings.front().run_seconds * 1e3};
  for (const Timing& timing : std::span(timings).subspan(1))
    row.push_back(timings.front().run_seconds / timing.run_seconds);
  return row;
}

}  // namespace

void ablate_regu2d(const Inputs& inputs) {
  std::cout
      << "Speed relative to regu2d with every part off. Each column adds one part to those on its left.\n\n";
  std::vector<Column> columns = {{"All off, ms", 3, false}};
  for (const char* feature : kFeatures) columns.push_back({feature});
  Table table("Matrix", columns);
  for (const std::string& input : inputs) {
    Product product(load_matrix(input));
    table.add_row(label_of(input), measure(product));
  }
  table.add_geometric_means();
}

}  // namespace quartet::bench
