// quartet-bench [OPTION...] [SUITE[,SUITE...] [MATRIX...]]
#include <getopt.h>
#include <omp.h>

#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <optional>
#include <sstream>
#include <string_view>

#include "runtime/simd/isa.h"
#include "testsuite/benchmarks/benchmark.h"
#include "testsuite/benchmarks/chart.h"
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
  bool has_targets = true;
};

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

Inputs if_present(const std::string& path) {
  return std::filesystem::exists(path) ? expand_folders({&path, 1}) : Inputs();
}

std::vector<Suite> suites(const std::string& real_folder) {
  const Inputs large = {"stencil7:137",
                        "stencil27:87",
                        "stencil7:137,distinct",
                        "fem:130000,seed=7",
                        "rmat:21,degree=10,seed=7",
                        "rmat:21,degree=10,weighted,seed=8",
                        "geometric:5000000,degree=3.2,seed=7",
                        "stencil27:87,variable",
                        "stencil7:137,layered",
                        "fem:130000,unsymmetric,seed=8"};
  const Inputs one_of_each = {"stencil7:137", "stencil27:87,distinct", "fem:130000,unsymmetric,seed=8",
                              "rmat:21,degree=10,weighted,seed=8"};
  const Inputs for_blocks = {"stencil7:80,variable", "fem:50000,seed=7", "rmat:18,weighted,seed=7"};
  const Inputs for_sweeps = {"stencil7:137,variable", "stencil27:87", "fem:130000,seed=7",
                             "geometric:1500000,degree=12,seed=8",
                             "rmat:20,degree=8,symmetric,weighted,seed=7"};
  const Inputs for_gradients = {"stencil7:137", "stencil27:87", "stencil7:137,variable",
                                "stencil27:87,variable", "fem:130000,seed=7"};
  const Inputs for_walks = {"rmat:21,degree=10,weighted,seed=8", "geometric:5000000,degree=3.2,seed=7",
                            "geometric:1500000,degree=12,seed=8"};
  const Inputs ablated = {"rmat:21,degree=10,seed=7",
                          "rmat:21,degree=10,weighted,seed=8",
                          "geometric:5000000,degree=3.2,seed=7",
                          "geometric:1500000,degree=12,seed=8",
                          "random:1800000,seed=7",
                          "fem:4000,unsymmetric,seed=7"};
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
  return {
      {"large", "y = A x beside the peers, on ten families of large matrices", compare_large_products, large},
      {"real", "the same on real matrices", compare_real_products, if_present(real_folder)},
      {"avx2", "the same as 'large', with no instructions past AVX2", compare_avx2_products, large},
      {"unplanned", "y = A x with no plan, beside plain OpenMP", compare_unplanned_products, large},
      {"transposed", "y = A' x beside the peers", compare_transposed_products, one_of_each},
      {"dense", "sparse x dense with 4 to 64 columns, beside the peers", compare_block_products, for_blocks},
      {"float", "y = A x in float, beside the peers", compare_float_products, one_of_each},
      {"complex", "the same in complex double", compare_complex_products, one_of_each},
      {"sweeps", "symmetric Gauss-Seidel and triangular solve", compare_sweeps, for_sweeps},
      {"cg", "300 steps of CG as separate plain loops, beside MKL", compare_conjugate_gradients,
       for_gradients},
      {"pagerank", "PageRank, beside GraphBLAS and plain OpenMP", compare_pagerank, for_walks},
      {"paths", "the same for shortest-path relaxation", compare_shortest_paths, for_walks},
      {"programs",
       "whole programs beside their OpenMP builds; an input is a program with its arguments",
       compare_programs,
       {"multigrid 27 0", "multigrid 7 0.5", "newton 7 gmres", "newton 7 bicgstab", "newton 27 bicgstab",
        "slabs 7", "slabs 27"}},
      {"ranks",
       "conjugate gradients on 2 MPI ranks, beside PETSc and 2 threads",
       compare_ranks,
       {"stencil7:137", "stencil27:87", "stencil27:87,variable", "fem:130000,seed=7"}},
      {"volumes",
       "what a product would send on 4 to 1,024 ranks, computed from its plans",
       tabulate_volumes,
       {"stencil27:100", "rmat:20,seed=7"},
       false},
      {"set-up", "what packing, refreshing and a first run cost", measure_set_up, large},
      {"overhead",
       "what a forall adds to a run on a tiny matrix",
       measure_overhead,
       {"stencil5:3", "stencil5:10", "random:40"}},
      {"shapes",
       "each loop shape beside the same loop under plain OpenMP",
       compare_shapes,
       {"stencil7:100,variable", "geometric:700000,degree=10"},
       false},
      {"terms",
       "entry loops that fit no semiring, beside the same loops under OpenMP",
       compare_terms,
       {"stencil7:80,variable", "stencil27:50,distinct", "fem:35000,seed=3",
        "geometric:150000,degree=30,seed=3", "rmat:18,degree=16,weighted,seed=3"},
       false},
      {"features",
       "SDDMM and aggregation over 16 to 256 features, beside the same loops under OpenMP",
       compare_features,
       {"geometric:100000,degree=12,seed=3", "rmat:16,degree=16,seed=3"},
       false},
      {"ablation", "Regu2D with its parts turned on one by one", ablate_regu2d, ablated, false},
      {"packing", "what dag takes to pack and to refresh", time_dag_packing, stencils, false},
      {"sizes", "the HICAMP paper's Table 2: compaction by format and degree", tabulate_compaction, assorted,
       false},
      {"hcoo", "its Table 3: hcoo beside threaded CSR", compare_hcoo, regular, false},
      {"qts", "qts beside symmetric CSR", compare_qts, assorted, false},
      {"densities", "the enumerations at three densities: Bandera's Table 1", compare_enumerations, densities,
       false},
      {"blocks", "the same for three sizes of row block: Table 2, given bcsstk29", vary_row_blocks,
       if_present(real_folder + "/bcsstk29.mtx.xz"), false},
  };
}

void print_usage(std::ostream& out) {
  out << "Usage: quartet-bench [OPTION...] [SUITE[,SUITE...] [MATRIX...]]\n\n";
  for (const Suite& suite : suites(""))
    out << (suite.has_targets ? "* " : "  ") << std::left << std::setw(12) << suite.name << suite.summary
        << '\n';
  out << R"(
With no SUITE, those marked * run, which have targets. A MATRIX is a file, a folder of files or a generator, and
replaces the suite's own. OMP_NUM_THREADS sets the threads.

  --real=FOLDER      the real matrices (default: ../shared/matrices/real, if it is there)
  --only=NAME,...    time only these of the contenders that the tables name, such as MKL,auto
  --chart=FILE       draw the ratios of 'large' and 'real' as an SVG picture
)";
}

struct Request {
  std::string real_folder = "../shared/matrices/real";
  std::vector<std::string> contenders;
  std::string chart;
  std::vector<std::string> suites;
  Inputs matrices;
};

std::vector<std::string> split_at_commas(const char* text) {
  std::vector<std::string> words;
  std::istringstream stream(text);
  for (std::string word; std::getline(stream, word, ',');) words.push_back(word);
  return words;
}

// Nothing if help is asked for.
std::optional<Request> read_request(int argc, char** argv) {
  static constexpr option kOptions[] = {{"real", required_argument, nullptr, 'r'},
                                        {"only", required_argument, nullptr, 'o'},
                                        {"chart", required_argument, nullptr, 'c'},
                                        {"help", no_argument, nullptr, 'h'},
                                        {}};
  Request request;
  for (int letter = 0; (letter = getopt_long(argc, argv, "h", kOptions, nullptr)) != -1;) {
    if (letter == 'h') return std::nullopt;
    if (letter == '?') throw std::invalid_argument("an option is wrong");
    if (letter == 'r' && !std::filesystem::is_directory(optarg))
      throw std::invalid_argument("there is no folder '" + std::string(optarg) + "'");
    if (letter == 'r') request.real_folder = optarg;
    if (letter == 'o') request.contenders = split_at_commas(optarg);
    if (letter == 'c') request.chart = optarg;
  }
  if (optind < argc) request.suites = split_at_commas(argv[optind++]);
  request.matrices = expand_folders(Inputs(argv + optind, argv + argc));
  return request;
}

std::vector<Suite> select_suites(const Request& request) {
  std::vector<Suite> all = suites(request.real_folder);
  if (request.suites.empty()) {
    std::erase_if(all, [](const Suite& suite) { return !suite.has_targets || suite.inputs.empty(); });
    return all;
  }
  std::vector<Suite> selected;
  for (const std::string& name : request.suites) {
    const auto found = std::ranges::find(all, name, &Suite::name);
    if (found == all.end()) throw std::invalid_argument("there is no suite '" + name + "'");
    Suite& suite = selected.emplace_back(*found);
    if (!request.matrices.empty()) suite.inputs = request.matrices;
    if (suite.inputs.empty()) throw std::invalid_argument("suite '" + name + "' was given no matrices");
  }
  return selected;
}

void run(const Request& request) {
  const std::vector<Suite> selected = select_suites(request);
  choose_contenders(request.contenders);
  std::cout << omp_get_max_threads() << " threads, " << simd::name(simd::active_isa());
  if (request.contenders.empty())
    std::cout << ", streaming read " << static_cast<int>(streaming_bytes_per_second() / 1e9) << " GB/s";
  std::cout << '\n';
  for (const Suite& suite : selected) {
    std::cout << "\n## " << suite.name << "\n\n";
    suite.run(suite.inputs);
  }
  print_scoreboard();
  if (!request.chart.empty()) write_chart(scores(), request.chart);
}

}  // namespace
}  // namespace quartet::bench

int main(int argc, char** argv) {
  using namespace quartet::bench;
  try {
    if (const std::optional<Request> request = read_request(argc, argv)) {
      run(*request);
    } else {
      print_usage(std::cout);
    }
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
