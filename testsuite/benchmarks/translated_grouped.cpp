// Built by quartet-c++.
#include "testsuite/benchmarks/enumerations.h"

namespace quartet::bench {

QUARTET_BENCH_NEST(global)
QUARTET_BENCH_NEST(local)
QUARTET_BENCH_NEST(dense_table)
QUARTET_BENCH_NEST(sparse_table)
QUARTET_BENCH_NEST(tables)
QUARTET_BENCH_NEST(auto)

std::vector<Contender> grouped_enumerations(Product& product, const Nest& nest) {
  return {held("global", by_global, product, nest),
          held("local", by_local, product, nest),
          held("dense_table", by_dense_table, product, nest),
          held("sparse_table", by_sparse_table, product, nest),
          held("tables", by_tables, product, nest),
          held("auto", by_auto, product, nest)};
}

}  // namespace quartet::bench
