#include "runtime/formats/dag/dag.h"

#include "runtime/formats/cuts.h"
#include "runtime/formats/dag/estimate.h"
#include "runtime/formats/dag/kernel.h"
#include "runtime/formats/spans.h"
#include "runtime/simd/semiring.h"
#include "runtime/support/parts.h"

namespace quartet::formats::dag {
namespace {

template <class T>
class PackedMatrix final : public CutMatrix {
 public:
  PackedMatrix(const MatrixView& matrix, const Team& team)
      : CutMatrix(aligned_cuts(matrix.offsets, kStripRows, team.threads())),
        parts_(team.threads()),
        kernel_(select_kernel<T>(matrix.semiring)) {
    const detail::Span readable =
        span_of({matrix.column.data(), sizeof(std::uint32_t), false}, {0, std::ssize(matrix.column)}, team);
    const auto first_row = [&](std::int64_t part) { return cuts_.strip_rows[cuts_.part_strips[part]]; };
    try_each(team, std::ssize(parts_), [&](std::int64_t part) {
      parts_[part].pattern = pack_pattern(matrix, first_row(part), first_row(part + 1), readable);
      parts_[part].values.pack(matrix, parts_[part].pattern);
    });
  }

  void multiply(std::int64_t strip, const void* source, void* results) const override {
    const auto [number, strip_in_part] = cuts_.locate(strip);
    const Part& part = parts_[number];
    kernel_(part.pattern, part.values, strip_in_part, static_cast<const T*>(source),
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
    std::size_t total = cuts_.bytes();
    for (const Part& part : parts_) total += part.pattern.bytes() + part.values.bytes();
    return total;
  }

 private:
  // Aligned, so that threads that pack neighbouring parts do not share a cache line.
  struct alignas(simd::kCacheLine) Part {
    Pattern pattern;
    Values<T> values;
  };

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
