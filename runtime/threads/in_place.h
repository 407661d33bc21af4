// Running a loop on the user's own arrays.
#pragma once

#include <algorithm>
#include <array>

#include "runtime/formats/csr/kernels.h"
#include "runtime/threads/crew.h"

namespace quartet::detail {

class InPlaceStrips {
 public:
  // `kernel` and `checker` may be null.
  InPlaceStrips(const Loop& loop, long work, formats::csr::Kernel kernel, const Checker* checker);

  // Runs the rows strip by strip, asking `admit(strip)` before the body writes anything for one. Returns the
  // first row that was not run.
  template <class Admit>
  long run(const Crew::Worker& worker, int part, Range rows, const Admit& admit) const {
    alignas(64) std::array<double, kMostRows> results;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (long first = rows.first; first < rows.end; first += rows_per_strip_) {
      const Range strip = {first, std::min(rows.end, first + rows_per_strip_)};
      if (!admit(strip)) return first;
      if (kernel_ != nullptr) {
        kernel_(loop_.csr, loop_.product.source, first, static_cast<int>(strip.size()), results.data());
        worker.run_strip(part, strip, results.data(), checker_);
      } else {
        worker.run_rows(part, strip);
      }
    }
    return rows.end;
  }

  // Runs all parts of a loop whose rows are known not to conflict.
  void run_all(const Crew& crew, Cuts cuts) const;

 private:
  static constexpr long kMostRows = 512;

  const Loop& loop_;
  formats::csr::Kernel kernel_;
  const Checker* checker_;
  long rows_per_strip_;
};

// The kernel that should stand in for the loop's own entry loop, or null.
formats::csr::Kernel choose_in_place_kernel(const Loop& loop, long work);

}  // namespace quartet::detail
