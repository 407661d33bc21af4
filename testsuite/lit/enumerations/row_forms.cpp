// Other row forms, types and OpenMP directives on a mesh, also under the sanitizers.
// RUN: %same-output --sanitize --threads 1,3 --parallel %s
// RUN: %quartet translate --explain %s -o /dev/null 2>&1 | not grep 'runs as written'
#include <complex>

#include "../loops/fixture.h"

// The last entry of the last row does not exist.
static void short_of_the_end(int n, const int* row, const int* col, const double* val, const double* x,
                             double* y) {
#pragma sparse forall distribute(cyclic(2), cyclic(2)) onto(2, 2) enumerate(global)
  for (int i = 1; i <= n; ++i)
    for (int j = row[i - 1]; j < row[i] - 1; ++j) y[i - 1] += val[j] * x[col[j]];
}

static void backwards(const Csr& a, const Vec& x, Vec& y) {
  double total = 0;
#pragma sparse forall distribute(balanced, balanced) onto(3, 3) enumerate(local)
  for (int i = a.rows; i-- > 0;) {
    double s = 0, t = 0;
    for (int j = a.row[i + 1] - 2; j >= a.row[i]; j -= 2) {
      if (a.col[j] == i) continue;
      s += a.val[j] * x[a.col[j]];
      t += a.val[j];
    }
    y[i] = s - t;
    total += s;
  }
  std::printf("%.2f\n", total);
}

static void listed(const Csr& a, const std::vector<int>& list, const Vec& x, Vec& y) {
#pragma sparse forall distribute(cyclic(3), block) onto(4, 2) enumerate(tables)
  for (int i : list)
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[i] = y[i] + a.val[j] * x[a.col[j]] * x[i];
}

static void in_team(const Csr& a, const Vec& x, Vec& y) {
#pragma omp parallel
  {
#pragma sparse forall distribute(cyclic(9), cyclic(4)) onto(2, 2)
#pragma omp for
    for (int i = 0; i < a.rows; ++i)
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[i] += a.val[j] * x[a.col[j]];
#pragma sparse forall distribute(cyclic(9), cyclic(4)) onto(2, 2)
#pragma omp for
    for (int i = 0; i < a.rows; ++i)
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[i] += a.val[j] * (x[i] - x[a.col[j]]);
  }
}

static void complex_and_flag(const Csr& a, const Vec& x, Vec& y) {
  std::vector<std::complex<float>> z(x.begin(), x.end()), w(a.val.begin(), a.val.end());
#pragma sparse forall distribute(block, cyclic(1)) onto(2, 3) enumerate(dense_table)
  for (int i = 0; i < a.rows; ++i) {
    std::complex<float> s = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += w[j] * z[a.col[j]];
    y[i] += s.real();
  }
#pragma sparse forall distribute(cyclic(1), cyclic(7)) onto(70, 9) enumerate(sparse_table)
  for (int i = 0; i < a.rows; ++i) {
    bool hit = false;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j)
      if (x[a.col[j]] > 40) hit = true;
    y[i] += hit;
  }
}

int main() {
  Csr a = irregular(3001, 3001, 13);
  const Vec x = numbers(a.cols, 1);
  Vec y = numbers(a.rows, 2);
  const std::vector<int> row{0, 2, 4}, col{0, 1, 2};
  const Vec val{1, 2, 3};
  short_of_the_end(2, row.data(), col.data(), val.data(), x.data(), y.data());
  digest("short", y);

  std::vector<int> list;
  for (int i = 0; i < a.rows; i += 2) list.push_back(i * 7 % a.rows);
#pragma sparse hold
  for (int it = 0; it < 3; ++it) {
    backwards(a, x, y);
    digest("backwards", y);
    listed(a, list, x, y);
    digest("listed", y);
    in_team(a, x, y);
    digest("team", y);
    complex_and_flag(a, x, y);
    digest("complex", y);
    for (double& value : a.val) value = -value;
    list[it] = list[it + 100];
  }
}
