// What a storage format provides: estimate the cost, pack, refresh the values, run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "quartet/strategy.h"
#include "quartet/team.h"

namespace quartet::formats {

// A matrix as the inspector hands it over, valid only during the call that receives it. Columns may be
// unsorted and may repeat; stored zeros are entries.
struct MatrixView {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::span<const std::int64_t> offsets;  // rows + 1 of them, rising from 0
  std::span<const std::uint32_t> column;
  const void* values = nullptr;  // one `scalar` an entry; null if a term is just source[column]
  Scalar scalar = Scalar::float64;
  Semiring semiring = Semiring::plus_times;
  std::int64_t diagonal = 0;  // the column at which the main diagonal meets row 0
  // Below 1 if these are only that share of a larger matrix's entries. The copy then has no column_order().
  double share = 1;
  // The values are a copy made only to be packed. Format::pack may destroy them: see spent_values.h.
  bool has_spare_values = false;
};

// A packed copy. Its rows are cut into *strips*, whose results fit in cache together, and consecutive strips
// are grouped into *parts* of about equal work, one for each thread of the team that packed it.
class Packed {
 public:
  virtual ~Packed() = default;

  // The first row of each strip, then the number of rows.
  virtual std::span<const std::int64_t> strip_rows() const = 0;
  // The first strip of each part, then the number of strips.
  virtual std::span<const std::int64_t> part_strips() const = 0;
  // If not empty, multiply() wants a reordered source, whose k-th element is source[column_order()[k]]. It
  // lists only columns in use.
  virtual std::span<const std::uint32_t> column_order() const = 0;

  // Sets results[k] for the k-th row of the strip. `results` is 64-byte aligned, with kResultSlack bytes to
  // spare behind it. Only source elements between the lowest and highest column in use are loaded.
  // A strip may leave terms for later ones, so a product takes each part's strips in order, from the first,
  // with one source, and only one product runs at a time. Different parts may run at once.
  // - plus_times: sums start from -0.0, which an empty row keeps. A complex row may give NaN where
  //   std::complex would find an infinity.
  // - min_plus, max_times: an empty row gives +Inf or -Inf. A row with a NaN term gives NaN. A zero result
  //   may have either sign.
  virtual void multiply(std::int64_t strip, const void* source, void* results) const = 0;

  // Takes new values on the pattern that was packed. False if the copy must be packed again instead.
  virtual bool refresh(const MatrixView& matrix, const Team& team) = 0;

  virtual std::size_t bytes() const = 0;
};

inline constexpr std::size_t kResultSlack = 128;

// A forecast from a cheap look at the matrix, in units of one in-place CSR product.
struct Cost {
  double pack = 0;
  double run = 1;
  std::size_t bytes = 0;
};

struct Format {
  std::string_view name;
  bool (*supports)(Semiring semiring, Scalar scalar);
  Cost (*estimate)(const MatrixView& matrix, int threads);
  // May throw std::bad_alloc.
  std::unique_ptr<Packed> (*pack)(const MatrixView& matrix, const Team& team);
};

// Every format that keeps a packed copy. `csr` is not among them: it runs on the user's arrays.
std::span<const Format> packed_formats();

}  // namespace quartet::formats
