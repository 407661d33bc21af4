// <quartet/matrix.h> works however the program lays out the standard library's types.
// RUN: %qcxx -D_GLIBCXX_DEBUG %s -o %t && %t %t.mtx | FileCheck %s
// RUN: %qcxx -D_GLIBCXX_USE_CXX11_ABI=0 %s -o %t && %t %t.mtx | FileCheck %s
// RUN: %if mpi %{ %qcxx --mpi -D_GLIBCXX_DEBUG -D_GLIBCXX_USE_CXX11_ABI=0 %s -o %t %}
// RUN: %if mpi %{ %mpirun 2 %t %t.mtx | FileCheck %s %}
#include <quartet/matrix.h>

#include <cstdio>

int main(int /*argc*/, char** argv) {
  const quartet::Matrix a = quartet::load_matrix("stencil5:200");
  std::printf("%d %g\n", a.entries(), a.val[0]);  // CHECK: 199200 4

  quartet::Matrix b = quartet::assemble_matrix(3, 3, [](int row, std::vector<quartet::RowEntry>& entries) {
    entries.push_back({2 - row, 1.5 * row});
  });
  b.imag = b.val;
  if (quartet::is_root()) quartet::save_matrix(b, argv[1]);
  const quartet::Matrix c = quartet::load_matrix(argv[1]);
  std::printf("%d %d %g\n", c.rows, c.col[0], c.imag[2]);  // CHECK: 3 2 3

  try {
    quartet::load_matrix("stencil5:0");
  } catch (const quartet::MatrixError& error) {
    std::puts(error.what());  // CHECK: stencil5:0: the size must be from 1
  }
}
