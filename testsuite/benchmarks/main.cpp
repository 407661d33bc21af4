// quartet-bench [SUITE [MATRIX...]]
#include <omp.h>

#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <string_view>

#include "runtime/simd/isa.h"
#include "testsuite/benchmarks/race.h"
#include "testsuite/benchmarks/suites.h"

namespace quartet::bench {

std::string label_of(const std::string& input) {
  if (!std::filesystem::exists(input)) return input;
  const std::string name = std::filesystem::path(input).filename();
  return name.substr(0, name.find('.'));
}

namespace {

struct Suite {
  std::string_view name;
  std::string_view summary;
  void (*run)(const Inputs& inputs);
  Inputs inputs;
};

std::vector<Suite> suites() {
  const Inputs graphs = {"rmat:21,degree=10,seed=7", "rmat:21,degree=10,weighted,seed=8",
                         "geometric:5000000,degree=3.2,seed=7", "geometric:1500000,degree=12,seed=8",
                         "random:1800000,seed=7"};
  const Inputs regular = {"stencil7:137", "stencil7:137,distinct", "stencil27:87", "stencil27:87,distinct",
                          "fem:130000,seed=7"};
  const Inputs stencils = {"stencil5:1801",         "stencil7:137",          "stencil27:87",
                           "stencil7:137,layered",  "stencil7:137,variable", "stencil27:87,variable",
                           "stencil7:137,distinct", "stencil27:87,distinct"};
  const Inputs assorted = {
      "stencil5:301", "stencil7:45,layered", "stencil27:29", "stencil27:29,variable", "fem:5000",
      "rmat:15",      "geometric:100000"};
  const Inputs densities = {"random:1000,density=0.02", "random:1000,density=0.005",
                            "random:1000,density=0.001"};
  const char* const bcsstk29 = "../shared/matrices/real/bcsstk29.mtx.xz";
  return {
      {"graphs", "y = A x beside the peers, on large graphs", compare_products, graphs},
      {"regular", "the same on large stencils and finite elements", compare_products, regular},
      {"real", "the same on the files or folders given", compare_products, {}},
      {"ablation", "Regu2D with its parts turned on one by one", ablate_regu2d, graphs},
      {"shapes",
       "each loop shape beside the same loop under plain OpenMP",
       compare_shapes,
       {"stencil7:100,variable", "geometric:700000,degree=10"}},
      {"stencils", "y = A x beside the peers, on every kind of stencil", compare_products, stencils},
      {"packing", "what dag takes to pack and to refresh", time_dag_packing, stencils},
      {"sizes", "the HICAMP paper's Table 2: compaction by format and degree", tabulate_compaction, assorted},
      {"hcoo", "its Table 3: hcoo beside threaded CSR", compare_hcoo, regular},
      {"qts", "qts beside symmetric CSR", compare_qts, assorted},
      {"densities", "the enumerations at three densities: Bandera's Table 1", compare_enumerations,
       densities},
      {"blocks", "the same for three sizes of row block: Table 2, given bcsstk29", vary_row_blocks,
       std::filesystem::exists(bcsstk29) ? Inputs{bcsstk29} : Inputs{}},
  };
}

void print_usage(std::ostream& out) {
  out << "Usage: quartet-bench [SUITE [MATRIX...]]\n\n";
  for (const Suite& suite : suites())
    out << "  " << std::left << std::setw(10) << suite.name << suite.summary << '\n';
  out << "\nWith no SUITE, all run that need no files. A MATRIX is a file, a folder of files or a generator, "
         "and\n"
         "replaces the suite's own. OMP_NUM_THREADS sets the threads.\n";
}

Inputs expand_folders(std::span<const std::string> arguments) {
  Inputs inputs;
  for (const std::string& argument : arguments) {
    if (!std::filesystem::is_directory(argument)) {
      inputs.push_back(argument);
      continue;
    }
    const auto first = std::ssize(inputs);
    for (const auto& file : std::filesystem::directory_iterator(argument)) inputs.push_back(file.path());
    std::sort(inputs.begin() + first, inputs.end());
  }
  return inputs;
}

std::vector<Suite> select_suites(std::span<const std::string> arguments) {
  std::vector<Suite> selected = suites();
  if (arguments.empty()) {
    std::erase_if(selected, [](const Suite& suite) { return suite.inputs.empty(); });
    return selected;
  }
  const std::string& name = arguments.front();
  std::erase_if(selected, [&](const Suite& suite) { return suite.name != name; });
  if (selected.empty()) throw std::invalid_argument("there is no suite '" + name + "'");
  Inputs& inputs = selected.front().inputs;
  if (arguments.size() > 1) inputs = expand_folders(arguments.subspan(1));
  if (inputs.empty()) throw std::invalid_argument("suite '" + name + "' was given no matrices");
  return selected;
}

void run(const std::vector<Suite>& selected) {
  std::cout << omp_get_max_threads() << " threads, " << simd::name(simd::active_isa()) << ", streaming read "
            << static_cast<int>(streaming_bytes_per_second() / 1e9) << " GB/s\n";
  for (const Suite& suite : selected) {
    std::cout << "\n## " << suite.name << "\n\n";
    suite.run(suite.inputs);
  }
}

}  // namespace
}  // namespace quartet::bench

int main(int argc, char** argv) {
  using namespace quartet::bench;
  const Inputs arguments(argv + 1, argv + argc);
  if (std::ranges::count(arguments, "--help") + std::ranges::count(arguments, "-h") > 0) {
    print_usage(std::cout);
    return 0;
  }
  try {
    run(select_suites(arguments));
    return 0;
  } catch (const std::invalid_argument& error) {
    std::cerr << "quartet-bench: error: " << error.what() << "\n\n";
    print_usage(std::cerr);
    return 2;
  } catch (const std::exception& error) {
    std::cerr << "quartet-bench: error: " << error.what() << '\n';
    return 1;
  }
}
