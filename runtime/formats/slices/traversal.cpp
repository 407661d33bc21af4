#include "runtime/formats/slices/traversal.h"

#include <cmath>
#include <cstring>

#include "quartet/general_product.h"
#include "runtime/support/parts.h"

namespace quartet::formats::slices {
namespace {

using detail::LaneArray;
static_assert(kLanes == kQuartetSliceLanes);

// Steps are decoded in *batches*, which have room for this many steps, and for as many of one value.
constexpr int kBatchSteps = kQuartetMostValues;

// In steps of narrow columns.
std::size_t place_of_step(const Slice& slice, int step) {
  return slice.first_column + std::size_t{(slice.flags & Slice::kNarrow) != 0 ? 1U : 2U} * step;
}

// Returns the live lanes.
template <class Stored>
std::uint32_t replace_padding(std::uint16_t* step) {
  constexpr Stored kPadding = std::numeric_limits<Stored>::max();
  LaneArray<Stored> columns;
  std::memcpy(columns, step, sizeof columns);
  std::uint32_t live = 0;
  for (int lane = 0; lane < kLanes; ++lane) live |= columns[lane] != kPadding ? 1U << lane : 0;
  if (live == 0 || live == dag::kAllLanes) return live;
  std::ranges::replace(columns, kPadding, Stored{columns[std::countr_zero(live)]});
  std::memcpy(step, columns, sizeof columns);
  return live;
}

template <class T>
class Traversal : QuartetSlice {
 public:
  Traversal(const GeneralCopy& copy, const TermSource& source)
      : QuartetSlice(),
        copy_(copy),
        source_(source),
        planes_(static_cast<int>(copy.planes.size())),
        most_steps_(kBatchSteps / std::max(planes_, 1)) {
    steps = steps_.data();
  }

  // Returns where the next slice's results go.
  std::byte* run(std::size_t number, std::byte* results) {
    const Slice& slice = copy_.slicing.origins[number].slice;
    const bool has_pieces = (slice.flags & Slice::kSumsPieces) != 0;
    number_ = has_pieces ? copy_.slicing.row_slices() + slice.first_column : number;
    end_number_ = number_ + (has_pieces ? slice.first_value : 1);
    next_step_ = 0;
    heads = slice.heads;
    find_counters(slice, copy_.filled_rows[number]);
    take_batch(this);
    source_.term->run_slice(source_.context, this, results);
    return results + std::ptrdiff_t{std::popcount(slice.heads)} * source_.term->result_bytes;
  }

 private:
  void find_counters(const Slice& slice, std::uint32_t filled) {
    first_counter = source_.rows.counter(slice.first_row);
    counters = nullptr;
    if (filled == 0 || (filled == dag::kAllLanes && source_.rows.step == 1)) return;
    counters = counters_;
    const int spare = std::countr_zero(filled);
    for (int lane = 0, row = -1; lane < kLanes; ++lane) {
      row += static_cast<int>(slice.heads >> lane & 1);
      counters_[lane] =
          source_.rows.counter(long{slice.first_row} + ((filled >> row & 1) != 0 ? row : spare));
    }
  }

  QUARTET_VECTOR_TARGET [[gnu::flatten]] static void take_batch(QuartetSlice* slice) {
    auto& self = static_cast<Traversal&>(*slice);
    const Slice& own = self.copy_.slicing.origins[self.number_].slice;
    const int first = self.next_step_, all = own.diagonals + own.steps;
    const int count = std::min(all - first, self.most_steps_);
    self.step_count = 0;
    for (int step = first; step < first + count; ++step) {
      QuartetStep& made = self.steps_[self.step_count];
      step < own.diagonals ? self.decode_diagonal(own, step, made)
                           : self.decode_columns(own, step - own.diagonals, made);
      const int slot = self.step_count * self.planes_;
      made.values = &self.values_[slot];
      for (int plane = 0; plane < self.planes_; ++plane)
        self.values_[slot + plane] = self.decode_values(self.copy_.planes[plane], step, slot + plane);
      self.step_count += made.live != 0 ? 1 : 0;
    }
    self.next_step_ = first + count < all ? first + count : 0;
    self.number_ += self.next_step_ == 0 ? 1 : 0;
    self.take_more_steps = self.number_ < self.end_number_ ? take_batch : nullptr;
  }

  void decode_diagonal(const Slice& slice, int number, QuartetStep& step) const {
    const auto [offset, live] = copy_.slicing.diagonals[slice.first_diagonal + number];
    // The offset is right only modulo 2^32, and only a live lane's column surely fits in 32 bits.
    const auto lane = static_cast<std::uint32_t>(std::countr_zero(live));
    const std::uint32_t column = slice.first_row + lane + static_cast<std::uint32_t>(offset);
    step = {source_.column_base + column - lane, nullptr, nullptr, live};
  }

  void decode_columns(const Slice& slice, int number, QuartetStep& step) {
    const bool is_narrow = (slice.flags & Slice::kNarrow) != 0;
    const std::size_t place = place_of_step(slice, number);
    const std::uint16_t* const stored = &copy_.slicing.columns[place * kLanes];
    std::uint32_t* const columns = columns_[step_count];
    is_narrow ? decode(stored, columns, std::identity())
              : void(std::memcpy(columns, stored, sizeof columns_[0]));
    step = {source_.column_base + slice.lowest_column, columns, nullptr, copy_.live_lanes[place]};
  }

  const T* decode_values(const Values& plane, int step, int slot) {
    const Slice& slice = plane.slices[number_];
    const auto* const table = reinterpret_cast<const T*>(plane.coding.table.data());
    if (plane.coding.coding == Coding::same) return repeated(table[0], slot);
    if (step < slice.diagonals && diagonal_steps(slice) == 0)
      return repeated(reinterpret_cast<const T*>(plane.scalars.data())[slice.first_scalar + step], slot);
    const std::size_t first = (slice.first_value + diagonal_steps(slice) + step - slice.diagonals) * kLanes;
    if (plane.coding.coding == Coding::whole) return reinterpret_cast<const T*>(plane.steps.data()) + first;
    is_repeated_[slot] = false;
    if (plane.coding.coding == Coding::single) {
      decode(reinterpret_cast<const float*>(plane.steps.data()) + first, decoded_[slot], std::identity());
    } else {
      decode(reinterpret_cast<const std::uint8_t*>(plane.steps.data()) + first, decoded_[slot],
             [table](std::uint8_t code) { return table[code]; });
    }
    return decoded_[slot];
  }

  template <class Stored, class Value, class Decode>
  static void decode(const Stored* __restrict stored, Value* __restrict values, Decode value_of) {
    QUARTET_INDEPENDENT_LANES
    for (int lane = 0; lane < kLanes; ++lane) values[lane] = value_of(stored[lane]);
  }

  // In a stencil, the slice before has mostly left the same value in the same slot.
  const T* repeated(T value, int slot) {
    if (!std::exchange(is_repeated_[slot], true) || bits_of(decoded_[slot][0]) != bits_of(value))
      std::ranges::fill(decoded_[slot], value);
    return decoded_[slot];
  }

  const GeneralCopy& copy_;
  const TermSource& source_;
  const int planes_, most_steps_;
  // What is left of the rows in hand: their slice, or the pieces of one.
  std::size_t number_ = 0, end_number_ = 0;
  int next_step_ = 0;

  std::array<QuartetStep, kBatchSteps> steps_;
  std::array<const void*, kBatchSteps> values_;
  std::array<bool, kBatchSteps> is_repeated_ = {};
  LaneArray<long> counters_;
  alignas(64) LaneArray<std::uint32_t> columns_[kBatchSteps];
  alignas(64) LaneArray<T> decoded_[kBatchSteps];
};

template <class T>
QUARTET_VECTOR_TARGET void replace_by_roots(LaneArray<T>& lanes) {
  for (T& lane : lanes) lane = std::sqrt(lane);
}

}  // namespace

GeneralCopy::GeneralCopy(const MatrixView& matrix, const Team& team)
    : slicing(find_slices(matrix, team, true)),
      filled_rows(slicing.row_slices()),
      live_lanes(slicing.columns.size() / kLanes) {
  for_each_share(team, std::ssize(slicing.origins), [&](auto share) {
    for (std::int64_t number = share.first; number < share.end; ++number) {
      const auto& [slice, first_row, piece_entry, placement] = slicing.origins[number];
      for (int row = 0; piece_entry < 0 && row < std::popcount(slice.heads); ++row)
        filled_rows[number] |= columns_of(matrix, first_row + row).empty() ? 0 : 1U << row;
      const auto replace = (slice.flags & Slice::kNarrow) != 0 ? replace_padding<std::uint16_t>
                                                               : replace_padding<std::uint32_t>;
      for (int step = 0; step < slice.steps; ++step) {
        const std::size_t place = place_of_step(slice, step);
        live_lanes[place] = replace(&slicing.columns[place * kLanes]);
      }
    }
  });
}

template <class T>
void run_slices(const GeneralCopy& copy, std::size_t first, std::size_t end, const TermSource& source,
                void* results) {
  Traversal<T> traversal(copy, source);
  auto* next = static_cast<std::byte*>(results);
  for (std::size_t number = first; number < end; ++number) next = traversal.run(number, next);
}

template void run_slices<float>(const GeneralCopy&, std::size_t, std::size_t, const TermSource&, void*);
template void run_slices<double>(const GeneralCopy&, std::size_t, std::size_t, const TermSource&, void*);

}  // namespace quartet::formats::slices

void quartet::detail::take_roots(LaneArray<float>& lanes) { formats::slices::replace_by_roots(lanes); }
void quartet::detail::take_roots(LaneArray<double>& lanes) { formats::slices::replace_by_roots(lanes); }
