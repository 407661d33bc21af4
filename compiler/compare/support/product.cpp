// The program that `quartet compare` runs when it is given none: a held y = A x, checked against the plain
// loop. Its argument is a file that holds the arrays of a CSR matrix, each after its size in bytes.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <vector>

namespace {

using Vector = std::vector<double>;

// As in a solver, there are enough products to repay packing. A small matrix gets more, to be timed well.
constexpr long kFewestSteps = 64, kMostSteps = 2000;
constexpr long kEntriesInAllSteps = 100'000'000;

template <class T>
std::vector<T> read_array(std::FILE* file) {
  std::size_t bytes = 0;
  if (file != nullptr && std::fread(&bytes, sizeof bytes, 1, file) == 1) {
    std::vector<T> array(bytes / sizeof(T));
    if (std::fread(array.data(), 1, bytes, file) == bytes) return array;
  }
  std::fputs("error: cannot read the matrix\n", stderr);
  std::exit(EXIT_FAILURE);
}

struct Csr {
  std::vector<int> row, col;
  Vector val;
};

void multiply(const Csr& a, const Vector& x, Vector& y, long steps) {
  const int rows = static_cast<int>(y.size());
#pragma sparse hold
  for (long step = 0; step < steps; ++step) {
#pragma sparse forall
    for (int i = 0; i < rows; ++i) {
      double sum = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * x[a.col[j]];
      y[i] = sum;
    }
  }
}

// Two orders of summation differ by at most the rounding errors of a row's terms, unless one overflows.
bool is_right(const Csr& a, const Vector& x, const Vector& y) {
  using Limits = std::numeric_limits<double>;
  for (std::size_t i = 0; i < y.size(); ++i) {
    double sum = 0, magnitude = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) {
      sum += a.val[j] * x[a.col[j]];
      magnitude += std::abs(a.val[j] * x[a.col[j]]);
    }
    const double bound = (a.row[i + 1] - a.row[i]) * (Limits::epsilon() * magnitude + Limits::min());
    if (std::abs(y[i] - sum) <= bound ||
        (!std::isfinite(magnitude) && !(std::isfinite(y[i]) && std::isfinite(sum))))
      continue;
    std::fprintf(stderr, "error: row %zu is %.17g, but the plain loop gives %.17g\n", i, y[i], sum);
    return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  std::FILE* const file = argc == 2 ? std::fopen(argv[1], "rb") : nullptr;
  const int columns = read_array<int>(file).front();
  const Csr a = {read_array<int>(file), read_array<int>(file), read_array<double>(file)};
  Vector x(columns), y(a.row.size() - 1, std::numeric_limits<double>::quiet_NaN());
  // This also starts the threads, which the first product would otherwise be charged for.
#pragma omp parallel for
  for (int c = 0; c < columns; ++c) x[c] = 2 + std::sin(c);

  const long steps = kEntriesInAllSteps / static_cast<long>(a.row.size() + a.col.size());
  multiply(a, x, y, steps < kFewestSteps ? kFewestSteps : steps > kMostSteps ? kMostSteps : steps);
  return is_right(a, x, y) ? EXIT_SUCCESS : EXIT_FAILURE;
}
