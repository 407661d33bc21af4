#include "runtime/formats/blocks/blocks.h"

#include "runtime/formats/by_part.h"

namespace quartet::formats {
namespace blocks {
namespace {

// Aligned, so that the threads of neighbouring parts do not share a cache line.
class alignas(simd::kCacheLine) Part {
 public:
  Part(const MatrixView& matrix, detail::Range rows, const Tuning& tuning) : kernel_(select_kernel(matrix)) {
    pack_pattern(matrix, rows, tuning, pattern_);
    const std::size_t size = value_bytes(matrix);
    if (size == 0) return;
    // The last node of a strip may reach past its rows.
    if (pattern_.reach > 0) partial_sums_ = {pattern_.reach, tuning.strip_rows + tuning.tallest, size};
    values_ = simd::Buffer<std::byte>((pattern_.values() + kValueSlack) * size);
    std::ranges::fill(values_.span().last(kValueSlack * size), std::byte{0});
    pack_values(matrix, pattern_, /*checks_pairs=*/false, values_.data());
  }

  void list_strips(std::vector<std::int64_t>& rows) const {
    for (const Start& start : std::span(pattern_.starts).subspan(1)) rows.push_back(start.row);
  }

  void multiply(std::size_t strip, const void* source, void* results) {
    kernel_(pattern_, values_.data(), partial_sums_, strip, source, results);
  }

  bool take_values(const MatrixView& matrix) {
    return matrix.values == nullptr || pack_values(matrix, pattern_, /*checks_pairs=*/true, values_.data());
  }

  void flatten(FlatCopy& flat) const {
    flat.add_strips(Arrays{flat.add(pattern_.starts), flat.add(pattern_.runs), flat.add(pattern_.narrow),
                           flat.add(pattern_.wide), flat.add(values_.span())},
                    pattern_.strips());
  }

  std::size_t bytes() const { return pattern_.bytes() + values_.bytes() + partial_sums_.bytes(); }

 private:
  Pattern pattern_;
  simd::Buffer<std::byte> values_;
  PartialSums partial_sums_;
  Kernel kernel_;
};

std::unique_ptr<Packed> pack(const MatrixView& matrix, const Team& team) {
  return pack_as(tune(matrix, team.threads()), matrix, team);
}

}  // namespace

std::unique_ptr<Packed> pack_as(const Tuning& tuning, const MatrixView& matrix, const Team& team) {
  const auto first_row = [&](std::int64_t part) {
    return first_row_of_part(matrix.offsets, kRowWeight, part, team.threads());
  };
  return std::make_unique<PackedByPart<Part>>(matrix, team, first_row, tuning);
}

}  // namespace blocks

Format blocks_format() { return {blocks::pack, blocks::estimate}; }

}  // namespace quartet::formats
