// Loops that are no product run the user's own statements inside the enumeration.
// RUN: %quartet translate --explain %s -o %t.cpp 2>&1 | FileCheck %s --check-prefix=WHY
// RUN: grep -v '^ *//' %t.cpp | FileCheck %s
// RUN: %quartet translate --explain --no-interchange %s -o /dev/null 2>&1 | not grep interchanged
// RUN: %same-output --formats auto --require enumeration=global --require enumeration=tables \
// RUN:   --require enumeration=local --require enumeration=sparse_table --require enumeration=dense_table \
// RUN:   --require format=regu2d %s
#include "../loops/fixture.h"

static void times_dense(const Csr& a, int width, const double* x, double* y) {
  // WHY: runs the body on its own block
  // WHY: the statements read the local Data
  // WHY: indirections are grouped
  // WHY: the loop over 'k' is interchanged with the entries
#pragma sparse forall distribute(cyclic(4), cyclic(3)) onto(3, 2) enumerate(global)
  for (int i = 0; i < a.rows; ++i)
    for (int k = 0; k < width; ++k)
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[i * width + k] += a.val[j] * x[a.col[j] * width + k];
  // CHECK:      for (const quartet::LocalBlock& q_block : q_processor) {
  // CHECK:      if (q_slot > 0) {
  // CHECK-NEXT:   const auto q_column = {{.*}} q_Column[q_slot - 1]);
  // CHECK-NEXT:   for (int k = 0; k < width; ++k)
  // CHECK:          y[i * width + k] += q_Data[q_slot - 1] * x[q_column * width + k];

  // WHY: the loop over 'k' is interchanged with the rows
#pragma sparse forall distribute(block, cyclic(2)) onto(2, 3) enumerate(tables)
  for (int i = 0; i < a.rows; ++i)
    for (int k = 0; k < width; ++k) {
      double s = 0;
      for (int j = a.row[i] + 1; j < a.row[i + 1]; j += 2) s += a.val[j] * x[k * a.cols + a.col[j]];
      y[k * a.rows + i] = 0.5 * y[k * a.rows + i] + std::fabs(s);
    }
  // CHECK:      for (int k = 0; k < width; ++k) {
  // CHECK-NEXT:   for (long q_io = 0;

  // With a width of 0, this reads no column.
  // WHY: Runs as BRS(cyclic(5), cyclic(2))
#pragma sparse forall distribute(cyclic(5), cyclic(2)) onto(2, 2)
  for (int i = 0; i < a.rows; ++i)
    for (int j = a.row[i]; j < a.row[i + 1]; ++j)
      for (int k = 0; k < width; ++k) y[i * width + k] += a.val[j] * x[a.col[j] * width + k];
}

static void scatter(const Csr& a, const Vec& x, Vec& y) {
  // WHY: Runs as BCS(cyclic(7), block)
  // WHY: partial results are combined
#pragma sparse forall distribute(cyclic(7), block) onto(2, 2) enumerate(local)
  for (int c = a.rows - 1; c >= 0; c -= 2)
    for (int p = a.row[c]; p < a.row[c + 1]; ++p) y[a.col[p]] += a.val[p] * x[c];

  // WHY: Runs as BCS(cyclic(7), block)
  // WHY: private buffers
#pragma sparse forall distribute(cyclic(7), block) onto(2, 2) enumerate(local)
  for (int c = a.rows - 1; c >= 0; c -= 2)
    for (int p = a.row[c]; p < a.row[c + 1]; ++p) y[a.col[p]] += std::fabs(a.val[p] - x[c] * x[a.col[p]]);
}

// Data cannot stand in for values that the loop writes, or for more than one array of them.
static void needs_iterations(Csr& a, const Vec& x, Vec& y) {
  const Vec other = numbers(a.row.back(), 3);
#pragma sparse forall distribute(cyclic(2), block) onto(1, 3)
  for (int i = 0; i < a.rows; ++i)
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) a.val[j] *= x[a.col[j]] > 0 ? -1 : 1;
  // CHECK: j = q_j_entry.at(q_Data[q_j]);
#pragma sparse forall distribute(*, cyclic(4))
  for (int i = 0; i < a.rows; ++i) {
    const double first = x[i];
    for (int j = a.row[i]; j < a.row[i + 1]; ++j)
      y[i] += std::fabs((first > 0 ? a.val[j] : other[j]) - x[a.col[j]]);
  }
}

// The statements around a gather may scatter.
static void histogram(const Csr& a, const Vec& x, Vec& y) {
  std::vector<long> counts(5);
#pragma sparse forall distribute(cyclic(3), cyclic(2))
  for (int i = 0; i < a.rows; ++i) {
    double s = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * x[a.col[j]];
    y[i] = s;
    ++counts[(a.row[i + 1] - a.row[i]) % 5];
  }
  digest("counts", counts);
}

// The results depend on the order of the rows, and the argmin on that of the entries.
static void in_order(const Csr& a, const Vec& x, Vec& y) {
  double least = kInf;
  int last = -1;
#pragma sparse forall distribute(cyclic(2), *) onto(5, 1) enumerate(sparse_table)
  for (int i = a.rows - 1; i >= 0; --i) {
    if (i % 7 == 3) continue;
    double best = kInf;
    int at = -1;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j)
      if (x[a.col[j]] < best) best = x[a.col[j]], at = j;
    y[i] = at;
    if (at >= 0) last = i;
    least = std::min(least, i % 2 == 0 ? 0.0 : -0.0);
  }
  std::printf("%d %d\n", last, std::signbit(least));
}

// Rows that the mask leaves out have bounds that must not be followed.
static void masked(const Csr& a, const double* x, double* y) {
  std::vector<int> start(a.row.begin(), a.row.end() - 1), end(a.row.begin() + 1, a.row.end()), on(a.rows, 1);
  for (int i = 0; i < a.rows; i += 3) on[i] = 0, start[i] = 1 << 30, end[i] = start[i] + 9;
  const int* col = a.col.data();
#pragma sparse forall distribute(cyclic(3), balanced) onto(2, 4) enumerate(dense_table)
  for (int i = 0; i < a.rows; ++i) {
    if (!on[i]) continue;
    int count = 0;
    double sum = 0;
    for (const int* c = col + start[i]; c != col + end[i]; ++c) sum += x[*c], count += x[*c] > 0;
    y[i] = sum + count;
  }
}

static void shortest(const Csr& a, const double* x, double* y) {
#pragma sparse forall distribute(cyclic(5), cyclic(1)) onto(2, 3) format(regu2d)
  for (int i = 0; i < a.rows; ++i) {
    double best = y[i];
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) best = std::min(best, a.val[j] + x[a.col[j]]);
    y[i] = best;
  }
}

int main() {
  Csr a = irregular(4001, 4001, 11);
  Vec x = numbers(3 * a.cols, 1), y = numbers(3 * a.rows, 2);
#pragma sparse hold
  for (int width : {3, 0, 3}) {
    times_dense(a, width, x.data(), y.data());
    digest("dense", y);
    scatter(a, x, y);
    digest("scatter", y);
    needs_iterations(a, x, y);
    digest("iterations", y);
    histogram(a, x, y);
    in_order(a, x, y);
    digest("in order", y);
    masked(a, x.data(), y.data());
    digest("masked", y);
    stir(x, y);
  }
  masked(a, y.data(), y.data());
  digest("in place", y);
  for (int c = 5; c < a.cols; c += 50) x[c] = kNaN;
  shortest(a, x.data(), y.data());
  shortest(a, y.data(), y.data());
  digest("shortest", y);
}
