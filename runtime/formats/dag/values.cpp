#include "runtime/formats/dag/values.h"

#include <bit>
#include <complex>
#include <functional>

#include "runtime/formats/dag/pool.h"

namespace quartet::formats::dag {
namespace {

// Hashing is wasted where no line repeats. After this many misses in a row, lines are looked up only
// in one stretch of slices in kRest, until one is found again.
constexpr std::size_t kPatience = 4096;
constexpr std::size_t kStretch = 256;
constexpr std::size_t kRest = 16;

template <class T>
bool is_one_value(const Line<T>& line) {
  return have_same_bits(line.data(), line.data() + 1, kSliceRows - 1);
}

template <class T>
void fill_dead_lanes(Line<T>& line, LaneMask live) {
  const T first = line[std::countr_zero(live)];
  for (LaneMask dead = ~live; dead != 0; dead &= dead - 1) line[std::countr_zero(dead)] = first;
}

// Whether the live lanes of `line` are those of `head` from `shift` on, followed by those of `tail`.
template <class T>
bool is_spliced_from(const Line<T>& line, LaneMask live, const T* head, const T* tail, std::size_t shift) {
  const std::size_t cut = kSliceRows - shift;
  if (live == kAllLanes) {
    return have_same_bits(line.data(), head + shift, cut) && have_same_bits(line.data() + cut, tail, shift);
  }
  for (; live != 0; live &= live - 1) {
    const std::size_t lane = std::countr_zero(live);
    if (!have_same_bits(&line[lane], lane < cut ? &head[lane + shift] : &tail[lane - cut], 1)) return false;
  }
  return true;
}

template <class T>
class ValuePacker {
 public:
  ValuePacker(const MatrixView& matrix, const Pattern& pattern, Values<T>& values)
      : matrix_(matrix),
        pattern_(pattern),
        values_(values),
        scalar_pool_(values.scalars, pattern.slices.size()),
        number_pool_(values.line_numbers, pattern.slices.size()),
        line_index_(pattern.diagonal_uses) {}

  void add_slice() {
    const auto diagonals = pattern_.diagonals_of(slice());
    transpose(diagonals);
    if (std::ranges::all_of(lines_, is_one_value<T>)) {
      scalars_.clear();
      for (const Line<T>& line : lines_) scalars_.push_back(line.front());
      values_.slices.push_back({scalar_pool_.intern(scalars_), true});
    } else {
      number_lines(diagonals);
      values_.slices.push_back({number_pool_.intern(numbers_), false});
    }
  }

 private:
  std::size_t slice() const { return values_.slices.size(); }

  void transpose(std::span<const Diagonal> diagonals) {
    const T* const given = static_cast<const T*>(matrix_.values);
    lines_.resize(diagonals.size());
    follow(
        &pattern_.placements[pattern_.first_place[slice()]], &matrix_.offsets[pattern_.first_row_of(slice())],
        pattern_.rows_of(slice()),
        [&](Place number, std::size_t lane, std::size_t lanes, std::int64_t entry, std::size_t stride) {
          T* const to = &lines_[number][lane];
#pragma GCC unroll 4
          for (std::size_t k = 0; k < lanes; ++k) to[k] = given[entry + k * stride];
        },
        [&](std::size_t /*lane*/, std::int64_t entry, std::int64_t end) {
          values_.loose.insert(values_.loose.end(), given + entry, given + end);
        });
    for (std::size_t k = 0; k < lines_.size(); ++k) fill_dead_lanes(lines_[k], diagonals[k].live);
  }

  void number_lines(std::span<const Diagonal> diagonals) {
    numbers_.clear();
    seems_symmetric_ = true;
    const bool looks_up = misses_ < kPatience || slice() / kStretch % kRest == 0;
    for (std::size_t k = 0; k < lines_.size(); ++k) {
      if ((looks_up && add_as_known(lines_[k])) || add_as_mirrored(diagonals[k], lines_[k])) continue;
      numbers_.push_back(values_.lines.add(lines_[k]));
      if (looks_up) line_index_.remember(numbers_.back());
    }
  }

  bool add_as_known(std::span<const T> line) {
    const auto known = line_index_.find(line, [&](std::uint32_t number) {
      return have_same_bits(values_.lines[number], line.data(), kSliceRows);
    });
    misses_ = known ? 0 : misses_ + 1;
    if (known) numbers_.push_back(*known);
    return known.has_value();
  }

  // Only values are compared, so any amount of symmetry is found, and none is assumed.
  bool add_as_mirrored(Diagonal diagonal, const Line<T>& line) {
    const std::int64_t mirror_row = pattern_.first_row_of(slice()) + diagonal.offset - pattern_.first_row;
    if (diagonal.offset >= 0 || mirror_row < 0 || !seems_symmetric_) return false;
    const std::size_t shift = mirror_shift(diagonal);
    const std::int64_t offset = -std::int64_t{diagonal.offset};
    const auto head = line_above(mirror_row / kSliceRows, offset);
    const auto tail = shift == 0 ? head : line_above(mirror_row / kSliceRows + 1, offset);
    if (!head || !tail) return false;
    seems_symmetric_ =
        is_spliced_from(line, diagonal.live, values_.lines[*head], values_.lines[*tail], shift);
    if (!seems_symmetric_) return false;
    numbers_.push_back(*head | kMirrored);
    numbers_.push_back(*tail);
    values_.has_mirrors = true;
    return true;
  }

  // The line of a diagonal above the main one. These come first in a slice, and have one number each.
  std::optional<std::uint32_t> line_above(std::size_t in_slice, std::int64_t offset) const {
    const auto diagonals = pattern_.diagonals_of(in_slice);
    const auto found = std::ranges::lower_bound(diagonals, offset, std::greater(), &Diagonal::offset);
    if (found == diagonals.end() || found->offset != offset) return std::nullopt;
    const std::size_t k = found - diagonals.begin();
    if (in_slice == slice()) return numbers_[k];
    const SliceValues list = values_.slices[in_slice];
    if (list.are_scalars) return std::nullopt;
    return values_.line_numbers[list.first + k];
  }

  const MatrixView& matrix_;
  const Pattern& pattern_;
  Values<T>& values_;
  Pool<T> scalar_pool_;
  Pool<std::uint32_t> number_pool_;
  ContentIndex line_index_;
  std::size_t misses_ = 0;
  // Of the slice in hand.
  std::vector<Line<T>> lines_;
  std::vector<T> scalars_;
  std::vector<std::uint32_t> numbers_;
  bool seems_symmetric_ = true;
};

}  // namespace

template <class T>
void Values<T>::pack(const MatrixView& matrix, const Pattern& pattern) {
  slices.clear();
  scalars.clear();
  line_numbers.clear();
  loose.clear();
  has_mirrors = false;
  if (matrix.values == nullptr) return;
  slices.reserve(pattern.slices.size());
  loose.reserve(pattern.loose_columns.size());
  lines.open(pattern.diagonal_uses);
  ValuePacker<T> packer(matrix, pattern, *this);
  while (slices.size() < pattern.slices.size()) packer.add_slice();
  lines.close();
}

template <class T>
std::size_t Values<T>::bytes() const {
  return bytes_of(slices, scalars, line_numbers, loose) + lines.bytes();
}

template struct Values<float>;
template struct Values<double>;
template struct Values<std::complex<float>>;
template struct Values<std::complex<double>>;

}  // namespace quartet::formats::dag
