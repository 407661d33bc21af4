// Ranks store nothing between the elements that a loop writes: here those pages are read-only.
// RUN: %same-output --ranks 3 --threads 1,2 --formats auto,regu2d --self-check --everywhere ranks=3 %s
#include <sys/mman.h>

#include <memory>

#include "../loops/fixture.h"

constexpr int n = 9000, kWidth = 2;

// No loop writes these elements. Some rank owns both kinds, and some only this.
static bool is_frozen(int index) { return index >= 1000 && index < 8000; }

template <class T>
static void protect(std::vector<T>& array, int access) {
  const std::size_t width = array.size() / n, page = 4096;
  void* first = &array[1000 * width];
  std::size_t bytes = 7000 * width * sizeof(T);
  if (std::align(page, 1, first, bytes)) mprotect(first, bytes / page * page, access);
}

static void run(const Csr& a, const Csr& all, int steps, Vec& y, Vec& least, Vec& block, Vec& picked,
                std::vector<char>& marks) {
  const Vec x = numbers(kWidth * n, 1);
#pragma sparse hold
  for (int step = 0; step < steps; ++step) {
#pragma sparse forall
    for (int i = 0; i < n; ++i)
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[a.col[j]] += a.val[j] * x[i];
#pragma sparse forall distribute(cyclic(3), cyclic(5))
    for (int i = 0; i < n; ++i)
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[a.col[j]] += a.val[j] * x[i];
    // These name every element, and change few.
#pragma sparse forall
    for (int i = 0; i < n; ++i)
      for (int j = all.row[i]; j < all.row[i + 1]; ++j)
        if (y[i] < least[all.col[j]]) least[all.col[j]] = y[i];
#pragma sparse forall
    for (int i = 0; i < n; ++i)
      if (y[i] != 0) picked[i] += y[i], marks[i] = static_cast<char>(step + 1);
    // Empty rows are not written.
#pragma sparse forall
    for (int i = 0; i < n; ++i)
      for (int j = a.row[i]; j < a.row[i + 1]; ++j)
        for (int c = 0; c < kWidth; ++c) block[i * kWidth + c] += a.val[j] * x[a.col[j] * kWidth + c];
#pragma sparse forall distribute(block, cyclic(2)) onto(2, 3)
    for (int i = 0; i < n; ++i)
      for (int j = a.row[i]; j < a.row[i + 1]; ++j)
        for (int c = 0; c < kWidth; ++c) block[i * kWidth + c] += a.val[j] * x[a.col[j] * kWidth + c];
#pragma sparse forall
    for (int i = 0; i < n; ++i)
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) picked[i] += a.val[j] * least[a.col[j]];
#pragma sparse forall
    for (int j = 0; j < all.row[n]; ++j)
      if (y[all.col[j]] > 0) picked[all.col[j]] += all.val[j];
  }
}

int main() {
  const Csr all = irregular(n, n, 3);
  Csr a;
  for (int i = 0; i < n; ++i, a.end_row()) {
    for (int j = all.row[i]; j < all.row[i + 1] && !is_frozen(i); ++j)
      if (!is_frozen(all.col[j])) a.add(all.col[j], all.val[j]);
  }
  Vec y(n), least(n), block(kWidth * n), picked(n);
  std::vector<char> marks(n);
  for (int i = 0; i < n; ++i) least[i] = is_frozen(i) ? -kInf : 1;
  const auto protect_all = [&](int access) {
    for (Vec* each : {&y, &least, &block, &picked}) protect(*each, access);
    protect(marks, access);
  };
  protect_all(PROT_READ);
  for (const int steps : {1, 3}) run(a, all, steps, y, least, block, picked, marks);
  protect_all(PROT_READ | PROT_WRITE);
  for (const Vec& each : {y, least, block, picked, Vec(marks.begin(), marks.end())}) digest("written", each);
}
