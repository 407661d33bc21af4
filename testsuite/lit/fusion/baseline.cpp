// QUARTET_ISA=baseline keeps the AVX2 body out, so one thread adds in the original's order.
// REQUIRES: x86
// RUN: %qcxx -O2 %s -o %t && env QUARTET_ISA=baseline OMP_NUM_THREADS=1 %t | FileCheck %s
#include <cstdio>

int main() {
  // In order, each 1 is lost beside the first term. In lanes, most are not.
  static float terms[1000] = {1 << 24};
  for (int i = 1; i < 1000; ++i) terms[i] = 1;
  float sum = 0;
#pragma sparse forall
  for (int i = 0; i < 1000; ++i) sum += terms[i];
  // CHECK: 16777216
  std::printf("%.0f\n", sum);
}
