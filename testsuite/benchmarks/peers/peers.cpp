#include "testsuite/benchmarks/peers/peers.h"

namespace quartet::bench {
namespace {

template <class T>
void multiply_vector(const Operands& a, const T* val, const T* x, T* y) {
  const int *const row = a.row, *const col = a.col;
#pragma omp parallel for
  for (int i = 0; i < a.rows; ++i) {
    T sum = 0;
    for (int j = row[i]; j < row[i + 1]; ++j) sum += val[j] * x[col[j]];
    y[i] = sum;
  }
}

template <class T>
void multiply_block(const Operands& a, const T* val, const T* x, T* y) {
  const int *const row = a.row, *const col = a.col;
  const long width = a.width;
#pragma omp parallel for
  for (int i = 0; i < a.rows; ++i) {
    for (long k = 0; k < width; ++k) y[i * width + k] = 0;
    for (int j = row[i]; j < row[i + 1]; ++j) {
      const T value = val[j];
#pragma omp simd
      for (long k = 0; k < width; ++k) y[i * width + k] += value * x[col[j] * width + k];
    }
  }
}

void enter_openmp(const Operands& a, const Use& use) {
  visit_arrays(a, [&]<class T>(const T* val, const T* x, T* y) {
    use([&] { (a.width == 1 ? multiply_vector<T> : multiply_block<T>)(a, val, x, y); });
  });
}

constexpr Peer kOpenMp = {"OpenMP", enter_openmp};

std::vector<Peer> peers() {
  return {
      kOpenMp,
#ifdef QUARTET_HAS_EIGEN
      kEigen,
#endif
#ifdef QUARTET_HAS_LIBRSB
      kLibrsb,
#endif
#ifdef QUARTET_HAS_MKL
      kMkl,
#endif
#ifdef QUARTET_HAS_PETSC
      kPetsc,
#endif
#ifdef QUARTET_HAS_GRAPHBLAS
      kGraphBlas,
#endif
  };
}

Contender contender_of(const Peer& peer, const Operands& operands) {
  return {peer.name, [enter = peer.enter, operands](const Use& use) { enter(operands, use); }};
}

}  // namespace

std::vector<std::string> peer_names() {
  std::vector<std::string> names;
  for (const Peer& peer : peers()) names.emplace_back(peer.name);
  return names;
}

Contender plain_openmp(const Operands& operands) { return contender_of(kOpenMp, operands); }

std::vector<Contender> peers_on(const Operands& operands) {
  std::vector<Contender> contenders;
  for (const Peer& peer : peers()) {
    if (operands.is_triangle && !peer.takes_triangle) continue;
    if (operands.scalar != Scalar::float64 && peer.takes_only_double) continue;
    contenders.push_back(contender_of(peer, operands));
  }
  return contenders;
}

}  // namespace quartet::bench
