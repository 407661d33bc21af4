#include "runtime/formats/dag/dag.h"

#include <algorithm>

#include "runtime/formats/csr/kernels.h"
#include "runtime/formats/cuts.h"
#include "runtime/formats/dag/estimate.h"
#include "runtime/formats/dag/kernel.h"
#include "runtime/formats/dag/pool.h"
#include "runtime/simd/semiring.h"
#include "runtime/support/parts.h"

namespace quartet::formats::dag {
namespace {

detail::Span columns_in_use(const MatrixView& matrix, const Team& team) {
  std::vector<detail::Span> spans(team.threads());
  for_each_share(team, std::ssize(matrix.column), [&](auto share) {
    spans[share.number] =
        csr::index_span({matrix.column.data(), sizeof(std::uint32_t), false}, share.first, share.end);
  });
  detail::Span all;
  for (const detail::Span& span : spans) all = {std::min(all.low, span.low), std::max(all.high, span.high)};
  return all;
}

template <class T>
class PackedMatrix final : public Packed {
 public:
  PackedMatrix(const MatrixView& matrix, const Team& team)
      : cuts_(aligned_cuts(matrix.offsets, kStripRows, team.threads())),
        parts_(team.threads()),
        kernel_(select_kernel<T>(matrix.semiring)) {
    const detail::Span readable = columns_in_use(matrix, team);
    const auto first_row = [&](std::int64_t part) { return cuts_.strip_rows[cuts_.part_strips[part]]; };
    try_each(team, std::ssize(parts_), [&](std::int64_t part) {
      parts_[part].pattern = pack_pattern(matrix, first_row(part), first_row(part + 1), readable);
      parts_[part].values.pack(matrix, parts_[part].pattern);
    });
  }

  std::span<const std::int64_t> strip_rows() const override { return cuts_.strip_rows; }
  std::span<const std::int64_t> part_strips() const override { return cuts_.part_strips; }
  std::span<const std::uint32_t> column_order() const override { return {}; }

  void multiply(std::int64_t strip, const void* source, void* results) const override {
    const auto first_strip = std::ranges::upper_bound(cuts_.part_strips, strip) - 1;
    const Part& part = parts_[first_strip - cuts_.part_strips.begin()];
    kernel_(part.pattern, part.values, strip - *first_strip, static_cast<const T*>(source),
            static_cast<T*>(results));
  }

  bool refresh(const MatrixView& matrix, const Team& team) override {
    try {
      try_each(team, std::ssize(parts_),
               [&](std::int64_t part) { parts_[part].values.pack(matrix, parts_[part].pattern); });
      return true;
    } catch (const std::bad_alloc&) {
      return false;
    }
  }

  std::size_t bytes() const override {
    std::size_t total = bytes_of(cuts_.strip_rows, cuts_.part_strips);
    for (const Part& part : parts_) total += part.pattern.bytes() + part.values.bytes();
    return total;
  }

 private:
  // Aligned, so that threads that pack neighbouring parts do not share a cache line.
  struct alignas(simd::kCacheLine) Part {
    Pattern pattern;
    Values<T> values;
  };

  Cuts cuts_;
  std::vector<Part> parts_;
  Kernel<T> kernel_;
};

std::unique_ptr<Packed> pack(const MatrixView& matrix, const Team& team) {
  return simd::visit_scalar(matrix.scalar, [&]<class T>(T) -> std::unique_ptr<Packed> {
    return std::make_unique<PackedMatrix<T>>(matrix, team);
  });
}

}  // namespace

Format format() { return {.name = "dag", .supports = simd::is_defined, .estimate = estimate, .pack = pack}; }

}  // namespace quartet::formats::dag
