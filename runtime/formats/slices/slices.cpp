// slices: the format that suits a GPU. See quartet/layouts/slices.h.
#include <bitset>

#include "quartet/device/product.h"
#include "runtime/formats/cost_model.h"
#include "runtime/formats/dag/pool.h"
#include "runtime/formats/flat_copy.h"
#include "runtime/formats/slices/ranking.h"
#include "runtime/formats/slices/slicing.h"
#include "runtime/simd/buffer.h"
#include "runtime/support/parts.h"

namespace quartet::formats {
namespace slices {
namespace {

// Threads take this many slices at a time, which share their lists of scalars.
constexpr std::size_t kBatchSlices = 1024;
// On the host. More make fewer calls, and take more of the first-level cache for their results.
constexpr std::size_t kStripSlices = 32;

// The steps of values that come before those with columns.
std::size_t diagonal_steps(const Slice& slice) {
  return (slice.flags & Slice::kScalars) != 0 ? 0 : slice.diagonals;
}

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
    store_values(ranked, team);
    for (std::size_t part = 1, next = 0; std::cmp_less_equal(part, team.threads());
         ++part, partition_.end_part()) {
      const std::int64_t end =
          first_row_of_part(matrix.offsets, kRowWeight, static_cast<int>(part), team.threads());
      while (partition_.strip_rows.back() < end) {
        next += kStripSlices;
        partition_.strip_rows.push_back(next < row_slices() ? slices_[next].first_row : matrix.rows);
      }
    }
  }

  void multiply(std::int64_t strip, const void* source, void* results) const override {
    (this->*multiply_)(strip, source, results);
  }

  std::span<const std::uint32_t> column_order() const override { return ranking_.order(); }

  void flatten(FlatCopy& flat) const override {
    flat.matrix = describe([&](const auto& array) { return address_of(flat.add(array)); });
    flat.items = static_cast<long>(row_slices());
    flat.sums = flat.pieces = slicing_.pieces;
  }

  std::size_t bytes() const override {
    return bytes_of(slices_, slicing_.origins, slicing_.placements, slicing_.columns, slicing_.diagonals,
                    values_, scalars_, coding_.table) +
           piece_sums_.bytes() + partition_.bytes() + ranking_.bytes();
  }

 private:
  std::size_t row_slices() const { return slices_.size() - slicing_.pieces; }

  template <class Locate>
  FlatMatrix describe(const Locate& locate) const {
    return {FlatMatrix::Task::run,
            0,
            locate(slices_),
            locate(slicing_.columns),
            locate(values_),
            locate(slicing_.diagonals),
            locate(scalars_),
            locate(coding_.table),
            address_of(piece_sums_.data()),
            0,
            static_cast<std::uint64_t>(coding_.coding),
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
    for (std::size_t k = strip * kStripSlices; k < std::min(row_slices(), (strip + 1) * kStripSlices); ++k) {
      const Slice& slice = slices_[k];
      const std::size_t pieces = (slice.flags & Slice::kSumsPieces) != 0 ? slice.first_value : 0;
      for (std::size_t piece = slice.first_column; piece < slice.first_column + pieces; ++piece)
        reinterpret_cast<T*>(piece_sums_.data())[piece] = product.multiply(slices_[row_slices() + piece])[0];
      device::PerLane<T> sums = product.multiply(slice);
      for (std::uint32_t heads = slice.heads; heads != 0; heads &= heads - 1)
        *result++ = sums[std::countr_zero(heads)];
    }
  }

  bool take_values(const MatrixView& matrix, const Team& team) override {
    simd::Buffer<std::byte> moved;
    store_values(ranking_.apply(matrix, team, moved), team);
    return true;
  }

  void store_values(const MatrixView& matrix, const Team& team) {
    coding_ = choose_coding(matrix, team);
    slices_.resize(slicing_.origins.size());
    std::ranges::transform(slicing_.origins, slices_.begin(), &Origin::slice);
    values_.clear();
    scalars_.clear();
    simd::visit_scalar(matrix.scalar, [&]<class T>(T) {
      visit_encoder<T>(coding_,
                       [&](const auto& encode) { fill<T>(matrix, team, place<T>(matrix, team), encode); });
    });
  }

  std::int64_t batches() const {
    return static_cast<std::int64_t>((slices_.size() + kBatchSlices - 1) / kBatchSlices);
  }
  auto numbers_in(std::size_t batch) const {
    return std::views::iota(batch * kBatchSlices, std::min(slices_.size(), (batch + 1) * kBatchSlices));
  }

  // Finds the slices whose diagonals have scalars, and then where each slice's values go. Returns their
  // steps.
  template <class T>
  std::size_t place(const MatrixView& matrix, const Team& team) {
    std::vector<std::vector<T>> scalars(batches());
    try_each(team, batches(), [&](std::int64_t batch) {
      dag::Pool<T> pool(scalars[batch], kBatchSlices);
      for (const std::size_t number : numbers_in(batch)) find_scalars(matrix, number, pool);
    });
    std::size_t steps = 0;
    for (std::int64_t batch = 0; batch < batches(); ++batch) {
      for (const std::size_t number : numbers_in(batch)) {
        Slice& slice = slices_[number];
        if ((slice.flags & Slice::kScalars) != 0)
          slice.first_scalar += static_cast<std::uint32_t>(scalars_.size() / sizeof(T));
        if (diagonal_steps(slice) + slice.steps > 0) slice.first_value = static_cast<std::uint32_t>(steps);
        steps += diagonal_steps(slice) + slice.steps;
      }
      const auto bytes = std::as_bytes(std::span(scalars[batch]));
      scalars_.insert(scalars_.end(), bytes.begin(), bytes.end());
    }
    if (steps > UINT32_MAX) throw std::bad_array_new_length();
    return steps;
  }

  template <class T>
  void find_scalars(const MatrixView& matrix, std::size_t number, dag::Pool<T>& pool) {
    Slice& slice = slices_[number];
    if (slice.diagonals == 0) return;
    std::array<T, kMostDiagonals> scalars;
    std::bitset<kMostDiagonals> seen;
    bool are_constant = true;
    const auto compare = [&](std::size_t diagonal, std::size_t /*lane*/, std::int64_t entry) {
      const T value = static_cast<const T*>(matrix.values)[entry];
      if (!seen[diagonal]) scalars[diagonal] = value;
      seen[diagonal] = true;
      are_constant &= bits_of(scalars[diagonal]) == bits_of(value);
    };
    for_each_slot(matrix, slicing_.origins[number], slicing_.placements, compare, [](auto... /*on_step*/) {});
    if (!are_constant) return;
    slice.flags |= Slice::kScalars;
    slice.first_scalar = pool.intern(std::span(scalars).first(slice.diagonals));
  }

  template <class T, class Encode>
  void fill(const MatrixView& matrix, const Team& team, std::size_t steps, const Encode& encode) {
    using Stored = decltype(encode(T()));
    values_.resize(steps * kLanes * sizeof(Stored));
    try_each(team, batches(), [&](std::int64_t batch) {
      for (const std::size_t number : numbers_in(batch)) {
        const Slice& slice = slices_[number];
        const std::size_t lines = diagonal_steps(slice);
        if (lines + slice.steps == 0) continue;
        Stored* const own =
            reinterpret_cast<Stored*>(values_.data()) + std::size_t{slice.first_value} * kLanes;
        const auto put = [&](std::size_t step, std::size_t lane, std::int64_t entry) {
          own[step * kLanes + lane] = encode(static_cast<const T*>(matrix.values)[entry]);
        };
        for_each_slot(
            matrix, slicing_.origins[number], slicing_.placements,
            [&](std::size_t diagonal, std::size_t lane, std::int64_t entry) {
              if (lines > 0) put(diagonal, lane, entry);
            },
            [&](std::size_t step, std::size_t lane, std::int64_t entry) { put(lines + step, lane, entry); });
      }
    });
  }

  Ranking ranking_;
  Slicing slicing_;
  simd::Buffer<std::byte> piece_sums_;
  void (PackedMatrix::*multiply_)(std::size_t strip, const void* source, void* results) const;
  ValueCoding coding_;
  std::vector<Slice> slices_;  // those of the slicing, completed
  std::vector<std::byte> values_, scalars_;
};

// A device has no rival format, so the times are those of the host, which plays each warp a lane at a time.
Cost estimate(const MatrixView& matrix, int threads) {
  // Typical of irregular rows, with their padding and the slices' own bytes. Diagonals take less.
  constexpr double kSlotsPerEntry = 1.2;
  const std::size_t index_bytes = matrix.columns < UINT16_MAX ? sizeof(std::uint16_t) : sizeof(std::uint32_t);
  Cost cost = unpromising_cost(matrix, threads);
  cost.bytes = static_cast<std::size_t>(
      kSlotsPerEntry *
      static_cast<double>(matrix.column.size() * (index_bytes + forecast_value_bytes(matrix))));
  return cost;
}

}  // namespace
}  // namespace slices

Format slices_format() { return {make_packed<slices::PackedMatrix>, slices::estimate, Target::device}; }

}  // namespace quartet::formats
