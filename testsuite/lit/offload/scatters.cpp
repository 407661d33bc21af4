// Scatters that are not transposed products run by colours.
// RUN: %same-output --options=--offload --formats auto --threads 1,2 --program %t %s -- -Wl,--wrap=__tgt_target_kernel
// RUN: env QUARTET_REPORT=%t.report %t > /dev/null
// RUN: FileCheck %s < %t.report
#include "Inputs/sealed.h"

struct Faces {
  int count = 0;
  Array<int> left, right;
};

// Of a square grid, and then some between any two cells or a cell and itself.
Faces& grid_faces(int side) {
  Faces& faces = sealed(Faces());
  const auto add = [&](int left, int right) { faces.left.push_back(left), faces.right.push_back(right); };
  for (int cell = 0; cell < side * side; ++cell) {
    if (cell % side + 1 < side) add(cell, cell + 1);
    if (cell + side < side * side) add(cell, cell + side);
  }
  for (int k = 0; k < 301; ++k) add(k * k % 50, random_below(k % 2 == 0 ? 50 : side * side));
  faces.count = static_cast<int>(faces.left.size());
  return faces;
}

double add_fluxes(const Faces& faces, const Vec& area, const Vec& u, Vec& residual) {
  double total = 0;
  // CHECK: "line":[[@LINE+1]],"runs":7,{{.*}}"target":"device",{{.*}} colours
#pragma sparse forall
  for (int f = 0; f < faces.count; ++f) {
    const double flux = area[f] * (u[faces.right[f]] - u[faces.left[f]]);
    residual[faces.left[f]] += flux;
    residual[faces.right[f]] -= flux;
    total += flux;
  }
  return total;
}

void add_flows(const Csr& a, const double* x, double* y) {
  // CHECK: "line":[[@LINE+1]],{{.*}}"target":"device",{{.*}} colours
#pragma sparse forall
  for (int i = 0; i < a.rows; ++i)
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) {
      const double flow = a.val[j] * std::fabs(x[a.col[j]] - x[i]);
      y[i] += flow;
      y[a.col[j]] -= flow;
    }
}

void count(int n, const int* bin, const int* other_bin, int* counts, int* other_counts) {
  // CHECK-DAG: "line":[[@LINE+3]],{{.*}}"target":"device",{{.*}} colours
  // CHECK-DAG: "line":[[@LINE+2]],{{.*}}"target":"host",{{.*}}under two names
  // CHECK-DAG: "line":[[@LINE+1]],{{.*}}"target":"host",{{.*}}too many of its rows update the same elements
#pragma sparse forall
  for (int i = 0; i < n; ++i) {
    ++counts[bin[i]];
    other_counts[other_bin[i]] += 2;
  }
}

int main() {
  const int side = 70, cells = side * side;
  Faces& faces = grid_faces(side);
  Vec &area = numbers(faces.count), &u = numbers(cells);
  Vec& residual = numbers(cells);
  for (int step = 0; step < 7; ++step) {
    area[step] += 1;
    // The colours of the old faces would no longer keep these apart.
    if (step == 6) std::fill_n(faces.right.begin() + 1000, 500, 7);
    std::printf("%g\n", add_fluxes(faces, area, u, residual));
    digest("residual", residual);
  }

  const Csr& a = mixed_matrix(cells);
  add_flows(a, u.data(), residual.data());
  digest("flows", residual);

  Array<int>&counts = sealed(Array<int>(cells)), &others = sealed(Array<int>(cells));
  count(faces.count, faces.left.data(), faces.right.data(), counts.data(), others.data());
  count(faces.count, faces.left.data(), faces.right.data(), counts.data(), counts.data());
  const Array<int>& same = sealed(Array<int>(20000, 3));
  count(20000, same.data(), same.data(), counts.data(), others.data());
  digest("counts", counts);
  digest("others", others);
}
