// The translator puts no region around a call that it cannot see, such as the benchmark, so these open their
// own.
#include <quartet/hold.h>
#include <quartet/resident.h>

#include "testsuite/benchmarks/device/contenders.h"
#include "testsuite/benchmarks/joined_cg.h"

namespace quartet::bench {
namespace {

using Vector = std::vector<double>;

void multiply(const Matrix& a, const Vector& x, Vector& y) {
#pragma sparse forall
  for (int i = 0; i < a.rows; ++i) {
    double sum = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * x[a.col[j]];
    y[i] = sum;
  }
}

void solve(const Matrix& a, const Vector& b, Vector& x, Vector& r, Vector& p, Vector& q) {
  const int n = a.rows;
  double rho = 0;
#pragma sparse forall
  for (int i = 0; i < n; ++i) {
    x[i] = 0;
    r[i] = p[i] = b[i];
    rho += b[i] * b[i];
  }
  take_cg_steps(a, kSteps, rho, x, r, p, q);
}

void stay_on_device(DeviceJob& job, const Use& use, const Run& run) {
  const Hold hold;
  const Resident region;
  use(
      [&] {
        run();
        wait_for_gpu();
      },
      [&] { OnHost().writes(job.output); });
}

}  // namespace

Contender translated_products(DeviceJob& job) {
  return {"Quartet", [&job](const Use& use) {
            stay_on_device(job, use, [&] {
              for (int k = 0; k < kProducts; ++k) multiply(job.a, job.input, job.output);
            });
          }};
}

Contender translated_cg(DeviceJob& job) {
  return {"Quartet", [&job](const Use& use) {
            Vector r(job.a.rows), p(job.a.rows), q(job.a.rows);
            stay_on_device(job, use, [&] { solve(job.a, job.input, job.output, r, p, q); });
          }};
}

}  // namespace quartet::bench
