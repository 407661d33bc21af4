// Rows that may meet are left to the host, run by run, and a region keeps both sides' vectors right.
// RUN: %same-output --options=--offload --formats auto --threads 2 --require line=10,target=device \
// RUN:   --require line=10,target=host --require line=19,target=device --require line=19,target=host \
// RUN:   --require line=66,target=host %s -- -Wl,--wrap=__tgt_target_kernel
#include "Inputs/sealed.h"

constexpr int kRows = 2000, kShifts[] = {kRows, 0, 3, -kRows, kRows - 1};

void step(const Csr& a, const double* x, double* y) {
#pragma sparse forall
  for (int i = 0; i < a.rows; ++i) {
    double sum = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * x[a.col[j]];
    y[i] = static_cast<double>(static_cast<long>(16 * sum) % 61);
  }
}

void place(const Array<int>& where, const Vec& x, Vec& y) {
#pragma sparse forall
  for (int k = 0; k < kRows; ++k) y[where[k]] = x[k] + 1;
}

void add_head(int length, const double* x, double* y) {
#pragma sparse forall
  for (int i = 0; i < kRows; ++i) y[i] += i < length ? x[i] : 0;
}

// Vectors of this many elements lie side by side, before a page that cannot be read.
constexpr int kShort = 251;
constexpr std::size_t kPageBytes = 4096;
alignas(kPageBytes) char arena[16 * kPageBytes];

void* operator new(std::size_t bytes) {
  static std::size_t used = 0;
  return bytes == kShort * sizeof(double) ? arena + std::exchange(used, used + bytes) : std::malloc(bytes);
}
void operator delete(void* /*memory*/) noexcept {}
void operator delete(void* /*memory*/, std::size_t /*bytes*/) noexcept {}

// What the loop skips does not exist, or later becomes another vector.
void past_the_end(Vec& y) {
  const std::vector<double> head(kShort, 1);
  std::vector<double> grown;
  for (int k = 0; k < 2; ++k) {
    add_head(kShort, head.data(), y.data());
    const std::vector<double> made(kShort, k + 2);
    add_head(kShort, head.data(), y.data());
    grown.resize(kShort, 5);
#pragma sparse forall
    for (int i = 0; i < kShort; ++i) y[i] += made[i] * grown[i];
  }
  char* const last_page = std::end(arena) - kPageBytes;
  mprotect(last_page, kPageBytes, PROT_NONE);
  add_head(kShort, reinterpret_cast<const double*>(last_page) - kShort, y.data());
  digest("past the end", y);
}

int main() {
  const Csr& a = mixed_matrix(kRows);
  Vec &pool = numbers(3 * kRows), &y = numbers(kRows);
  double* const x = pool.data() + kRows;
  double total = 0;
#pragma sparse hold
  for (int k = 0; k < 5; ++k) {
    step(a, x, x + kShifts[k]);
#pragma sparse forall target(host)
    for (int i = 0; i < kRows; ++i) x[i] += pool[i] - pool[2 * kRows + i];
#pragma sparse forall
    for (int i = 0; i < kRows; ++i) y[i] += x[i];
#pragma sparse forall target(host)
    for (int i = 0; i < kRows; ++i) total += y[i];
  }
  digest("pool", pool);
  std::printf("%.2f\n", total);

  auto& where = sealed(Array<int>());
  for (int k = 0; k < kRows; ++k) where.push_back(k * 7 % kRows);
  place(where, pool, y);
  digest("permuted", y);
  where[5] = where[1900];
  place(where, pool, y);
  digest("repeated", y);
  past_the_end(y);
}
