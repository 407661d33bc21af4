#include "runtime/formats/slices/values.h"

#include <bitset>
#include <ranges>

#include "runtime/formats/dag/pool.h"
#include "runtime/support/parts.h"

namespace quartet::formats::slices {
namespace {

// Threads take this many slices at a time, which share their lists of scalars.
constexpr std::size_t kBatchSlices = 1024;

class ValueStorer {
 public:
  ValueStorer(const Slicing& slicing, Values& values)
      : slicing_(slicing),
        coding_(values.coding),
        slices_(values.slices),
        values_(values.steps),
        scalars_(values.scalars) {}

  void run(const MatrixView& matrix, const Team& team) {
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

 private:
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

  const Slicing& slicing_;
  ValueCoding& coding_;
  std::vector<Slice>& slices_;
  std::vector<std::byte>&values_, &scalars_;
};

}  // namespace

void Values::store(const MatrixView& matrix, const Slicing& slicing, const Team& team) {
  ValueStorer(slicing, *this).run(matrix, team);
}

}  // namespace quartet::formats::slices
