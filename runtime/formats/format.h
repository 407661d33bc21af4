// What a storage format provides: estimate the cost, pack, refresh the values, run, and flatten for a device.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "quartet/team.h"
#include "runtime/simd/semiring.h"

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
  // The values are a copy made only to be packed, which Format::pack may destroy: see release_values().
  bool has_spare_values = false;
  // The copy will be flattened. Only that of `slices` may then have a column_order(), and no strip leaves
  // terms for another.
  bool is_for_flattening = false;
  // Of a general product. Its entries may have several values, whose planes follow one another.
  const QuartetTerm* term = nullptr;

  int planes() const { return values == nullptr ? 0 : term != nullptr ? term->values : 1; }
};

// What a general product is given for a source.
struct TermSource {
  const QuartetTerm* term;
  const void* context;
  QuartetRows rows;
  long column_base;
};

inline std::size_t scalar_bytes(Scalar scalar) {
  return simd::visit_scalar(scalar, [](auto zero) { return sizeof(zero); });
}

inline std::size_t value_bytes(const MatrixView& matrix) {
  return matrix.planes() * scalar_bytes(matrix.scalar);
}

// The matrix with only the k-th value of each entry.
inline MatrixView plane_of(MatrixView matrix, int k) {
  matrix.values =
      static_cast<const std::byte*>(matrix.values) + k * matrix.column.size() * scalar_bytes(matrix.scalar);
  matrix.term = nullptr;
  return matrix;
}

inline std::span<const std::uint32_t> columns_of(const MatrixView& matrix, std::int64_t first_row,
                                                 std::int64_t end_row) {
  return matrix.column.subspan(matrix.offsets[first_row],
                               matrix.offsets[end_row] - matrix.offsets[first_row]);
}

inline std::span<const std::uint32_t> columns_of(const MatrixView& matrix, std::int64_t row) {
  return columns_of(matrix, row, row + 1);
}

// Gives spare values back to the system, so that they and the copy are never both whole in memory. The part
// that starts at `part_row` has just packed the rows [first_row, end_row), after all those before them.
void release_values(const MatrixView& matrix, std::int64_t part_row, std::int64_t first_row,
                    std::int64_t end_row);

template <class... Vectors>
std::size_t bytes_of(const Vectors&... vectors) {
  return (std::span(vectors).size_bytes() + ...);
}

// A copy's rows are divided into *strips*, whose results fit in cache together, and consecutive strips are
// grouped into *parts* of about equal work, one for each thread of the team that packed it. A part may have
// no strips; a strip has at least one row.
struct StripPartition {
  std::vector<std::int64_t> strip_rows = {0};   // the first row of each strip, then the number of rows
  std::vector<std::int64_t> part_strips = {0};  // the first strip of each part, then the number of strips

  // The strips added since the last call make a part.
  void end_part() { part_strips.push_back(std::ssize(strip_rows) - 1); }
  std::int64_t parts() const { return std::ssize(part_strips) - 1; }
  std::int64_t first_row(std::int64_t part) const { return strip_rows[part_strips[part]]; }
  std::size_t bytes() const { return bytes_of(strip_rows, part_strips); }
};

// A row's result, the statements that use it and its share of the source cost as much as this many entries.
inline constexpr std::int64_t kRowWeight = 2;

// The first row of `part`, where all parts have equal work: an entry counts 1, and a row `row_weight`.
std::int64_t first_row_of_part(std::span<const std::int64_t> offsets, std::int64_t row_weight,
                               std::int64_t part, int parts);

// Every strip starts at a multiple of `height`, and all but the last have that many rows.
StripPartition aligned_partition(std::span<const std::int64_t> offsets, std::int64_t height, int parts);

class FlatCopy;

class Packed {
 public:
  virtual ~Packed() = default;

  std::span<const std::int64_t> strip_rows() const { return partition_.strip_rows; }
  std::span<const std::int64_t> part_strips() const { return partition_.part_strips; }
  // If not empty, multiply() wants a reordered source, whose k-th element is source[column_order()[k]]. It
  // lists only columns in use.
  virtual std::span<const std::uint32_t> column_order() const { return {}; }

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
  bool refresh(const MatrixView& matrix, const Team& team);

  // Hands over its arrays, and its strips in order.
  virtual void flatten(FlatCopy& flat) const = 0;

  virtual std::size_t bytes() const = 0;

 protected:
  // As refresh(), but it may throw std::bad_alloc.
  virtual bool take_values(const MatrixView& matrix, const Team& team) = 0;

  StripPartition partition_;
};

inline constexpr std::size_t kResultSlack = 128;

template <class Copy>
std::unique_ptr<Packed> make_packed(const MatrixView& matrix, const Team& team) {
  return std::make_unique<Copy>(matrix, team);
}

// A forecast from a cheap look at the matrix, in units of one in-place CSR product.
struct Cost {
  double pack = 0;
  double run = 1;
  std::size_t bytes = 0;
};

struct Format {
  // May throw std::bad_alloc. Null if the loop runs on the user's own arrays.
  std::unique_ptr<Packed> (*pack)(const MatrixView& matrix, const Team& team) = nullptr;
  Cost (*estimate)(const MatrixView& matrix, int threads) = nullptr;
  // Where `auto` considers it. Any format runs anywhere if it is asked for.
  Target suits = Target::host;
  bool (*supports)(Semiring semiring, Scalar scalar) = simd::is_defined;
  std::string_view name = {};  // set by the registry

  bool keeps_copy() const { return pack != nullptr; }
  bool runs_any_term() const { return name == kFormatForAnyTerm; }
};

// Each format of QUARTET_FORMATS defines its own. Only `auto` can choose the last.
#define QUARTET_DECLARE_FORMAT(name) Format name##_format();
QUARTET_FORMATS(QUARTET_DECLARE_FORMAT)
QUARTET_DECLARE_FORMAT(mixed)
#undef QUARTET_DECLARE_FORMAT

// Null if there is none of that name.
const Format* find_format(std::string_view name);

// All that keep a copy.
std::span<const Format> packed_formats();

}  // namespace quartet::formats
