// Ways of writing a row's entries.
// RUN: %quartet translate --explain %s -o %t.cpp 2>&1 | FileCheck %s
// RUN: %same-output %s
#include <array>
#include <memory>
#include <numeric>
#include <utility>

#include "Inputs/problem.h"

void advancing_pointers(Problem& p) {
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) {
    const int *c = p.col + p.row[i], *end = p.col + p.row[i + 1];
    const double* v = &p.val[p.row[i]];
    double s = 0;
    while (c != end) s += *v++ * p.x[*c++];
    p.y[i] = s;
  }
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) {
    int j = p.row[i], left = p.row[i + 1] - j;
    while (left--) p.z[i] -= p.val[j] * p.x[p.col[j]], ++j;
  }
}

void backwards(Problem& p) {
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i)
    for (unsigned j = p.row[i + 1]; j-- > static_cast<unsigned>(p.row[i]);)
      p.y[i] += p.x[p.col[j]] * p.val[j];
}

void ell(Problem& p) {
  const int width = 3;
  std::vector<int> col(width * p.n);
  Vec val = numbers(width * p.n, 4);
  for (int k = 0; k < width * p.n; ++k) col[k] = k % 5 == 0 ? -1 : k * 31 % p.n;
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) {
    double s = 0;
    for (int k = 0; k < width; ++k) {
      const int c = col[k * p.n + i];
      if (c < 0) continue;
      s += val[k * p.n + i] * p.x[c];
    }
    p.y[i] = s;
  }
}

void nested_vectors(Problem& p) {
  std::vector<std::vector<std::pair<int, float>>> rows(p.n);
  for (int i = 0; i < p.n; ++i)
    for (int j = p.row[i]; j < p.row[i + 1]; ++j) rows[i].emplace_back(p.col[j], p.val[j]);
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (std::size_t i = 0; i < rows.size(); ++i) {
    double s = 0;
    for (const auto& [column, weight] : rows[i]) s += weight * p.x[column];
    p.y[i] = s;
  }
}

class Hidden {
 public:
  explicit Hidden(const Csr& a) : row_(new int[a.row.size()]), col_(a.col), val_(a.val) {
    std::copy(a.row.begin(), a.row.end(), row_.get());
  }
  int begin(int i) const { return row_[i]; }
  int end(int i) const { return begin(i + 1); }
  auto columns() const { return col_.begin(); }
  const double& value(int j) const { return val_[j]; }

 private:
  std::unique_ptr<int[]> row_;
  std::vector<int> col_;
  Vec val_;
};

void private_members(Problem& p) {
  const Hidden a(p.a);
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) {
    double s = 0;
    for (auto c = a.columns() + a.begin(i); c < a.columns() + a.end(i); ++c)
      s += a.value(static_cast<int>(c - a.columns())) * p.x[*c];
    p.y[i] = s;
  }
}

void two_loops(Problem& p) {
// CHECK: :[[@LINE+1]]:{{.*}} sparse rows
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) {
    int j = p.row[i];
    double below = 0, above = 0;
    for (; j < p.row[i + 1] && p.col[j] < i; ++j) below += p.val[j] * p.x[p.col[j]];
    for (; j < p.row[i + 1]; ++j) above += p.val[j] * p.x[p.col[j]];
    p.y[i] = below - 2 * above;
  }
}

void stops_early(Problem& p) {
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) {
    double s = 0;
    for (int j = p.row[i]; j < p.row[i + 1]; ++j) {
      if (p.col[j] > i) break;
      s += p.val[j] * p.x[p.col[j]];
    }
    p.y[i] = s;
  }
// CHECK: :[[@LINE+1]]:{{.*}} not packed, because
#pragma sparse forall  // THREADED
  for (int i = 0; i < p.n; ++i)
    for (int j = p.row[i]; j < p.row[i + 1]; ++j)
      if (p.x[p.col[j]] > 20) {
        p.z[i] = p.col[j];
        break;
      }
}

void algorithms(Problem& p) {
  const double* x = p.x.data();
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) {
    p.y[i] = std::inner_product(p.val + p.row[i], p.val + p.row[i + 1], p.col + p.row[i], 0.0, std::plus<>(),
                                [x](double value, int column) { return value * x[column]; });
    p.z[i] = static_cast<double>(std::find(p.col + p.row[i], p.col + p.row[i + 1], i) - p.col);
  }
}

double row_dot(const Problem& p, int i, double s = 0) {
  for (int j = p.row[i]; j < p.row[i + 1]; ++j) s += p.val[j] * p.x[p.col[j]];
  return s;
}

double counted_row_dot(const Problem& p, int i, int& length) {
  length = p.row[i + 1] - p.row[i];
  return row_dot(p, i);
}

void helpers(Problem& p) {
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) p.y[i] = i % 3 == 0 ? 1 : row_dot(p, i) / 2;
// CHECK: :[[@LINE+1]]:{{.*}} packed: sparse rows
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) p.z[i] = row_dot(p, i, p.y[i]);
// CHECK: :[[@LINE+1]]:{{.*}} packed: sparse rows
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) {
    int length;
    const double s = counted_row_dot(p, i, length);
    p.z[i] += s + length;
  }
// CHECK: :[[@LINE+1]]:{{.*}} packed: sparse rows
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) {
    int next = i;
    const double s = row_dot(p, next++);
    p.z[i] += s + next;
  }
}

void block_rows(Problem& p) {
  const int blocks = p.n / 2;
  const Vec val = numbers(4 * p.row[blocks], 7);
// CHECK: :[[@LINE+1]]:{{.*}} threaded and vectorised: sparse rows
#pragma sparse forall  // THREADED
  for (int i = 0; i < blocks; ++i) {
    std::array<double, 2> sums{};
    for (int j = p.row[i]; j < p.row[i + 1]; ++j)
      for (int r = 0; r < 2; ++r)
        for (int c = 0; c < 2; ++c) sums[r] += val[4 * j + 2 * r + c] * p.x[p.col[j] / 2 + c];
    std::copy(sums.begin(), sums.end(), p.y.begin() + 2 * i);
  }
}

void carried_pointer(Problem& p) {
  const double* v = p.val;
// CHECK: :[[@LINE+1]]:{{.*}} runs as written: each row uses the 'v' that the one before left
#pragma sparse forall  // AS WRITTEN
  for (int i = 0; i < p.n; ++i)
    for (int j = p.row[i]; j < p.row[i + 1]; ++j) p.y[i] += *v++ * p.x[p.col[j]];
}

// Some rows run past the counter's last value, and go on from 0.
void ring(Problem& p) {
  std::vector<unsigned char> head(p.n), tail(p.n);
  for (int i = 0; i < p.n; ++i) head[i] = i, tail[i] = i + 9;
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i)
    for (unsigned char j = head[i]; j != tail[i]; ++j) p.y[i] += p.val[j] * p.x[p.col[j]];

  std::vector<unsigned> ticket(p.n + 1);
  for (int i = 0; i <= p.n; ++i) ticket[i] = p.row[i] - p.row[p.n / 2] - 1;
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i)
    for (unsigned j = ticket[i]; j != ticket[i + 1]; ++j) p.z[i] += p.val[j & 4095] * p.x[p.col[j & 4095]];
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i)
    for (unsigned j = ticket[i]; static_cast<int>(ticket[i + 1] - j) > 0; ++j)
      p.y[i] += p.val[j % 1000] * p.x[p.col[j % 1000]];
}

int main() {
  RUN(advancing_pointers);
  RUN(backwards);
  RUN(ell);
  RUN(nested_vectors);
  RUN(private_members);
  RUN(two_loops);
  RUN(stops_early);
  RUN(algorithms);
  RUN(helpers);
  RUN(block_rows);
  RUN(carried_pointer);
  RUN(ring);
}
