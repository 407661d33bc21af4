// The jobs that are timed on a GPU. Each contender keeps the matrix and the vectors there between its runs.
#pragma once

#include <vector>

#include "quartet/matrix.h"
#include "testsuite/benchmarks/benchmark.h"

namespace quartet::bench {

// One run is this many products, or steps of conjugate gradients from x = 0.
inline constexpr int kProducts = 20;
inline constexpr int kSteps = 50;

struct DeviceJob {
  const Matrix& a;
  std::vector<double> input, output;  // x and y of a product; b and x of a solve
};

Contender translated_products(DeviceJob& job);
Contender translated_cg(DeviceJob& job);

// A run ends only when the GPU has done all that it queued.
void wait_for_gpu();

// One for each of cuSPARSE's algorithms for CSR and sliced ELLPACK. They throw std::runtime_error if a CUDA
// call fails.
std::vector<Contender> cusparse_products(DeviceJob& job);
std::vector<Contender> cusparse_cg(DeviceJob& job);

}  // namespace quartet::bench
