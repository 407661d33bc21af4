#include "runtime/formats/blocks/blocks.h"

#include <algorithm>
#include <atomic>

#include "runtime/formats/blocks/kernel.h"
#include "runtime/formats/blocks/values.h"
#include "runtime/formats/cuts.h"

namespace quartet::formats::blocks {
namespace {

template <class T>
class PackedMatrix final : public CutMatrix {
 public:
  PackedMatrix(const Tuning& tuning, const MatrixView& matrix, const Team& team)
      : parts_(team.threads()), kernel_(select_kernel<T>(matrix.semiring)) {
    const auto first_row = [&](std::int64_t part) {
      return first_row_of_part(matrix.offsets, kRowWeight, static_cast<int>(part), team.threads());
    };
    try_each(team, team.threads(), [&](std::int64_t number) {
      Part& part = parts_[number];
      pack_pattern(matrix, {first_row(number), first_row(number + 1)}, tuning, part.pattern);
      if (matrix.values == nullptr) return;
      // The last node of a strip may reach past its rows.
      if (part.pattern.reach > 0) part.carry = {part.pattern.reach, tuning.strip_rows + tuning.tallest};
      part.values = simd::Buffer<T>(part.pattern.values() + kValueSlack);
      std::ranges::fill(part.values.span().last(kValueSlack), T());
      pack_values(matrix, part.pattern, /*checks_twins=*/false, part.values.data());
    });
    for (const Part& part : parts_) {
      for (const Start& start : std::span(part.pattern.starts).subspan(1))
        cuts_.strip_rows.push_back(start.row);
      cuts_.end_part();
    }
  }

  void multiply(std::int64_t strip, const void* source, void* results) const override {
    const auto [number, strip_in_part] = cuts_.locate(strip);
    const Part& part = parts_[number];
    kernel_(part.pattern, part.values.data(), part.carry, strip_in_part, static_cast<const T*>(source),
            static_cast<T*>(results));
  }

  bool refresh(const MatrixView& matrix, const Team& team) override {
    if (matrix.values == nullptr) return true;
    std::atomic<bool> twins_hold = true;
    team.for_each(std::ssize(parts_), [&](std::int64_t number) {
      const Part& part = parts_[number];
      if (!pack_values(matrix, part.pattern, /*checks_twins=*/true, part.values.data())) twins_hold = false;
    });
    return twins_hold;
  }

  std::size_t bytes() const override {
    std::size_t total = cuts_.bytes();
    for (const Part& part : parts_) total += part.pattern.bytes() + part.values.bytes() + part.carry.bytes();
    return total;
  }

 private:
  // Aligned, so that the threads of neighbouring parts do not share a cache line.
  struct alignas(simd::kCacheLine) Part {
    Pattern pattern;
    simd::Buffer<T> values;
    mutable Carry<T> carry;
  };

  std::vector<Part> parts_;
  Kernel<T> kernel_;
};

std::unique_ptr<Packed> pack(const MatrixView& matrix, const Team& team) {
  return pack_as(tune(matrix, team.threads()), matrix, team);
}

}  // namespace

std::unique_ptr<Packed> pack_as(const Tuning& tuning, const MatrixView& matrix, const Team& team) {
  return simd::visit_scalar(matrix.scalar, [&]<class T>(T) -> std::unique_ptr<Packed> {
    return std::make_unique<PackedMatrix<T>>(tuning, matrix, team);
  });
}

Format format() {
  return {.name = "blocks", .supports = simd::is_defined, .estimate = estimate, .pack = pack};
}

}  // namespace quartet::formats::blocks
