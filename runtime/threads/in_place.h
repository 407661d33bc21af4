// Running a loop on the user's own arrays.
#pragma once

#include <algorithm>
#include <array>

#include "runtime/formats/csr/kernels.h"
#include "runtime/threads/loop_team.h"

namespace quartet::detail {

class InPlaceStrips {
 public:
  // `kernel` may be empty, and `checker` null.
  InPlaceStrips(const Loop& loop, long work, const formats::csr::Kernel& kernel, const Checker* checker);

  bool has_kernel() const { return static_cast<bool>(kernel_); }

  // Runs the rows strip by strip, for as long as the gate admits them. Returns the first row that was not
  // run.
  template <class Gate>
  long run(const LoopTeam::Worker& worker, int part, Range rows, Gate& gate) const {
    alignas(64) std::array<double, kMostRows> results;
    for (long first = rows.first; first < rows.end; first += rows_per_strip_) {
      const Range strip = {first, std::min(rows.end, first + rows_per_strip_)};
      if (!gate.before_kernel(strip)) return first;
      const Span columns = kernel_ ? multiply(strip, results.data()) : Span();
      if (!gate.before_body(strip, columns)) return first;
      if (kernel_) {
        worker.run_strip(part, strip, results.data(), checker_);
      } else {
        run_reading_ahead(worker, part, strip, rows.end);
      }
    }
    return rows.end;
  }

  // Runs all parts of a loop whose rows are known not to conflict.
  void run_all(const LoopTeam& team, Partition partition) const;

 private:
  static constexpr long kMostRows = formats::csr::Kernel::kMostRows;

  Span multiply(Range strip, void* results) const;
  // Meanwhile fetches what the gate will read of the next strip, which may end no later than `end_row`.
  void run_reading_ahead(const LoopTeam::Worker& worker, int part, Range strip, long end_row) const;
  // For a loop that does nothing else with them.
  void store_sums(Range rows) const;

  const Loop& loop_;
  formats::csr::Kernel kernel_;
  const Checker* checker_;
  long rows_per_strip_;
  bool reads_ahead_;
  formats::csr::Stream output_;  // of row 0
};

// The kernel that should stand in for the loop's own entry loop, if any.
formats::csr::Kernel choose_in_place_kernel(const Loop& loop, long work);

}  // namespace quartet::detail
