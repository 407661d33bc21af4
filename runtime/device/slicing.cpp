#include "runtime/device/slicing.h"

#include <cstring>
#include <limits>

#include "runtime/formats/dag/pool.h"
#include "runtime/support/parts.h"

namespace quartet::device {
namespace {

namespace dag = formats::dag;
static_assert(dag::kSliceRows == kLanes);

// Threads slice this many rows at a time. It does not depend on their number, so neither does the layout.
constexpr std::int64_t kPartRows = std::int64_t{1} << 15;
// What a slice costs beyond its steps, in steps. A higher figure gives fewer slices, with more padding.
constexpr int kSliceOverhead = 1;
// The bytes that a lane moves for a diagonal with values of its own, and for a step.
constexpr std::int64_t kDiagonalBytes = 8, kStepBytes = 12;

class PartSlicer {
 public:
  PartSlicer(const formats::MatrixView& matrix, Slicing& rows, Slicing& pieces)
      : matrix_(matrix), rows_(rows), pieces_(pieces) {}

  void run(std::int64_t first, std::int64_t end) {
    std::int64_t unsliced = first;
    for (std::int64_t row = first; row + kLanes <= end; row += kLanes) {
      const int loose_steps = find_diagonals(row);
      if (loose_steps < 0) continue;
      add_irregular(unsliced, row);
      add_diagonals(row, loose_steps);
      unsliced = row + kLanes;
    }
    add_irregular(unsliced, end);
  }

 private:
  std::int64_t length(std::int64_t row) const { return matrix_.offsets[row + 1] - matrix_.offsets[row]; }

  // Returns the steps that the other entries need, or -1 if diagonals do not pay.
  int find_diagonals(std::int64_t row) {
    const std::int64_t entries = matrix_.offsets[row + kLanes] - matrix_.offsets[row];
    if (entries > std::int64_t{kLanes} * (kMostDiagonals + kMostSteps)) return -1;
    slicer_.slice(row, kLanes);
    const std::int64_t diagonals = std::ssize(slicer_.diagonals());
    if (diagonals == 0 || diagonals > kMostDiagonals) return -1;
    std::array<std::int64_t, kLanes> loose = {};
    dag::follow(
        slicer_.placement().data(), &matrix_.offsets[row], kLanes, [](auto... /*on_diagonal*/) {},
        [&](std::size_t lane, std::int64_t entry, std::int64_t end) { loose[lane] += end - entry; });
    const std::int64_t steps = std::ranges::max(loose);
    const bool pays = (diagonals * kDiagonalBytes + steps * kStepBytes) * kLanes <= entries * kStepBytes;
    return pays && steps <= kMostSteps ? static_cast<int>(steps) : -1;
  }

  void add_diagonals(std::int64_t row, int steps) {
    std::array<Diagonal, kMostDiagonals> list;
    const std::size_t count = slicer_.diagonals().size();
    std::ranges::transform(slicer_.diagonals(), list.begin(),
                           [](dag::Diagonal found) { return Diagonal{found.offset, found.live}; });
    Slice slice = blank(row, ~0U, steps, 1);
    slice.diagonals = static_cast<std::uint8_t>(count);
    slice.first_diagonal = diagonals_.intern(std::span(list).first(count));
    add(rows_, slice, {.row = row, .placement = placements_.intern(slicer_.placement())});
  }

  void add_irregular(std::int64_t row, std::int64_t end) {
    while (row < end) {
      if (length(row) > kPieceEntries) {
        add_pieces(row++);
      } else {
        const Slice slice = fullest_slice(row, end);
        add(rows_, slice, {.row = row});
        row += std::popcount(slice.heads);
      }
    }
  }

  // Tries each number of steps, with as many rows as then fit. A row counts as an entry.
  Slice fullest_slice(std::int64_t first, std::int64_t end) const {
    Slice best = {};
    std::int64_t best_work = 0;
    for (int steps = 1; steps <= kMostSteps; ++steps) {
      std::uint32_t heads = 0;
      std::int64_t row = first, used = 0, widest = 0;
      for (; row < end && used + lanes_for(length(row), steps) <= kLanes; ++row) {
        const std::int64_t lanes = lanes_for(length(row), steps);
        heads |= 1U << used;
        used += lanes;
        widest = std::max(widest, lanes);
      }
      const std::int64_t work = matrix_.offsets[row] - matrix_.offsets[first] + row - first;
      if (work * (best.steps + kSliceOverhead) > best_work * (steps + kSliceOverhead)) {
        best = blank(first, heads, work == row - first ? 0 : steps, widest);
        best_work = work;
      }
      if (widest == 1 && (used == kLanes || row == end)) break;
    }
    return best;
  }

  void add_pieces(std::int64_t row) {
    Slice whole = blank(row, 1, 0, kLanes);
    whole.flags = Slice::kSumsPieces;
    whole.first_column = static_cast<std::uint32_t>(pieces_.slices.size());
    for (std::int64_t entry = matrix_.offsets[row]; entry < matrix_.offsets[row + 1];
         entry += kPieceEntries) {
      const std::int64_t entries = std::min(kPieceEntries, matrix_.offsets[row + 1] - entry);
      add(pieces_, blank(std::ssize(pieces_.slices), 1, static_cast<int>(lanes_for(entries, kLanes)), kLanes),
          {.row = row, .piece_entry = entry});
      ++whole.first_value;
    }
    add(rows_, whole, {.row = row});
  }

  static Slice blank(std::int64_t row, std::uint32_t heads, int steps, std::int64_t widest) {
    Slice slice = {};
    slice.first_row = static_cast<std::uint32_t>(row);
    slice.heads = heads;
    slice.steps = static_cast<std::uint8_t>(steps);
    slice.widest = static_cast<std::uint8_t>(widest);
    return slice;
  }

  void add(Slicing& to, Slice slice, const Origin& origin) {
    if (slice.steps > 0) add_columns(to.columns, slice, origin);
    to.slices.push_back(slice);
    to.origins.push_back(origin);
  }

  void add_columns(std::vector<std::uint16_t>& columns, Slice& slice, const Origin& origin) const {
    std::array<std::uint32_t, kPieceEntries> storage;
    const std::span slots = std::span(storage).first(std::size_t{slice.steps} * kLanes);
    std::ranges::fill(slots, UINT32_MAX);
    detail::Span used;
    for_each_slot(
        matrix_, slice, origin, rows_.placements, [](auto... /*on_diagonal*/) {},
        [&](std::size_t step, std::size_t lane, std::int64_t entry) {
          used.add(slots[step * kLanes + lane] = matrix_.column[entry]);
        });

    const std::size_t place = columns.size();
    slice.first_column = static_cast<std::uint32_t>(place / kLanes);
    if (used.high - used.low < UINT16_MAX) {
      slice.flags |= Slice::kNarrow;
      slice.lowest_column = static_cast<std::uint32_t>(used.low);
      for (const std::uint32_t column : slots)
        columns.push_back(
            static_cast<std::uint16_t>(column == UINT32_MAX ? column : column - slice.lowest_column));
    } else {
      columns.resize(place + 2 * slots.size());
      std::memcpy(&columns[place], slots.data(), slots.size_bytes());
    }
  }

  const formats::MatrixView& matrix_;
  Slicing &rows_, &pieces_;
  // A dead lane loads nothing, so a diagonal may reach anywhere.
  dag::Slicer slicer_{matrix_, {std::numeric_limits<long>::min(), std::numeric_limits<long>::max()}};
  dag::Pool<Diagonal> diagonals_{rows_.diagonals, kPartRows / kLanes};
  dag::Pool<dag::Place> placements_{rows_.placements, kPartRows / kLanes};
};

// `first_piece` is the number of the part's first piece in the whole matrix.
void append(Slicing& whole, Slicing& part, std::uint32_t first_piece) {
  for (std::size_t k = 0; k < part.slices.size(); ++k) {
    Slice& slice = whole.slices.emplace_back(part.slices[k]);
    Origin& origin = whole.origins.emplace_back(part.origins[k]);
    const bool sums_pieces = (slice.flags & Slice::kSumsPieces) != 0;
    slice.first_column +=
        sums_pieces ? first_piece : static_cast<std::uint32_t>(whole.columns.size() / kLanes);
    slice.first_diagonal += static_cast<std::uint32_t>(whole.diagonals.size());
    if (origin.piece_entry >= 0) slice.first_row += first_piece;
    origin.placement += whole.placements.size();
  }
  whole.placements.insert(whole.placements.end(), part.placements.begin(), part.placements.end());
  whole.diagonals.insert(whole.diagonals.end(), part.diagonals.begin(), part.diagonals.end());
  whole.columns.insert(whole.columns.end(), part.columns.begin(), part.columns.end());
  part = Slicing();
}

}  // namespace

Slicing cut_slices(const formats::MatrixView& matrix, const Team& team) {
  const std::int64_t parts = (matrix.rows + kPartRows - 1) / kPartRows;
  std::vector<Slicing> rows(parts), pieces(parts);
  try_each(team, parts, [&](std::int64_t part) {
    PartSlicer(matrix, rows[part], pieces[part])
        .run(part * kPartRows, std::min(matrix.rows, (part + 1) * kPartRows));
  });

  Slicing whole;
  std::vector<std::uint32_t> first_piece;
  std::size_t columns = 0;
  for (std::int64_t part = 0; part < parts; ++part) {
    first_piece.push_back(static_cast<std::uint32_t>(whole.pieces));
    whole.pieces += pieces[part].slices.size();
    columns += rows[part].columns.size() + pieces[part].columns.size();
  }
  if (columns / kLanes > UINT32_MAX) throw std::bad_array_new_length();
  whole.columns.reserve(columns);
  for (std::vector<Slicing>* kind : {&rows, &pieces}) {
    for (std::int64_t part = 0; part < parts; ++part) append(whole, (*kind)[part], first_piece[part]);
  }
  return whole;
}

}  // namespace quartet::device
