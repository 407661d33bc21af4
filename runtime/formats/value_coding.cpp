#include "runtime/formats/value_coding.h"

#include <atomic>
#include <cstring>
#include <optional>

#include "runtime/support/parts.h"

namespace quartet::formats {
namespace {

// A table costs two more loads an entry, which pays only once whole values would come from main memory.
constexpr std::size_t kLeastTableSaving = std::size_t{12} << 20;
// A scan stops within this many values of the first that any thread rejects.
constexpr std::int64_t kBatch = 2048;
constexpr std::size_t kSampleSize = 1024;

// Whether `accept(share, batch)` holds for all batches of the values.
template <class T, class Accept>
bool all_batches(std::span<const T> values, const Team& team, const Accept& accept) {
  std::atomic<bool> accepted = true;
  for_each_share(team, std::ssize(values), [&](auto share) {
    for (std::int64_t at = share.first; at < share.end && accepted; at += kBatch) {
      if (!accept(share.number, values.subspan(at, std::min(kBatch, share.end - at)))) accepted = false;
    }
  });
  return accepted;
}

template <class T>
bool are_same(std::span<const T> values, const Team& team) {
  return all_batches(values.first(values.size() - 1), team, [](auto /*share*/, std::span<const T> batch) {
    return std::memcmp(batch.data(), batch.data() + 1, batch.size_bytes()) == 0;
  });
}

bool are_single(std::span<const double> values, const Team& team) {
  return all_batches(values, team, [](auto /*share*/, std::span<const double> batch) {
    std::uint64_t lost = 0;
    for (const double value : batch) {
      lost |= bits_of(value) ^ bits_of<double>(static_cast<float>(value));
    }
    return lost == 0;
  });
}

template <class T>
ValueCoding with_table(Coding coding, std::span<const T> table) {
  return {coding, {std::as_bytes(table).begin(), std::as_bytes(table).end()}};
}

template <class T>
std::optional<ValueCoding> few_distinct(std::span<const T> values, const Team& team) {
  std::vector<ValueTable<T>> tables(team.threads());
  const auto insert_all = [&](auto share, std::span<const T> batch) {
    return std::ranges::all_of(batch, [&table = tables[share]](T value) { return table.insert(value); });
  };
  if (!all_batches(values, team, insert_all)) return std::nullopt;
  for (const ValueTable<T>& table : std::span(tables).subspan(1)) {
    if (!insert_all(0, table.values())) return std::nullopt;
  }
  return with_table(Coding::table, tables[0].values());
}

// `values` are all or some of a matrix's `entries`.
template <class T>
ValueCoding coding_for(std::span<const T> values, std::size_t entries, const Team& team) {
  if constexpr (!simd::kIsComplex<T>) {
    if (are_same(values, team)) return with_table(Coding::same, values.first(1));
    if (entries * sizeof(T) >= kLeastTableSaving) {
      if (auto coded = few_distinct(values, team)) return std::move(*coded);
    }
  }
  if constexpr (std::is_same_v<T, double>) {
    if (are_single(values, team)) return {Coding::single, {}};
  }
  return {Coding::whole, {}};
}

bool has_values(const MatrixView& matrix) { return matrix.values != nullptr && !matrix.column.empty(); }

}  // namespace

ValueCoding choose_coding(const MatrixView& matrix, const Team& team) {
  return simd::visit_kernel(matrix.semiring, matrix.scalar, [&]<class Ring, class T>() -> ValueCoding {
    const std::size_t entries = matrix.column.size();
    if (has_values(matrix))
      return coding_for<T>({static_cast<const T*>(matrix.values), entries}, entries, team);
    const T identity = Ring::Term::template identity<T>();
    return simd::kIsComplex<T> ? ValueCoding{Coding::absent} : with_table<T>(Coding::same, {&identity, 1});
  });
}

std::size_t forecast_value_bytes(const MatrixView& matrix) {
  if (!has_values(matrix)) return 0;
  return simd::visit_scalar(matrix.scalar, [&]<class T>(T) -> std::size_t {
    const std::size_t entries = matrix.column.size();
    std::vector<T> sample(std::min(entries, kSampleSize));
    for (std::size_t k = 0; k < sample.size(); ++k) {
      sample[k] = static_cast<const T*>(matrix.values)[k * entries / sample.size()];
    }
    std::size_t bytes = 0;
    visit_encoder<T>(coding_for<T>(sample, entries, Team()),
                     [&](auto encode) { bytes = sizeof(encode(T())); });
    return bytes;
  });
}

}  // namespace quartet::formats
