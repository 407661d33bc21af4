#include "runtime/plans/level_copy.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "runtime/formats/survey.h"
#include "runtime/support/hash.h"

namespace quartet::detail {
namespace {

constexpr IndexArray kColumnType = {nullptr, sizeof(std::int32_t), true};

// Arrays laid end to end, each distinct one once.
class Pool {
 public:
  // Pages beyond those that come to be used are never touched.
  explicit Pool(std::size_t most_bytes) : bytes_(most_bytes) {}

  // Where the next array should be written.
  template <class T>
  T* next() const {
    return reinterpret_cast<T*>(&bytes_[size_]);
  }

  // The offset of an array equal to the one just written.
  std::size_t commit(std::size_t bytes) {
    const auto [known, is_new] = by_hash_.try_emplace(hash_bytes(next<std::byte>(), bytes), size_);
    if (!is_new && known->second + bytes <= size_ &&
        std::memcmp(&bytes_[known->second], next<std::byte>(), bytes) == 0) {
      return known->second;
    }
    return std::exchange(size_, size_ + (bytes + kAlignment - 1) / kAlignment * kAlignment);
  }

  simd::Buffer<std::byte> take() {
    if (size_ > bytes_.size() / 2) return std::move(bytes_);
    simd::Buffer<std::byte> fitted(size_);
    std::memcpy(fitted.data(), bytes_.data(), size_);
    return fitted;
  }

  static constexpr std::size_t kAlignment = sizeof(long);

 private:
  simd::Buffer<std::byte> bytes_;
  std::size_t size_ = 0;
  std::unordered_map<std::uint64_t, std::size_t> by_hash_;
};

std::size_t add_bounds(Pool& pool, const formats::MatrixView& matrix, std::span<const std::int32_t> rows) {
  long* bound = pool.next<long>();
  *bound = 0;
  for (const std::int32_t row : rows) {
    bound[1] = bound[0] + matrix.offsets[row + 1] - matrix.offsets[row];
    ++bound;
  }
  return pool.commit((rows.size() + 1) * sizeof(long));
}

// Grows `span` to hold the columns, which count from `first_column`.
std::size_t add_columns(Pool& pool, const formats::MatrixView& matrix, std::span<const std::int32_t> rows,
                        long first_column, Span& span) {
  auto* const columns = pool.next<std::int32_t>();
  std::size_t count = 0;
  for (const std::int32_t row : rows) {
    for (std::int64_t entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
      span.add(matrix.column[entry]);
      columns[count++] = static_cast<std::int32_t>(matrix.column[entry] - first_column);
    }
  }
  return pool.commit(count * sizeof(std::int32_t));
}

std::size_t add_values(Pool& pool, const formats::MatrixView& matrix, std::span<const std::int32_t> rows) {
  if (matrix.values == nullptr) return 0;
  const std::size_t size = formats::scalar_bytes(matrix.scalar);
  std::size_t bytes = 0;
  for (const std::int32_t row : rows) {
    const std::size_t row_bytes = (matrix.offsets[row + 1] - matrix.offsets[row]) * size;
    std::memcpy(pool.next<std::byte>() + bytes,
                static_cast<const std::byte*>(matrix.values) + matrix.offsets[row] * size, row_bytes);
    bytes += row_bytes;
  }
  return pool.commit(bytes);
}

}  // namespace

bool LevelCopy::can_serve(const Loop& loop) {
  const ProductForm& form = loop.product;
  return form.kind == ProductForm::Kind::gather && form.evaluate == nullptr &&
         loop.listed.kernel != nullptr &&
         formats::csr::find_strip_kernel(form.semiring, form.scalar, kColumnType, true,
                                         formats::csr::Gait::grouped) != nullptr;
}

LevelCopy::LevelCopy(const InspectedMatrix& matrix, const Levels& levels) {
  const formats::MatrixView& view = matrix.view();
  kernel_ = formats::csr::find_strip_kernel(view.semiring, view.scalar, kColumnType, view.values != nullptr,
                                            formats::csr::Gait::grouped);
  const std::size_t entry_bytes =
      sizeof(std::int32_t) + (view.values != nullptr ? formats::scalar_bytes(view.scalar) : 0);
  Pool pool(view.column.size() * entry_bytes + view.rows * sizeof(long) +
            levels.steps.size() * 4 * Pool::kAlignment);
  steps_.reserve(levels.steps.size());
  for (long block = 0; block < levels.block_count(); ++block) {
    Span span;
    for (long step = levels.steps_of(block).first; step < levels.steps_of(block).end; ++step) {
      const std::span rows = levels.rows_of_step(step);
      const long first_column =
          view.column[std::min<std::size_t>(view.offsets[rows[0]], view.column.size() - 1)];
      steps_.push_back({add_bounds(pool, view, rows), add_columns(pool, view, rows, first_column, span),
                        add_values(pool, view, rows), matrix.column_base() + first_column});
    }
    if (span.low <= span.high) span = {span.low + matrix.column_base(), span.high + matrix.column_base()};
    block_columns_.push_back(span);
  }
  arrays_ = pool.take();
}

void LevelCopy::multiply(const ProductForm& form, long step, Range rows, void* results) const {
  const Step& own = steps_[step];
  const auto* const bounds = reinterpret_cast<const long*>(arrays_.data() + own.bounds);
  const auto* const source = static_cast<const std::byte*>(form.source);
  kernel_({.bounds = {bounds + rows.first, bounds + rows.end + 1},
           .columns = arrays_.data() + own.columns,
           .values = arrays_.data() + own.values,
           .source = at(source, own.first_column * static_cast<long>(formats::scalar_bytes(form.scalar))),
           .results = results});
}

std::size_t LevelCopy::bytes() const {
  return arrays_.bytes() + steps_.size() * sizeof(Step) + block_columns_.size() * sizeof(Span);
}

}  // namespace quartet::detail
