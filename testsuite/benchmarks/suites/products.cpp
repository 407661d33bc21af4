// Products: translated code beside every peer, as speed-ups over the fastest peer.
#include <algorithm>
#include <iostream>

#include "runtime/matrix/product_view.h"
#include "runtime/plans/choice.h"
#include "runtime/simd/isa.h"
#include "testsuite/benchmarks/peers/peers.h"
#include "testsuite/benchmarks/scoreboard.h"
#include "testsuite/benchmarks/suites.h"
#include "testsuite/benchmarks/table.h"

namespace quartet::bench {
namespace {

constexpr Target kLarge = {.work = "Product, large matrices", .mean = 2.5, .worst = 1.3, .is_charted = true};
constexpr Target kReal = {.work = "Product, real matrices", .mean = 1.8, .worst = 1.0, .is_charted = true};
constexpr Target kAvx2 = {"Product with AVX2, large matrices", 2.0, 1.1};
constexpr Target kOnVectors = {"No plan, on vectors, against plain OpenMP", 1.2, 0.97};
constexpr Target kOnPointers = {"No plan, on raw pointers, against plain OpenMP", 1.2, 0.97};
constexpr Target kTransposed = {"Transposed product", 1.5, 1.0};
constexpr Target kBlock = {"Sparse x dense, 4 to 64 columns", 1.5, 1.0};
constexpr Target kFloat = {"Product in float", 1.5, 1.0};
constexpr Target kComplex = {"Product in complex", 1.5, 1.0};
constexpr Target kChoice = {
    .work = "auto against the best fixed format, on nine matrices in ten", .worst = 0.9, .excused = 0.1};

constexpr int kBlockWidths[] = {4, 16, 64};

// All but the HICAMP paper's trees, which have suites of their own.
std::vector<std::string> fixed_formats() {
  std::vector<std::string> names(std::begin(kFormatNames), std::end(kFormatNames));
  for (const char* slow : {"slices", "rma", "qts", "nzd", "hcsr", "hcoo"}) std::erase(names, slow);
  return names;
}

// A table with a column for each peer, for auto, and for whatever else a suite adds.
class Comparison {
 public:
  explicit Comparison(const Target& target, const std::vector<Column>& more = {})
      : target_(target), table_("Matrix", columns_with(more)) {}
  Comparison(const Comparison&) = delete;
  Comparison& operator=(const Comparison&) = delete;

  template <class T>
  static Ranking benchmark(ProductOf<T>& product, const std::vector<Contender>& translated) {
    std::vector<Contender> contenders = peers_on(product);
    contenders.insert(contenders.end(), translated.begin(), translated.end());
    return {contenders, product.verifier()};
  }

  void add_row(const std::string& label, const Matrix& a, const Ranking& ranking,
               const std::vector<double>& more = {}) {
    const double best = ranking.fastest(peer_names());
    std::vector<double> row = {a.entries() / 1e6, best * 1e3};
    for (const std::string& peer : peer_names()) row.push_back(best / ranking.seconds(peer));
    row.push_back(best / ranking.seconds("auto"));
    record(target_, label, row.back());
    row.insert(row.end(), more.begin(), more.end());
    table_.add_row(label, row);
  }

  template <class T>
  void add_auto(const std::string& label, ProductOf<T> product) {
    add_row(label, product.a, benchmark(product, {forall_in(nullptr, product)}));
  }

  void finish() const { table_.add_geometric_means(); }

 private:
  static std::vector<Column> columns_with(const std::vector<Column>& more) {
    std::vector<Column> columns = {{"M entries", 2, false}, {"Peer ms", 3, false}};
    for (const std::string& peer : peer_names()) columns.push_back({peer});
    columns.push_back({"auto"});
    columns.insert(columns.end(), more.begin(), more.end());
    return columns;
  }

  Target target_;
  Table table_;
};

double bytes_under_auto(const Matrix& a) {
  const matrix::ProductView product(a);
  const formats::Format* const format = detail::choose_format(product.view(), omp_get_max_threads()).format;
  return static_cast<double>(format != nullptr ? format->pack(product.view(), openmp_team())->bytes()
                                               : matrix::csr_bytes(a));
}

void compare_formats(const Target& target, const Inputs& inputs) {
  std::cout
      << "Speed relative to the fastest peer. The last two columns are auto's: its bytes for each entry, "
         "and the size of\nits copy and the vectors over its time.\n\n";
  const std::vector<std::string> formats = fixed_formats();
  std::vector<Column> columns;
  for (const std::string& format : formats) columns.push_back({format});
  columns.insert(columns.end(), {{"Bytes", 1}, {"GB/s", 0, false}});
  Comparison comparison(target, columns);
  for (const std::string& input : inputs) {
    Product product(load_real(input));
    std::vector<Contender> translated = {forall_in(nullptr, product)};
    for (const std::string& format : formats) translated.push_back(forall_in(format.c_str(), product));
    const Ranking ranking = Comparison::benchmark(product, translated);

    std::vector<double> more;
    for (const std::string& format : formats)
      more.push_back(ranking.fastest(peer_names()) / ranking.seconds(format));
    const double bytes = bytes_under_auto(product.a), seconds = ranking.seconds("auto");
    const auto vector_bytes = static_cast<double>((product.x.size() + product.y.size()) * sizeof(double));
    more.insert(more.end(), {bytes / product.a.entries(), (bytes + vector_bytes) / seconds / 1e9});
    comparison.add_row(label_of(input), product.a, ranking, more);
    record(kChoice, label_of(input), ranking.fastest(formats) / seconds);
  }
  comparison.finish();
}

// Calls `add_rows(comparison, label, input)` for each input.
template <class AddRows>
void compare(const Target& target, const char* remark, const Inputs& inputs, const AddRows& add_rows) {
  std::cout << "Speed relative to the fastest peer." << remark << "\n\n";
  Comparison comparison(target);
  for (const std::string& input : inputs) add_rows(comparison, label_of(input), input);
  comparison.finish();
}

// The figures that 'large' has measured on these inputs, if it has run.
std::vector<Score::Figure> large_figures() {
  const auto found =
      std::ranges::find(scores(), kLarge.work, [](const Score& score) { return score.target.work; });
  return found != scores().end() ? found->figures : std::vector<Score::Figure>();
}

}  // namespace

void compare_large_products(const Inputs& inputs) { compare_formats(kLarge, inputs); }

void compare_real_products(const Inputs& inputs) { compare_formats(kReal, inputs); }

void compare_avx2_products(const Inputs& inputs) {
  if (simd::active_isa() < simd::Isa::avx2) {
    std::cout << "AVX2 is not available.\n";
  } else if (simd::active_isa() == simd::Isa::avx2 && !large_figures().empty()) {
    std::cout << "The figures are those of 'large', which ran with AVX2.\n";
    for (const auto& [label, value] : large_figures()) record(kAvx2, label, value);
  } else {
    const simd::ScopedIsa isa(simd::Isa::avx2);
    compare(kAvx2, " The peers keep all their instructions.", inputs,
            [](Comparison& comparison, const std::string& label, const std::string& input) {
              comparison.add_auto(label, Product(load_real(input)));
            });
  }
}

void compare_transposed_products(const Inputs& inputs) {
  compare(kTransposed, " The peers are given a transposed copy. The forall clears y, then scatters.", inputs,
          [](Comparison& comparison, const std::string& label, const std::string& input) {
            Product product(transpose(load_real(input)));
            comparison.add_row(label, product.a,
                               Comparison::benchmark(product, {forall_transposed(product)}));
          });
}

void compare_block_products(const Inputs& inputs) {
  compare(kBlock, " The blocks are stored row by row, and their width is a variable.", inputs,
          [](Comparison& comparison, const std::string& label, const std::string& input) {
            const Matrix a = load_real(input);
            for (const int width : kBlockWidths)
              comparison.add_auto(label + " x " + std::to_string(width), Product(a, width));
          });
}

void compare_float_products(const Inputs& inputs) {
  compare(kFloat, "", inputs, [](Comparison& comparison, const std::string& label, const std::string& input) {
    comparison.add_auto(label, ProductOf<float>(load_real(input)));
  });
}

void compare_complex_products(const Inputs& inputs) {
  compare(kComplex, " A real matrix is multiplied by 1 + 0.3i.", inputs,
          [](Comparison& comparison, const std::string& label, const std::string& input) {
            Matrix a = load_matrix(input);
            if (a.imag.empty())
              std::ranges::transform(a.val, std::back_inserter(a.imag),
                                     [](double real) { return 0.3 * real; });
            comparison.add_auto(label, ProductOf<Complex>(std::move(a)));
          });
}

void compare_unplanned_products(const Inputs& inputs) {
  std::cout << "Speed relative to plain OpenMP, with the arrays in std::vectors and behind raw pointers.\n\n";
  Table table("Matrix", {{"OpenMP ms", 3, false}, {"vectors"}, {"pointers"}});
  for (const std::string& input : inputs) {
    Product product(load_real(input));
    const Ranking ranking(
        {plain_openmp(product.operands()), unplanned_on_vectors(product), unplanned_on_pointers(product)},
        product.verifier());
    const double plain = ranking.seconds("OpenMP");
    const std::vector row = {plain * 1e3, plain / ranking.seconds("vectors"),
                             plain / ranking.seconds("pointers")};
    table.add_row(label_of(input), row);
    record(kOnVectors, label_of(input), row[1]);
    record(kOnPointers, label_of(input), row[2]);
  }
  table.add_geometric_means();
}

}  // namespace quartet::bench
