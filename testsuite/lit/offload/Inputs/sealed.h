// LLVM's x86-64 device could follow a pointer of the host's, where a GPU would crash. So these tests keep their
// data in memory that cannot be touched while a kernel runs.
#pragma once

#include <sys/mman.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>
#include <vector>

constexpr std::size_t kSealedBytes = std::size_t{1} << 28;
inline char* const sealed_memory = static_cast<char*>(
    mmap(nullptr, kSealedBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

inline void* allocate_sealed(std::size_t bytes) {
  static std::size_t used = 0;
  return sealed_memory + std::exchange(used, used + bytes / 16 * 16 + 32);
}

#ifdef _QUARTET
extern "C" int __real___tgt_target_kernel(void*, std::int64_t, int, int, void*, void*);
extern "C" int __wrap___tgt_target_kernel(void* place, std::int64_t device, int teams, int threads,
                                          void* kernel, void* arguments) {
  mprotect(sealed_memory, kSealedBytes, PROT_NONE);
  const int status = __real___tgt_target_kernel(place, device, teams, threads, kernel, arguments);
  mprotect(sealed_memory, kSealedBytes, PROT_READ | PROT_WRITE);
  return status;
}
#endif

template <class T>
struct Sealed {
  using value_type = T;
  Sealed() = default;
  template <class U>
  Sealed(Sealed<U> /*other*/) {}
  T* allocate(std::size_t count) { return static_cast<T*>(allocate_sealed(count * sizeof(T))); }
  void deallocate(T* /*memory*/, std::size_t /*count*/) {}
  bool operator==(Sealed /*other*/) const { return true; }
  bool operator!=(Sealed /*other*/) const { return false; }
};

template <class T>
using Array = std::vector<T, Sealed<T>>;
using Vec = Array<double>;

template <class T>
T& sealed(T value) {
  return *new (allocate_sealed(sizeof(T))) T(std::move(value));
}

inline int random_below(int bound) {
  static std::uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return static_cast<int>((state >> 33) % bound);
}

// Small multiples of 1/4, whose sums are exact in any order.
inline Vec& numbers(int n) {
  Vec& v = sealed(Vec(n));
  for (double& element : v) element = (random_below(65) - 32) / 4.0;
  return v;
}

struct Csr {
  int rows = 0;
  Array<int> row = {0}, col;
  Vec val;
};

// Square. A band in the first half, and then empty, short and very long rows.
inline Csr& mixed_matrix(int n) {
  Csr& a = sealed(Csr());
  a.rows = n;
  for (int i = 0; i < n; ++i) {
    const bool is_banded = i > 0 && i < n / 2;
    const int length = is_banded ? 3 : i % 1000 == 999 ? 2500 : random_below(12);
    for (int k = 0; k < length; ++k) a.col.push_back(is_banded ? i + k - 1 : random_below(n));
    a.row.push_back(static_cast<int>(a.col.size()));
  }
  a.val = numbers(a.row[n]);
  return a;
}

// Prints a hash of the values' bits. All NaNs count alike.
template <class T>
void digest(const char* name, const Array<T>& values) {
  std::uint64_t hash = 0;
  for (const double value : values) {
    std::uint64_t bits = 1;
    if (!std::isnan(value)) std::memcpy(&bits, &value, sizeof bits);
    hash = (hash ^ bits ^ hash >> 29) * 0x9e3779b97f4a7c15U + 1;
  }
  std::printf("%s %016llx\n", name, static_cast<unsigned long long>(hash));
}
