#include "runtime/device/slice_values.h"

#include <bitset>
#include <span>

#include "runtime/formats/dag/pool.h"
#include "runtime/formats/value_coding.h"
#include "runtime/support/parts.h"

namespace quartet::device {
namespace {

// Threads take this many slices at a time, which share their lists of scalars.
constexpr std::size_t kChunkSlices = 1024;

Coding kernel_coding(formats::Coding coding) {
  switch (coding) {
    case formats::Coding::absent:
      return Coding::absent;
    case formats::Coding::same:
      return Coding::same;
    case formats::Coding::table:
      return Coding::table;
    case formats::Coding::single:
      return Coding::single;
    case formats::Coding::whole:
      break;
  }
  return Coding::whole;
}

template <class T>
void append_bytes(std::vector<std::byte>& to, const std::vector<T>& from) {
  const auto bytes = std::as_bytes(std::span(from));
  to.insert(to.end(), bytes.begin(), bytes.end());
}

bool has_scalars(const Slice& slice) { return (slice.flags & Slice::kScalars) != 0; }

std::size_t value_steps(const Slice& slice) {
  return slice.steps + (has_scalars(slice) ? 0U : slice.diagonals);
}

template <class T>
class ValueLayer {
 public:
  ValueLayer(const formats::MatrixView& matrix, const Slicing& slicing, const Team& team, SliceValues& laid)
      : matrix_(matrix), slicing_(slicing), team_(team), laid_(laid) {}

  // Finds the slices whose diagonals have scalars, and then where each slice's values go. Returns their
  // steps.
  std::size_t place() {
    std::vector<std::vector<T>> scalars(chunks());
    try_each(team_, chunks(), [&](std::int64_t chunk) {
      formats::dag::Pool<T> pool(scalars[chunk], kChunkSlices);
      for_slices_of(chunk, [&](std::size_t slice) { find_scalars(slice, pool); });
    });
    std::size_t steps = 0;
    for (std::int64_t chunk = 0; chunk < chunks(); ++chunk) {
      for_slices_of(chunk, [&](std::size_t number) {
        Slice& slice = laid_.slices[number];
        if (has_scalars(slice))
          slice.first_scalar += static_cast<std::uint32_t>(laid_.scalars.size() / sizeof(T));
        if (value_steps(slice) > 0) slice.first_value = static_cast<std::uint32_t>(steps);
        steps += value_steps(slice);
      });
      append_bytes(laid_.scalars, scalars[chunk]);
    }
    if (steps > UINT32_MAX) throw std::bad_array_new_length();
    return steps;
  }

  template <class Encode>
  void fill(std::size_t steps, const Encode& encode) {
    using Stored = decltype(encode(T()));
    laid_.values.resize(steps * kLanes * sizeof(Stored));
    try_each(team_, chunks(), [&](std::int64_t chunk) {
      for_slices_of(chunk, [&](std::size_t number) {
        const Slice& slice = laid_.slices[number];
        const auto put = [&](std::size_t step, std::size_t lane, std::int64_t entry) {
          const Stored stored = encode(value(entry));
          std::memcpy(&laid_.values[((slice.first_value + step) * kLanes + lane) * sizeof stored], &stored,
                      sizeof stored);
        };
        const std::size_t lines = value_steps(slice) - slice.steps;
        if (value_steps(slice) == 0) return;
        visit(
            number,
            [&](std::size_t diagonal, std::size_t lane, std::int64_t entry) {
              if (lines > 0) put(diagonal, lane, entry);
            },
            [&](std::size_t step, std::size_t lane, std::int64_t entry) { put(lines + step, lane, entry); });
      });
    });
  }

 private:
  std::int64_t chunks() const {
    return static_cast<std::int64_t>((laid_.slices.size() + kChunkSlices - 1) / kChunkSlices);
  }
  const T& value(std::int64_t entry) const { return static_cast<const T*>(matrix_.values)[entry]; }

  template <class Work>
  void for_slices_of(std::int64_t chunk, const Work& work) const {
    const std::size_t first = chunk * kChunkSlices, end = std::min(laid_.slices.size(), first + kChunkSlices);
    for (std::size_t slice = first; slice < end; ++slice) work(slice);
  }

  template <class OnDiagonal, class OnStep>
  void visit(std::size_t slice, const OnDiagonal& on_diagonal, const OnStep& on_step) const {
    for_each_slot(matrix_, slicing_.slices[slice], slicing_.origins[slice], slicing_.placements, on_diagonal,
                  on_step);
  }

  void find_scalars(std::size_t number, formats::dag::Pool<T>& pool) {
    Slice& slice = laid_.slices[number];
    if (slice.diagonals == 0) return;
    std::array<T, kMostDiagonals> scalars;
    std::bitset<kMostDiagonals> seen;
    bool are_constant = true;
    visit(
        number,
        [&](std::size_t diagonal, std::size_t /*lane*/, std::int64_t entry) {
          if (!seen[diagonal]) scalars[diagonal] = value(entry);
          seen[diagonal] = true;
          are_constant &= formats::have_same_bits(&scalars[diagonal], &value(entry), 1);
        },
        [](auto... /*on_step*/) {});
    if (!are_constant) return;
    slice.flags |= Slice::kScalars;
    slice.first_scalar = pool.intern(std::span(scalars).first(slice.diagonals));
  }

  const formats::MatrixView& matrix_;
  const Slicing& slicing_;
  const Team& team_;
  SliceValues& laid_;
};

}  // namespace

SliceValues lay_values(const formats::MatrixView& matrix, const Slicing& slicing, const Team& team) {
  SliceValues laid;
  laid.slices = slicing.slices;
  simd::visit_scalar(matrix.scalar, [&]<class T>(T /*zero*/) {
    const formats::ValueCoding<T> coding = formats::choose_coding<T>(matrix, team);
    laid.coding = kernel_coding(coding.coding);
    append_bytes(laid.table, coding.table);
    if (laid.coding == Coding::absent || laid.coding == Coding::same) return;
    ValueLayer<T> layer(matrix, slicing, team, laid);
    const std::size_t steps = layer.place();
    formats::visit_encoder(coding, [&](const auto& encode) { layer.fill(steps, encode); });
  });
  return laid;
}

}  // namespace quartet::device
