// A gather on a mesh of processors that are dealt to the ranks. Each rank fetches the source at the columns
// of its blocks, multiplies them, and sends each partial result to the rank that runs that row's statements.
// So whatever the mesh, vectors stay cut as the rows are.
#pragma once

#include <memory>
#include <vector>

#include "runtime/mesh/choice.h"
#include "runtime/mesh/layout.h"
#include "runtime/ranks/halos.h"

namespace quartet::detail::ranks {

// All of it acts on all ranks together.
class MeshProduct {
 public:
  // Null if ranks should run their rows whole. `stays` says that vectors stay spread between loops,
  // and that the result will be kept.
  static std::shared_ptr<MeshProduct> choose(const Loop& loop, const Schedule& schedule, const Hints& hints,
                                             bool stays, RunRecord& record);

  // `reads` are the accesses that need halos if rows run whole.
  void run(const Loop& loop, Schedule& schedule, Halos& halos, AccessSet reads, RunRecord& record);

 private:
  // Where a processor has the partial result of a row that has entries there, and where it is added.
  struct Term {
    std::int32_t partial, total;
  };

  bool deal(const Loop& loop, const Distribution& local, const Portion& portion, const Hints& hints);
  // Also the columns. Returns the rows that have any.
  std::vector<Range> find_terms(const Loop& loop);
  void find_needs(const Loop& loop, Partition partition);
  void fetch_sources(const Loop& loop, const Schedule& schedule, Halos& halos, AccessSet reads) const;
  void multiply(const Loop& dealt) const;
  void fold();
  void run_statements(const Loop& loop, Range rows) const;

  MeshChoice choice_ = {};
  const formats::Format* format_ = nullptr;
  Range dealt_rows_;                // that the layout has, and that there are totals for
  std::unique_ptr<Layout> layout_;  // null if there are none
  std::vector<int> processors_;
  std::vector<std::vector<Term>> terms_;  // of each of those
  long entries_ = 0;
  std::vector<Range> columns_, column_hulls_;  // that the own blocks read; one hull for each rank
  Semiring semiring_ = Semiring::plus_times;
  Scalar scalar_ = Scalar::float64;
  simd::Buffer<std::byte> totals_;
  Transfer fold_;
  bool is_new_ = true;
};

}  // namespace quartet::detail::ranks
