// A *layout* is a loop's matrix, inspected and dealt to a mesh. A plan keeps it; otherwise it serves one run.
#pragma once

#include <optional>
#include <vector>

#include "quartet/distribution.h"
#include "runtime/distributions/local_matrices.h"
#include "runtime/mesh/mesh_product.h"
#include "runtime/plans/job.h"

namespace quartet::detail {

// What the inspector finds in some of a loop's rows.
struct Census {
  long entries = 0;
  Span targets, columns;
  bool has_values = false;
  long batches = 0;
  std::size_t budget = 0;  // in bytes, of those who will store the entries

  void add(const Census& other);
};

// Takes entries from the rows that a process inspects to the processors that own them. This one has all rows
// and all processors; on ranks, each has some.
class Dealer {
 public:
  explicit Dealer(Range inspected) : rows(inspected) {}
  virtual ~Dealer() = default;

  virtual bool owns(int /*processor*/) const { return true; }
  // Each of these acts with all other dealers of the matrix.
  virtual void join(Census& /*census*/) {}
  virtual void sum(std::vector<std::int64_t>& /*weights*/) {}
  virtual void deliver(distributions::Entries& /*batch*/, const distributions::LocalMatrices& /*to*/) {}

  Range rows;
  bool aligns_source = false;  // also where the loop is no gather or scatter
  // Unless empty, they stand in for the distribution.
  std::vector<long> row_partition, column_partition;
};

class Layout {
 public:
  // `resolved` leaves nothing on auto. May throw std::bad_alloc.
  Layout(const Job& job, const Distribution& resolved, std::size_t budget, Dealer& dealer);
  Layout(const Layout&) = delete;
  Layout& operator=(const Layout&) = delete;

  std::size_t bytes() const { return (matrices ? matrices->bytes() : 0) + (product ? product->bytes() : 0); }

  const Distribution distribution;
  // Why the matrix could not be dealt out, or null. If there is a reason, nothing else is valid.
  const char* obstacle = nullptr;
  bool has_entries = false;  // otherwise only rows are dealt out
  // Of a scatter, their rows are its targets.
  std::optional<distributions::LocalMatrices> matrices;
  std::optional<MeshProduct> product;  // for its maker to add, where kernels do the entry loop
};

}  // namespace quartet::detail
