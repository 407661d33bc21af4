#include "runtime/formats/dag/values.h"

#include <bit>
#include <complex>
#include <functional>

#include "runtime/formats/dag/pool.h"

namespace quartet::formats::dag {
namespace {

template <class T>
bool have_same_bits(const T* left, const T* right, std::size_t count) {
  return std::memcmp(left, right, count * sizeof(T)) == 0;
}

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
bool is_spliced_from(const Line<T>& line, LaneMask live, const Line<T>& head, const Line<T>& tail,
                     std::size_t shift) {
  const std::size_t cut = kSliceRows - shift;
  if (live == kAllLanes) {
    return have_same_bits(line.data(), head.data() + shift, cut) &&
           have_same_bits(line.data() + cut, tail.data(), shift);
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
        line_pool_(values.lines, pattern.diagonal_uses) {}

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
    for (std::size_t k = 0; k < lines_.size(); ++k) {
      const std::span line(&lines_[k], 1);
      if (const auto known = line_pool_.find(line)) {
        numbers_.push_back(*known);
      } else if (!add_as_mirrored(diagonals[k], lines_[k])) {
        numbers_.push_back(line_pool_.add(line));
      }
    }
  }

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
    if (seems_symmetric_) numbers_.insert(numbers_.end(), {*head | kMirrored, *tail});
    return seems_symmetric_;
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
  Pool<std::vector<T>> scalar_pool_;
  Pool<std::vector<std::uint32_t>> number_pool_;
  Pool<std::pmr::vector<Line<T>>> line_pool_;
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
  lines.clear();
  loose.clear();
  if (matrix.values == nullptr) return;
  slices.reserve(pattern.slices.size());
  loose.reserve(pattern.loose_columns.size());
  // Room that no line takes is never touched, so it costs only addresses.
  lines.reserve(pattern.diagonal_uses + 2);
  lines.emplace_back();
  ValuePacker<T> packer(matrix, pattern, *this);
  while (slices.size() < pattern.slices.size()) packer.add_slice();
  lines.emplace_back();
  if (lines.size() < lines.capacity() / 4) lines.shrink_to_fit();
}

template <class T>
std::size_t Values<T>::bytes() const {
  return bytes_of(slices, scalars, line_numbers, lines, loose);
}

template struct Values<float>;
template struct Values<double>;
template struct Values<std::complex<float>>;
template struct Values<std::complex<double>>;

}  // namespace quartet::formats::dag
