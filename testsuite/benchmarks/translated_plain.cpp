// Built by quartet-c++ --no-grouping.
#include "testsuite/benchmarks/enumerations.h"

namespace quartet::bench {

std::vector<Contender> plain_enumerations(Product& product, const Nest& nest) {
  std::vector<Contender> all;
  all.push_back(QUARTET_BENCH_CONTENDER(global));
  all.push_back(QUARTET_BENCH_CONTENDER(local));
  all.push_back(QUARTET_BENCH_CONTENDER(dense_table));
  all.push_back(QUARTET_BENCH_CONTENDER(sparse_table));
  all.push_back(QUARTET_BENCH_CONTENDER(tables));
  return all;
}

}  // namespace quartet::bench
