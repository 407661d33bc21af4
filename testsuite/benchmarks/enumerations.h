// y = A x as the Bandera paper's general nest, in each enumeration.
#pragma once

#include <vector>

#include "quartet/hold.h"
#include "testsuite/benchmarks/product.h"

namespace quartet::bench {

// BRS(k1, k2) on a p1 x p2 mesh. The nest covers the whole matrix, but no compiler can tell.
struct Nest {
  int k1, k2, p1, p2;
  int low = 0, step = 1, loff = 0, roff = 1, stride = 1;
};

// global, local, dense_table, sparse_table and tables, translated with --no-grouping.
std::vector<Contender> plain_enumerations(Product& product, const Nest& nest);
// The same with indirections grouped, and then auto.
std::vector<Contender> grouped_enumerations(Product& product, const Nest& nest);

inline Contender held(const char* name, void (*multiply)(Product&, Nest), Product& product,
                      const Nest& nest) {
  return {name, [multiply, &product, nest](const Use& use) {
            const Hold hold(product.a.val);
            use([&] { multiply(product, nest); });
          }};
}

}  // namespace quartet::bench

#ifdef _QUARTET
#define QUARTET_BENCH_PRAGMA(text) _Pragma(#text)
#else
#define QUARTET_BENCH_PRAGMA(text)
#endif

// Defines by_METHOD().
#define QUARTET_BENCH_NEST(method)                                                                         \
  static void by_##method(Product& product, Nest nest) {                                                   \
    const Matrix& a = product.a;                                                                           \
    QUARTET_BENCH_PRAGMA(sparse forall distribute(cyclic(nest.k1), cyclic(nest.k2)) onto(nest.p1, nest.p2) \
                             enumerate(method))                                                            \
    for (int i = nest.low; i < a.rows; i += nest.step) {                                                   \
      double sum = 0;                                                                                      \
      for (int j = a.row[i] + nest.loff; j <= a.row[i + 1] - nest.roff; j += nest.stride)                  \
        sum += a.val[j] * product.x[a.col[j]];                                                             \
      product.y[i] = sum;                                                                                  \
    }                                                                                                      \
  }
