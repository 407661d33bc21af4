#include "runtime/formats/dag/dag.h"

#include "runtime/formats/by_part.h"
#include "runtime/formats/csr/spans.h"

namespace quartet::formats {
namespace dag {
namespace {

template <class T>
class Part {
 public:
  Part(const MatrixView& matrix, detail::Range rows, detail::Span readable)
      : pattern_(pack_pattern(matrix, rows.first, rows.end, readable)), kernel_(select_kernel(matrix)) {
    take_values(matrix);
  }

  void list_strips(std::vector<std::int64_t>& rows) const {
    for (std::size_t row = 0; row < pattern_.rows; row += kStripRows)
      rows.push_back(pattern_.first_row +
                     static_cast<std::int64_t>(std::min(row + kStripRows, pattern_.rows)));
  }

  void multiply(std::size_t strip, const void* source, void* results) const {
    kernel_(pattern_, &values_, strip, source, results);
  }

  bool take_values(const MatrixView& matrix) {
    values_.pack(matrix, pattern_);
    return true;
  }

  void flatten(FlatCopy& flat) const {
    Arrays arrays = {pattern_.first_row,
                     flat.add(pattern_.slices),
                     flat.add(pattern_.diagonals),
                     flat.add(pattern_.loose_starts),
                     flat.add(pattern_.loose_rows),
                     flat.add(pattern_.loose_columns),
                     flat.add(values_.slices),
                     flat.add(values_.line_numbers),
                     flat.add(values_.scalars),
                     flat.add(values_.loose),
                     {}};
    for (std::size_t bank = 0; bank < kBanks; ++bank) arrays.banks[bank] = flat.add(values_.lines.bank(bank));
    flat.add_strips(arrays, pattern_.loose_starts.size() - 1);
  }

  std::size_t bytes() const { return pattern_.bytes() + values_.bytes(); }

 private:
  Pattern pattern_;
  Values<T> values_;
  Kernel kernel_;
};

std::unique_ptr<Packed> pack(const MatrixView& matrix, const Team& team) {
  const detail::Span readable =
      span_of({matrix.column.data(), sizeof(std::uint32_t), false}, {0, std::ssize(matrix.column)}, team);
  const StripPartition partition = aligned_partition(matrix.offsets, kStripRows, team.threads());
  return simd::visit_scalar(matrix.scalar, [&]<class T>(T) -> std::unique_ptr<Packed> {
    return std::make_unique<PackedByPart<Part<T>>>(
        matrix, team, [&](std::int64_t part) { return partition.first_row(part); }, readable);
  });
}

}  // namespace
}  // namespace dag

Format dag_format() { return {dag::pack, dag::estimate}; }

}  // namespace quartet::formats
