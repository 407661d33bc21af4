#include "runtime/formats/format.h"

#include <new>

#include "runtime/simd/buffer.h"
#include "runtime/support/pages.h"

namespace quartet::formats {

void release_values(const MatrixView& matrix, std::int64_t part_row, std::int64_t first_row,
                    std::int64_t end_row) {
  if (!matrix.has_spare_values) return;
  const auto page_of = [&](std::int64_t row) {
    return (address_of(matrix.values) + matrix.offsets[row] * value_bytes(matrix)) & -simd::kHugePage;
  };
  // The part before shares the first page.
  const Address first = std::max(page_of(part_row) + simd::kHugePage, page_of(first_row));
  if (first < page_of(end_row)) detail::advise({first, page_of(end_row)}, MADV_DONTNEED);
}

std::int64_t first_row_of_part(std::span<const std::int64_t> offsets, std::int64_t row_weight,
                               std::int64_t part, int parts) {
  if (part == parts) return std::ssize(offsets) - 1;
  const auto work_before = [&](const std::int64_t& offset) {
    return offset + row_weight * (&offset - offsets.data());
  };
  const std::int64_t wanted = offsets[0] + (work_before(offsets.back()) - offsets[0]) * part / parts;
  auto above = std::ranges::lower_bound(offsets, wanted, {}, work_before);
  if (above != offsets.begin() && wanted - work_before(above[-1]) < work_before(*above) - wanted) --above;
  return above - offsets.begin();
}

StripPartition aligned_partition(std::span<const std::int64_t> offsets, std::int64_t height, int parts) {
  const std::int64_t rows = std::ssize(offsets) - 1;
  StripPartition partition;
  while (partition.strip_rows.back() < rows)
    partition.strip_rows.push_back(std::min(partition.strip_rows.back() + height, rows));
  for (int part = 1; part < parts; ++part) {
    partition.part_strips.push_back((first_row_of_part(offsets, kRowWeight, part, parts) + height / 2) /
                                    height);
  }
  partition.end_part();
  return partition;
}

bool Packed::refresh(const MatrixView& matrix, const Team& team) {
  try {
    return take_values(matrix, team);
  } catch (const std::bad_alloc&) {
    return false;
  }
}

}  // namespace quartet::formats
