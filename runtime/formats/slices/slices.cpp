// slices: the format that suits a GPU. See quartet/layouts/slices.h.
#include "quartet/device/product.h"
#include "runtime/formats/cost_model.h"
#include "runtime/formats/flat_copy.h"
#include "runtime/formats/slices/general.h"
#include "runtime/formats/slices/ranking.h"
#include "runtime/formats/slices/values.h"
#include "runtime/simd/buffer.h"

namespace quartet::formats {
namespace slices {
namespace {

class PackedMatrix final : public Packed {
 public:
  PackedMatrix(const MatrixView& matrix, const Team& team)
      : ranking_(matrix, team),
        multiply_(simd::visit_kernel(matrix.semiring, matrix.scalar, []<class Ring, class T>() {
          return &PackedMatrix::multiply_as<Ring, T>;
        })) {
    simd::Buffer<std::byte> moved;
    const MatrixView ranked = ranking_.apply(matrix, team, moved);
    slicing_ = find_slices(ranked, team, ranking_.order().empty());
    piece_sums_ = simd::Buffer<std::byte>(slicing_.pieces * scalar_bytes(matrix.scalar));
    values_.store(ranked, slicing_, team);
    partition_ = partition_of(slicing_, matrix, team.threads());
  }

  void multiply(std::int64_t strip, const void* source, void* results) const override {
    (this->*multiply_)(strip, source, results);
  }

  std::span<const std::uint32_t> column_order() const override { return ranking_.order(); }

  void flatten(FlatCopy& flat) const override {
    flat.matrix = describe([&](const auto& array) { return address_of(flat.add(array)); });
    flat.items = static_cast<long>(slicing_.row_slices());
    flat.sums = flat.pieces = slicing_.pieces;
  }

  std::size_t bytes() const override {
    return slicing_.bytes() + values_.bytes() + piece_sums_.bytes() + partition_.bytes() + ranking_.bytes();
  }

 private:
  template <class Locate>
  FlatMatrix describe(const Locate& locate) const {
    return {FlatMatrix::Task::run,
            0,
            locate(values_.slices),
            locate(slicing_.columns),
            locate(values_.steps),
            locate(slicing_.diagonals),
            locate(values_.scalars),
            locate(values_.coding.table),
            address_of(piece_sums_.data()),
            0,
            static_cast<std::uint64_t>(values_.coding.coding),
            0,
            0,
            0,
            0};
  }

  // The thread plays a warp, as on LLVM's x86-64 device.
  template <class Ring, class T>
  void multiply_as(std::size_t strip, const void* source, void* results) const {
    const FlatMatrix matrix = describe([](const auto& array) { return address_of(array.data()); });
    const T* elements = static_cast<const T*>(source);
    const device::SliceProduct<T, Ring, const T*> product(matrix, elements);
    T* result = static_cast<T*>(results);
    for (std::size_t k = strip * kStripSlices;
         k < std::min(slicing_.row_slices(), (strip + 1) * kStripSlices); ++k) {
      const Slice& slice = values_.slices[k];
      const std::size_t pieces = (slice.flags & Slice::kSumsPieces) != 0 ? slice.first_value : 0;
      for (std::size_t piece = slice.first_column; piece < slice.first_column + pieces; ++piece)
        reinterpret_cast<T*>(piece_sums_.data())[piece] =
            product.multiply(values_.slices[slicing_.row_slices() + piece])[0];
      device::PerLane<T> sums = product.multiply(slice);
      for (std::uint32_t heads = slice.heads; heads != 0; heads &= heads - 1)
        *result++ = sums[std::countr_zero(heads)];
    }
  }

  bool take_values(const MatrixView& matrix, const Team& team) override {
    simd::Buffer<std::byte> moved;
    values_.store(ranking_.apply(matrix, team, moved), slicing_, team);
    return true;
  }

  Ranking ranking_;
  Slicing slicing_;
  simd::Buffer<std::byte> piece_sums_;
  void (PackedMatrix::*multiply_)(std::size_t strip, const void* source, void* results) const;
  Values values_;
};

// A device has no rival format, so the times are those of the host, which plays each warp a lane at a time.
Cost estimate(const MatrixView& matrix, int threads) {
  if (matrix.term != nullptr) return estimate_general(matrix);
  // Typical of irregular rows, with their padding and the slices' own bytes. Diagonals take less.
  constexpr double kSlotsPerEntry = 1.2;
  const std::size_t index_bytes = matrix.columns < UINT16_MAX ? sizeof(std::uint16_t) : sizeof(std::uint32_t);
  Cost cost = unpromising_cost(matrix, threads);
  cost.bytes = static_cast<std::size_t>(
      kSlotsPerEntry *
      static_cast<double>(matrix.column.size() * (index_bytes + forecast_value_bytes(matrix))));
  return cost;
}

std::unique_ptr<Packed> pack(const MatrixView& matrix, const Team& team) {
  return matrix.term != nullptr ? pack_general(matrix, team) : make_packed<PackedMatrix>(matrix, team);
}

}  // namespace
}  // namespace slices

Format slices_format() {
  return {.pack = slices::pack, .estimate = slices::estimate, .suits = Target::device};
}

}  // namespace quartet::formats
