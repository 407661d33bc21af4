// On a mesh each rank stores only its own blocks. The largest peak of resident memory among four ranks, with
// MPI's own, is at most 40% of one rank's: for a gather, a scatter, and products with a dense and a sparse matrix.
// RUN: %qcxx --mpi -O1 %s -o %t
// DEFINE: %{kind} =
// DEFINE: %{mesh} = 2 x 2
// DEFINE: %{peaks} = rm -f %t.one %t.four && \
// DEFINE:   %mpirun 1 %python %S/Inputs/peak.py %t.one %t %{kind} > %t.expected && \
// DEFINE:   env QUARTET_REPORT=%t.json %mpirun 4 %python %S/Inputs/peak.py %t.four %t %{kind} | diff - %t.expected && \
// DEFINE:   grep -q '"distribution":"cyclic(3),cyclic(3)".*"ranks":4.*%{mesh} mesh' %t.json && \
// DEFINE:   test $((100 * $(sort -n %t.four | tail -1))) -le $((40 * $(cat %t.one)))
// REDEFINE: %{kind} = gather
// RUN: %{peaks}
// REDEFINE: %{kind} = quartet
// RUN: %{peaks}
// REDEFINE: %{kind} = scatter
// RUN: %{peaks}
// REDEFINE: %{kind} = dense
// RUN: %{peaks}
// The user's own statements run where their rows are, so there each rank has a mesh of its own.
// REDEFINE: %{mesh} = 1 x 1
// REDEFINE: %{kind} = sparse
// RUN: %{peaks}
#include <quartet/matrix.h>

#include <cstdio>
#include <string>

using Vector = quartet::Vector<double>;

constexpr int n = 400000, kWidth = 2;

// Its values are small integers, so sums are exact.
static quartet::Matrix band(int columns, int length) {
  return quartet::assemble_matrix(n, columns, [=](int i, std::vector<quartet::RowEntry>& entries) {
    for (int k = 0; k < length; ++k) entries.push_back({(i + k * k) % columns, (i + k) % 7 - 3.0});
  });
}

int main(int, char** argv) {
  const std::string kind = argv[1];
  [[maybe_unused]] const int k = 3;
  const quartet::Matrix a = band(n, 28), b = band(kWidth, kind == "sparse" ? 1 : 0);
  const int size = kind == "dense" || kind == "sparse" ? kWidth * n : n;
  Vector x(size), y(size);
#pragma sparse forall
  for (int i = 0; i < size; ++i) x[i] = i % 11;

  if (kind == "gather") {
#pragma sparse forall distribute(cyclic(k), cyclic(k))
    for (int i = 0; i < n; ++i)
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[i] += a.val[j] * x[a.col[j]];
  } else if (kind == "quartet") {
#pragma sparse forall distribute(cyclic(k), cyclic(k)) enumerate(global)
    for (int i = 0; i < n; ++i)
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[i] += a.val[j] * x[a.col[j]];
  } else if (kind == "scatter") {
#pragma sparse forall distribute(cyclic(k), cyclic(k))
    for (int i = 0; i < n; ++i)
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[a.col[j]] += a.val[j] * x[i];
  } else if (kind == "dense") {
#pragma sparse forall distribute(cyclic(k), cyclic(k))
    for (int i = 0; i < n; ++i)
      for (int c = 0; c < kWidth; ++c)
        for (int j = a.row[i]; j < a.row[i + 1]; ++j)
          y[i * kWidth + c] += a.val[j] * x[a.col[j] * kWidth + c];
  } else {
#pragma sparse forall distribute(cyclic(k), cyclic(k))
    for (int i = 0; i < n; ++i)
      for (int p = a.row[i]; p < a.row[i + 1]; ++p)
        for (int q = b.row[a.col[p]]; q < b.row[a.col[p] + 1]; ++q)
          y[i * kWidth + b.col[q]] += a.val[p] * b.val[q];
  }

  double sum = 0;
#pragma sparse forall
  for (int i = 0; i < size; ++i) sum += y[i] * (i % 13);
  std::printf("%.0f\n", sum);
}
