#include "runtime/formats/dag/values.h"

#include <bit>
#include <complex>
#include <functional>
#include <utility>

#include "runtime/formats/dag/pool.h"
#include "runtime/formats/read_ahead.h"
#include "runtime/formats/symmetry.h"

namespace quartet::formats::dag {
namespace {

// Hashing is wasted where no line repeats. After this many misses in a row, lines are looked up only
// in one stretch of slices in kRest, until one is found again.
constexpr std::size_t kPatience = 4096;
constexpr std::size_t kStretch = 256;
constexpr std::size_t kRest = 16;
// More than most slices have.
constexpr std::size_t kBytesAhead = 16 << 10;

template <class T>
bool is_one_value(const Line<T>& line) {
  return have_same_bits(line.data(), line.data() + 1, kSliceRows - 1);
}

template <class T>
void fill_dead_lanes(Line<T>& line, LaneMask live) {
  const T first = line[std::countr_zero(live)];
  for (LaneMask dead = ~live; dead != 0; dead &= dead - 1) line[std::countr_zero(dead)] = first;
}

// Whether the k-th of `upper` and of `lower` have the same bits, for each lane k of `lanes`.
template <class T>
bool lanes_agree(const T* upper, const T* lower, LaneMask lanes) {
  while (lanes != 0) {
    const int first = std::countr_zero(lanes);
    if (!have_same_bits(upper + first, lower + first, std::countr_one(lanes >> first))) return false;
    lanes &= lanes + (LaneMask{1} << first);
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
        line_index_(pattern.diagonal_uses),
        ahead_(matrix.values, sizeof(T), matrix.offsets[pattern.first_row] + kBytesAhead / sizeof(T)) {
    first_use_.reserve(pattern.slices.size() + 1);
  }

  void add_slice() {
    const auto diagonals = pattern_.diagonals_of(slice());
    first_use_.push_back(paired_.size());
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

  // A slice's partners are known only once the slices within reach below it have been added.
  void list_pairs() {
    if (reach_ == 0) return;
    values_.partial_sums = PartialSums<T>(reach_);
    first_use_.push_back(paired_.size());
    Pool<LaneMask> pool(values_.pair_masks, pattern_.slices.size());
    for (std::size_t k = 0; k < pattern_.slices.size(); ++k) {
      values_.first_pair_mask.push_back(
          pool.intern({paired_.data() + first_use_[k], paired_.data() + first_use_[k + 1]}));
    }
  }

 private:
  // Some lanes of a diagonal above the main one.
  struct Partners {
    std::size_t use = 0;
    LaneMask lanes = 0;
  };

  std::size_t slice() const { return values_.slices.size(); }

  void transpose(std::span<const Diagonal> diagonals) {
    const T* const given = static_cast<const T*>(matrix_.values);
    lines_.resize(diagonals.size());
    follow(
        &pattern_.placements[pattern_.first_place[slice()]], &matrix_.offsets[pattern_.first_row_of(slice())],
        pattern_.rows_of(slice()),
        [&](Place number, std::size_t lane, std::size_t lanes, std::int64_t entry, std::size_t stride) {
          ahead_.advance(lanes);
          T* const to = &lines_[number][lane];
#pragma GCC unroll 4
          for (std::size_t k = 0; k < lanes; ++k) to[k] = given[entry + k * stride];
        },
        [&](std::size_t /*lane*/, std::int64_t entry, std::int64_t end) {
          ahead_.advance(end - entry);
          values_.loose.insert(values_.loose.end(), given + entry, given + end);
        });
    for (std::size_t k = 0; k < lines_.size(); ++k) fill_dead_lanes(lines_[k], diagonals[k].live);
  }

  void number_lines(std::span<const Diagonal> diagonals) {
    lines_of_last_slice_ = numbers_.size();
    numbers_.clear();
    paired_.resize(paired_.size() + lines_.size());
    seems_symmetric_ = !matrix_.is_for_flattening;
    const bool looks_up = misses_ < kPatience || slice() / kStretch % kRest == 0;
    for (std::size_t k = 0; k < lines_.size(); ++k) {
      // Where lines repeat, they are in cache, and cheaper than the partial-sum buffer.
      if (misses_ > 0 && leave_to_partners(k, diagonals[k])) continue;
      if (looks_up && add_as_known(lines_[k])) continue;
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
  // The partners seldom start a slice, so they are at the end of one line and the start of another.
  bool leave_to_partners(std::size_t k, Diagonal diagonal) {
    const std::int64_t distance = pattern_.main_offset - diagonal.offset;
    if (distance <= 0 || distance > kLongestReach || !seems_symmetric_) return false;
    const auto later_slice = static_cast<std::int64_t>(slice() - distance / kSliceRows);
    const std::size_t cut = distance % kSliceRows;
    const LaneMask before_cut = diagonal.live & ((LaneMask{1} << cut) - 1);
    const T* const line = lines_[k].data();
    const auto earlier = find_partners(later_slice - 1, distance, kSliceRows - cut, line, before_cut);
    const auto later =
        earlier ? find_partners(later_slice, distance, 0, line + cut, diagonal.live >> cut) : earlier;
    if (!later) return false;
    for (const Partners partners : {*earlier, *later, Partners{first_use_.back() + k, diagonal.live}})
      paired_[partners.use] |= partners.lanes;
    reach_ = std::max<std::size_t>(reach_, distance);
    return true;
  }

  // For those of `lower` that `lanes` names, `shift` lanes further on. Diagonals above the main one come
  // first in a slice, and have a line each.
  std::optional<Partners> find_partners(std::int64_t in_slice, std::int64_t distance, std::size_t shift,
                                        const T* lower, LaneMask lanes) {
    if (lanes == 0) return Partners();
    const bool is_in_hand = std::cmp_equal(in_slice, slice());
    if (in_slice < 0 || (!is_in_hand && values_.slices[in_slice].are_scalars) ||
        !is_readable(pattern_.first_row_of(in_slice) + pattern_.main_offset, pattern_.readable)) {
      return std::nullopt;
    }
    const auto diagonals = pattern_.diagonals_of(in_slice);
    const std::int64_t offset = pattern_.main_offset + distance;
    const auto found = std::ranges::lower_bound(diagonals, offset, std::greater(), &Diagonal::offset);
    if (found == diagonals.end() || found->offset != offset || (lanes << shift & ~found->live) != 0)
      return std::nullopt;
    const std::size_t k = found - diagonals.begin();
    const std::uint32_t number =
        is_in_hand ? numbers_[k] : values_.line_numbers[values_.slices[in_slice].first + k];
    // The next slice will want about this line, which has left the near caches if the partners are far.
    values_.lines.prefetch(number + lines_of_last_slice_);
    seems_symmetric_ = lanes_agree(values_.lines[number] + shift, lower, lanes);
    if (!seems_symmetric_) return std::nullopt;
    return Partners{first_use_[in_slice] + k, lanes << shift};
  }

  const MatrixView& matrix_;
  const Pattern& pattern_;
  Values<T>& values_;
  Pool<T> scalar_pool_;
  Pool<std::uint32_t> number_pool_;
  ContentIndex line_index_;
  ReadAhead ahead_;
  std::size_t misses_ = 0;
  // A *use* is a diagonal of a slice with lines.
  std::vector<LaneMask> paired_;        // of each use
  std::vector<std::size_t> first_use_;  // of each slice
  std::size_t reach_ = 0;
  std::size_t lines_of_last_slice_ = 0;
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
  first_pair_mask.clear();
  pair_masks.clear();
  partial_sums = {};
  if (matrix.values == nullptr) return;
  slices.reserve(pattern.slices.size());
  loose.reserve(pattern.loose_columns.size());
  lines.open(pattern.diagonal_uses);
  ValuePacker<T> packer(matrix, pattern, *this);
  for (std::size_t slice = 0; slice < pattern.slices.size(); ++slice) {
    packer.add_slice();
    const std::int64_t row = pattern.first_row_of(slice);
    release_values(matrix, pattern.first_row, row, row + static_cast<std::int64_t>(pattern.rows_of(slice)));
  }
  packer.list_pairs();
  lines.close();
}

template <class T>
std::size_t Values<T>::bytes() const {
  return bytes_of(slices, scalars, line_numbers, loose, first_pair_mask, pair_masks) + lines.bytes() +
         partial_sums.bytes();
}

template struct Values<float>;
template struct Values<double>;
template struct Values<std::complex<float>>;
template struct Values<std::complex<double>>;

}  // namespace quartet::formats::dag
