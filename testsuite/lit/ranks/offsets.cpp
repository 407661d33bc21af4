// A matrix's row offsets stay spread while rows read only their own, and any other loop still gets them.
// RUN: %qcxx -O1 %s -o %t.threads && %t.threads > %t.wanted
// RUN: %qcxx --mpi -O1 %s -o %t
// RUN: %mpirun 3 %t | diff %t.wanted -
#include <quartet/matrix.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

using Vector = quartet::Vector<double>;

constexpr int n = 120000;

// Values are small integers, so sums are exact.
static quartet::Matrix band() {
  return quartet::assemble_matrix(n, n, [](int i, std::vector<quartet::RowEntry>& entries) {
    for (int k = 0; k < (i < n / 4 ? 4 : i % 3); ++k)
      entries.push_back({(i + 50 * k) % n, (i + k) % 5 - 1.0});
  });
}

static void require_spread([[maybe_unused]] const quartet::Matrix& a) {
#ifdef _QUARTET_MPI
  const auto is_present = [&](int row) {
    unsigned char state = 0;
    mincore(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(&a.row[row]) & -4096), 1, &state);
    return (state & 1) != 0;
  };
  if (is_present(n / 10) && is_present(n - n / 10)) std::abort();
#endif
}

static void show(const Vector& y) {
  double sum = 0;
#pragma sparse forall
  for (int i = 0; i < n; ++i) sum += y[i] * (i % 13);
  std::printf("%.0f\n", sum);
}

static void own_rows(const quartet::Matrix& a, const Vector& x, Vector& y) {
  const int *row = a.row.data(), *col = a.col.data();
  for (int step = 0; step < 3; ++step) {
#pragma sparse forall
    for (int i = 0; i < n; ++i)
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[i] += a.val[j] * x[a.col[j]];
#pragma sparse forall
    for (int i = 7; i < n - n / 3; ++i)
      for (int j = row[i] + 1; j < row[i + 1]; ++j) y[col[j]] += x[i];
#pragma sparse forall distribute(cyclic(3), cyclic(3))
    for (int i = 0; i < n; ++i)
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[i] += a.val[j] * x[a.col[j]];
#pragma sparse forall
    for (int i = 0; i < n; ++i) y[i] += row[i + 1] - row[i];
#pragma sparse forall
    for (int i = n - 1; i >= 0; --i) {
      double sum = y[i];
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum -= a.val[j] * y[a.col[j]];
      y[i] = static_cast<long>(sum) % 251;
    }
  }
  require_spread(a);
}

// With `!=`, an offset that is not there would send the inspector past the arrays.
static void other_rows(int kind, const quartet::Matrix& a, const Vector& x, Vector& y) {
  if (kind == 0) {
#pragma sparse forall
    for (int i = n - 1; i >= 0; --i)
      for (int j = a.row[i]; j != a.row[i + 1]; ++j) y[i] += a.val[j] * x[a.col[j]];
  } else if (kind == 1) {
#pragma sparse forall
    for (int i = 0; i < n - 9000; ++i)
      for (int j = a.row[i + 9000]; j != a.row[i + 9001]; ++j) y[i] += a.val[j] * x[a.col[j]];
  } else if (kind == 2) {
#pragma sparse forall
    for (int i = 0; i < n; ++i)
      for (int j = a.row[i]; j != a.row[i + 1]; ++j)
        for (int k = a.row[a.col[j]]; k != a.row[a.col[j] + 1]; ++k) y[i] += a.val[k] * x[a.col[k]];
  } else {
    // A flat loop's rows are not the matrix's, and its inspector reads the values.
    const double* const val = a.val.data();
    double* const out = y.data();
#pragma sparse forall
    for (int j = 0; j < n; ++j)
      if (val[j] > 0) out[j] = val[j];
  }
}

int main() {
  Vector x(n), y(n);
#pragma sparse forall
  for (int i = 0; i < n; ++i) x[i] = i % 7;
  const quartet::Matrix a = band();
  own_rows(a, x, y);
  own_rows(quartet::Matrix(a), x, y);
  show(y);
  for (int kind = 0; kind < 4; ++kind) {
    other_rows(kind, band(), x, y);
    show(y);
  }
}
