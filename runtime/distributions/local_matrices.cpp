#include "runtime/distributions/local_matrices.h"

#include <algorithm>
#include <numeric>

namespace quartet::distributions {

Section normal(Section section) {
  const auto limited = [](long value) { return std::clamp(value, -kLargestIndex, kLargestIndex); };
  // Shifting both bounds, as where entries count from 1, skips nothing.
  const long skipped = std::max(limited(section.loff) + limited(section.roff) - 1, 0L);
  const long loff = std::clamp(section.loff, 0L, skipped);
  return {loff, skipped - loff + 1, std::max(limited(section.stride), 1L)};
}

LocalBlock LocalMatrix::view() const {
  return {data.data(), column.data(), row.data(), cs.data(), ra.data(), sp_index.data(), row.data()};
}

LocalMatrices::LocalMatrices(Axis rows, Axis columns, Triplet triplet, BlockForm form,
                             std::vector<int> own_processors)
    : rows_(std::move(rows)),
      columns_(std::move(columns)),
      form_(form),
      own_processors_(std::move(own_processors)),
      local_rows_(rows_.processors()),
      dense_tables_(rows_.processors()),
      matrices_(static_cast<std::size_t>(rows_.processors()) * columns_.processors()) {
  int last_row = -1;
  for (const int processor : own_processors_) {
    if (std::exchange(last_row, mesh_row(processor)) == mesh_row(processor)) continue;
    const Share& share = rows_.share(last_row);
    std::vector<std::int32_t>& table = dense_tables_[last_row];
    table.reserve(share.count / triplet.stride);
    for (std::int32_t row = 0; row < share.count; ++row) {
      if (triplet.stride == 1 || (share.l2g(row) - triplet.low) % triplet.stride == 0) table.push_back(row);
    }
    local_rows_[last_row] = {share, triplet, table.data(), std::ssize(table)};
  }
}

// Calls `visit(matrix, local row, entry, mesh column of the entry, owns it)` for each own processor that must
// know of an entry, in this thread's mesh rows.
template <class Visit>
void LocalMatrices::for_each_entry(const Entries& entries, int thread, int threads, const Visit& visit) {
  const bool has_quartet = form_.descriptor == Descriptor::quartet;
  const int width = columns_.processors();
  LocalMatrix* in_row = nullptr;
  long row = 0;
  for (std::size_t entry = 0; entry < entries.row.size() && thread < rows_.processors(); ++entry) {
    if (entry == 0 || entries.row[entry] != entries.row[entry - 1]) {
      const long global = rows_.lowest() + entries.row[entry];
      const int owner = rows_.owner(global);
      in_row = owner % threads == thread ? &matrices_[static_cast<std::size_t>(owner) * width] : nullptr;
      if (in_row != nullptr) row = rows_.share(owner).g2l(global);
    }
    if (in_row == nullptr) continue;
    const int owner = columns_.owner(columns_.lowest() + entries.column[entry]);
    for (int column = has_quartet ? 0 : owner; column < (has_quartet ? width : owner + 1); ++column) {
      if (!in_row[column].row.empty()) visit(in_row[column], row, entry, owner, column == owner);
    }
  }
}

void LocalMatrices::count(const Entries& entries, int thread, int threads) {
  for_each_entry(entries, thread, threads, [](LocalMatrix& local, long row, std::size_t, int, bool is_own) {
    if (is_own) ++local.row[row + 1];
    if (!local.ra.empty()) ++local.ra[row + 1];
  });
}

void LocalMatrices::place(const Entries& entries, int thread, int threads) {
  const std::size_t size = form_.datum_bytes;
  const auto place_one = [&](LocalMatrix& local, long row, std::size_t entry, int owner, bool is_own) {
    const std::uint32_t column = entries.column[entry];
    const std::int64_t next = is_own ? local.row[row + 1]++ : 0;
    if (!local.ra.empty()) {
      local.cs[local.ra[row + 1]] = static_cast<std::int32_t>(is_own ? next + 1 : -std::int64_t{column} - 1);
      local.ra[row + 1] += form_.section.stride;
    }
    if (!is_own) return;
    local.column[next] =
        form_.aligns_columns ? columns_.share(owner).g2l(columns_.lowest() + column) : column;
    std::copy_n(entries.data.data() + entry * size, size, local.data.data() + next * size);
  };
  for_each_entry(entries, thread, threads, place_one);
}

// Turns the count in row[i + 1] into the place of row i's first entry. Placing moves it on to the row's end.
void LocalMatrices::make_room(LocalMatrix& local) const {
  std::int64_t entries = 0, slots = 0;
  for (std::int64_t& count : local.row) entries += std::exchange(count, entries);
  local.column.resize(entries);
  local.data.resize(entries * form_.datum_bytes);
  local.sp_index.resize(form_.descriptor == Descriptor::sparse_table ? entries : 0);
  std::iota(local.sp_index.begin(), local.sp_index.end(), 0);

  const auto [loff, roff, stride] = form_.section;
  for (std::int64_t& count : local.ra) {
    const std::int64_t in_row = count > 0 ? loff + roff + (count - 1) * stride : 0;
    count = count > 0 ? slots + loff : -1;
    slots += in_row;
  }
  local.cs.resize(slots);
}

void LocalMatrices::fill(const EntryStream& stream, const Team& team) {
  const bool has_quartet = form_.descriptor == Descriptor::quartet;
  for (const int processor : own_processors_) {
    matrices_[processor].row.resize(rows_of(processor).count + 1);
    matrices_[processor].ra.resize(has_quartet ? rows_of(processor).count + 1 : 0);
  }
  stream([&](const Entries& entries) {
    team.run([&](int thread, int threads) { count(entries, thread, threads); });
  });
  try_each(team, std::ssize(own_processors_), [&](long own) { make_room(matrices_[own_processors_[own]]); });
  stream([&](const Entries& entries) {
    team.run([&](int thread, int threads) { place(entries, thread, threads); });
  });
  // RA has moved one stride beyond each row's last entry.
  for (const int processor : own_processors_) {
    std::int64_t end = 0;
    for (std::int64_t& next : matrices_[processor].ra)
      next = end = next < 0 ? end : next - form_.section.stride + form_.section.roff;
  }
}

std::size_t LocalMatrices::bytes() const {
  const auto bytes_of = [](const auto&... vectors) { return (std::span(vectors).size_bytes() + ...); };
  std::size_t bytes = 0;
  for (const std::vector<std::int32_t>& table : dense_tables_) bytes += bytes_of(table);
  for (const auto& [data, column, row, ra, cs, sp_index] : matrices_)
    bytes += bytes_of(data, column, row, ra, cs, sp_index);
  return bytes;
}

}  // namespace quartet::distributions
