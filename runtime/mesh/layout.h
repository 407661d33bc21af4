// A loop's matrix, inspected and dealt to a mesh. A plan keeps it; otherwise it serves one run.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "quartet/mesh.h"
#include "runtime/distributions/mesh_row.h"
#include "runtime/mesh/local_products.h"
#include "runtime/plans/plan.h"

namespace quartet::detail {

// The part of a gather's mesh that one rank needs.
struct Portion {
  std::vector<int> processors;         // rising
  std::vector<long> column_partition;  // unless empty, where the columns are cut
};

class Layout {
 public:
  // `distribution` is resolved. `format`, unless null, is what a gather's blocks are packed in. May throw
  // std::bad_alloc.
  Layout(const Job& job, const Distribution& distribution, const formats::Format* format, std::size_t budget,
         std::optional<Portion> portion = {});

  // Why the matrix could not be dealt out, or null. If there is a reason, nothing else is valid.
  const char* obstacle() const { return obstacle_; }

  std::span<const distributions::MeshRow> mesh_rows() const { return mesh_rows_; }
  const Section& section() const { return section_; }
  // Null unless the loop is a gather.
  const LocalProducts* products() const { return products_.get(); }
  std::size_t bytes() const;

 private:
  void deal_gather(const Job& job, distributions::GlobalMatrix matrix, const formats::Format* format);
  void deal_iterations(const Job& job, distributions::GlobalMatrix matrix);
  void deal(const Job& job, const distributions::GlobalMatrix& matrix);
  std::vector<int> own_processors() const;
  bool fits(const distributions::GlobalMatrix& matrix) const;

  Distribution distribution_;
  std::size_t budget_;
  std::optional<Portion> portion_;
  distributions::Descriptor descriptor_;
  Section section_;
  const char* obstacle_ = nullptr;
  std::optional<distributions::Axis> rows_, columns_;
  std::vector<distributions::MeshRow> mesh_rows_;
  std::unique_ptr<LocalProducts> products_;
};

}  // namespace quartet::detail
