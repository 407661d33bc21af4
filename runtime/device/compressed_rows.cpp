#include "runtime/device/compressed_rows.h"

#include <algorithm>
#include <bit>

#include "runtime/formats/csr/kernels.h"
#include "runtime/loop/work.h"

namespace quartet::detail {

// A row gets a lane for about this many entries. More lanes coalesce better, and spend longer on their sums.
constexpr long kLaneEntries = 2;

std::optional<device::CompressedRows> compressed_rows(const Job& job, const Binding& binding) {
  const Loop& loop = job.loop;
  const auto& csr = loop.csr;
  const auto fits = [](IndexArray array) { return array.is_signed || array.size == sizeof(std::int64_t); };
  if (loop.product.kind != ProductForm::Kind::gather || loop.is_ordered ||
      !formats::csr::has_wide_indices(csr) || !formats::csr::has_values_of(csr, loop.product.scalar) ||
      csr.options.negated || !fits(csr.starts) || !fits(csr.columns))
    return std::nullopt;
  const auto lanes =
      static_cast<unsigned long>(std::max(0L, job.work / loop.rows.count - kRowWork) / kLaneEntries);
  if (lanes < 2) return std::nullopt;

  // The device has only what the rows read, so the arrays are found by an entry.
  using formats::csr::index_at;
  long row = 0;
  while (row + 1 < loop.rows.count && index_at(csr.ends, row) <= index_at(csr.starts, row)) ++row;
  const long entry = index_at(csr.starts, row);
  bool is_there = true;
  const auto locate = [&](const void* array, std::size_t size, long k, long base) {
    const Address element = binding.locate(address_of(array) + (k - base) * size);
    is_there &= element != 0;
    return element - k * size;
  };
  const device::CompressedRows rows = {
      locate(csr.starts.data, csr.starts.size, 0, 0),
      locate(csr.columns.data, csr.columns.size, entry, csr.options.entry_base),
      csr.value_size == 0 ? 0 : locate(csr.values, csr.value_size, entry, csr.options.entry_base),
      static_cast<int>(std::bit_width(std::min<unsigned long>(lanes, device::kLanes))) - 1,
      csr.starts.size == sizeof(std::int64_t),
      csr.columns.size == sizeof(std::int64_t),
      csr.value_size != 0};
  return is_there ? std::optional(rows) : std::nullopt;
}

}  // namespace quartet::detail
