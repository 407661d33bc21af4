// `rma`, `qts` and `nzd`. A cell cannot show a second entry, nor, where it holds a value, one whose bits are
// all zero. Such entries, and those that have no cell, go to a second matrix in `hcoo` form in the same
// store.
#include <cstring>
#include <tuple>

#include "runtime/formats/hicamp/encoding.h"
#include "runtime/formats/hicamp/iterator.h"
#include "runtime/support/parts.h"

namespace quartet::formats::hicamp {
namespace {

// Only the first 2^30 rows and columns have cells, so that every word of every cell has a Position.
constexpr std::int64_t kMostSide = std::int64_t{1} << 30;
constexpr Cell kNoCell = ~Cell{0};

struct Placed {
  Cell cell;
  std::int64_t entry;

  bool operator<(const Placed& other) const {
    return std::tie(cell, entry) < std::tie(other.cell, other.entry);
  }
};

CellOrder order_for(Scheme scheme, const MatrixView& matrix, const StripPartition& partition) {
  // A lone strip may be short of its height, and then its tiles cover all rows.
  const Cell height = std::bit_ceil<Cell>(
      std::max<Cell>(partition.strip_rows.size() > 1 ? partition.strip_rows[1] : 0, kWordBits));
  const Cell rows = std::min(matrix.rows, kMostSide), columns = std::min(matrix.columns, kMostSide);
  if (scheme == Scheme::rma) return {columns, columns * rows, columns * height};
  const Cell side = std::bit_ceil(std::max(rows, columns)), tile_side = std::min(side, height);
  return {0, side * side, tile_side * tile_side};
}

const void* value_of(const MatrixView& matrix, std::int64_t entry) {
  return static_cast<const Word*>(matrix.values) + entry * value_words(matrix);
}

bool has_zero_bits(const MatrixView& matrix, std::int64_t entry) {
  constexpr std::array<Word, kMostValueWords> kZero{};
  return std::memcmp(value_of(matrix, entry), kZero.data(), scalar_bytes(matrix.scalar)) == 0;
}

// `extras` are entries of the matrix, in order.
std::unique_ptr<Encoding> encode_extras(Store& store, const MatrixView& matrix,
                                        const StripPartition& partition,
                                        std::span<const std::int64_t> extras) {
  if (extras.empty()) return nullptr;
  std::vector<std::int64_t> offsets;
  std::size_t before = 0;
  for (const std::int64_t offset : matrix.offsets) {
    while (before < extras.size() && extras[before] < offset) ++before;
    offsets.push_back(static_cast<std::int64_t>(before));
  }
  const std::size_t words = value_words(matrix);
  std::vector<std::uint32_t> columns;
  std::vector<Word> values(extras.size() * words);
  for (const std::int64_t entry : extras) {
    if (words > 0)
      std::memcpy(&values[columns.size() * words], value_of(matrix, entry), words * sizeof(Word));
    columns.push_back(matrix.column[entry]);
  }
  MatrixView rest = matrix;
  rest.offsets = offsets;
  rest.column = columns;
  rest.values = words > 0 ? values.data() : nullptr;
  return encode_lists(Scheme::hcoo, store, rest, partition);
}

// Collects entries, and hands them on in batches.
class Batcher {
 public:
  Batcher(Accumulator& accumulator, const Segment& list, std::size_t value_words)
      : accumulator_(accumulator), list_(list), value_words_(value_words), last_(accumulator.last) {}

  void add(Spot spot) {
    if (entries_ == kBatch) flush();
    std::ranges::copy(last_.advance_to(spot), &deltas_[2 * entries_++]);
  }

  // Where there is no list, the latest entry's value goes here. It starts as zero.
  Word* value() { return &values_[(entries_ - 1) * value_words_]; }

  // Where there is, the next entry's value is its item with this number.
  void go_to_item(Position item) {
    if (list_.size() == 0 || item == first_item_ + entries_) return;
    flush();
    first_item_ = item;
  }

  void flush() {
    const Word* values = value_words_ > 0 ? values_.data() : nullptr;
    if (list_.size() > 0) {
      values =
          list_.read(first_item_ * value_words_, (first_item_ + entries_) * value_words_, values_.data());
    }
    accumulator_.add(Batch{deltas_.data(), values, entries_});
    if (list_.size() == 0) std::fill_n(values_.begin(), entries_ * value_words_, 0);
    first_item_ += entries_;
    entries_ = 0;
  }

 private:
  Accumulator& accumulator_;
  const Segment& list_;
  std::size_t value_words_;
  Spot last_;
  Position first_item_ = 0;
  std::size_t entries_ = 0;
  std::array<Word, 2 * kBatch> deltas_;
  std::array<Word, Segment::scratch_words(kMostValueWords* kBatch)> values_{};
};

class Dense final : public Encoding {
 public:
  Dense(Scheme scheme, Store& store, const MatrixView& matrix, const StripPartition& partition,
        const Team& team)
      : order_(order_for(scheme, matrix, partition)),
        value_words_(value_words(matrix)),
        has_bits_(value_words_ == 0 || scheme == Scheme::nzd),
        cells_(store, 0, Paths::compacted),
        list_(store, 0, Paths::plain) {
    std::vector<Placed> placed(matrix.column.size());
    try_each(team, std::ssize(partition.strip_rows) - 1, [&](std::int64_t strip) {
      sort_strip(matrix, partition.strip_rows[strip], partition.strip_rows[strip + 1], placed.data());
    });
    std::vector<std::int64_t> extras;
    const auto contents = find_tiles(matrix, partition, placed, extras);
    fill_segments(store, matrix, contents, placed.size() - extras.size());
    std::ranges::sort(extras);
    extras_ = encode_extras(store, matrix, partition, extras);
  }

  void decode(std::int64_t strip, Accumulator& accumulator) const override {
    Batcher batcher(accumulator, list_, value_words_);
    Iterator iterator(cells_);
    for (std::size_t k = strip_tiles_[strip]; k < strip_tiles_[strip + 1]; ++k) {
      const Cell first = tiles_[k].first_cell;
      const Cell end = order_.tile_end(first);
      batcher.go_to_item(tiles_[k].first_value);
      has_bits_ ? decode_bits(first, end, iterator, batcher) : decode_values(first, end, iterator, batcher);
    }
    batcher.flush();
    if (extras_) extras_->decode(strip, accumulator);
  }

  void flatten(FlatCopy& flat, Arrays& arrays) const override {
    arrays.strip_tiles = flat.add(strip_tiles_);
    arrays.tiles = flat.add(tiles_);
    arrays.order = order_;
    arrays.has_bits = has_bits_;
    arrays.cells = cells_.tree();
    arrays.cell_values = list_.tree();
    if (extras_) extras_->flatten(flat, arrays);
  }

  // Which cell a value belongs in is not kept.
  bool refresh(const MatrixView& /*matrix*/) override { return false; }

  std::size_t index_bytes() const override {
    return bytes_of(tiles_, strip_tiles_) + (extras_ ? extras_->index_bytes() : 0);
  }

 private:
  // By cell, and those that no cell can show last.
  void sort_strip(const MatrixView& matrix, std::int64_t first_row, std::int64_t end_row,
                  Placed* placed) const {
    for (std::int64_t row = first_row; row < end_row; ++row) {
      for (std::int64_t entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
        const Spot spot{static_cast<Word>(row), matrix.column[entry]};
        const bool shows =
            row < kMostSide && spot.column < kMostSide && (has_bits_ || !has_zero_bits(matrix, entry));
        placed[entry] = {shows ? order_.cell_at(spot) : kNoCell, entry};
      }
    }
    std::sort(placed + matrix.offsets[first_row], placed + matrix.offsets[end_row]);
  }

  // Lists the tiles in use, and returns the entries of each. Moves the others from `placed` to `extras`.
  std::vector<std::span<const Placed>> find_tiles(const MatrixView& matrix, const StripPartition& partition,
                                                  std::span<Placed> placed,
                                                  std::vector<std::int64_t>& extras) {
    std::vector<std::span<const Placed>> contents;
    std::int64_t next = 0;
    Placed* kept = placed.data();
    for (const std::int64_t end_row : partition.strip_rows) {
      for (; next < matrix.offsets[end_row]; ++next) {
        const auto [cell, entry] = placed[next];
        if (cell == kNoCell || (kept != placed.data() && kept[-1].cell == cell)) {
          extras.push_back(entry);
          continue;
        }
        if (tiles_.empty() || cell - tiles_.back().first_cell >= order_.tile_cells) {
          tiles_.push_back({cell - cell % order_.tile_cells, 0});
          contents.emplace_back(kept, 0);
        }
        *kept++ = {cell, entry};
        contents.back() = {contents.back().data(), kept};
      }
      strip_tiles_.push_back(tiles_.size());
    }
    return contents;
  }

  void fill_segments(Store& store, const MatrixView& matrix,
                     std::span<const std::span<const Placed>> contents, std::size_t entries) {
    std::vector<Placed> by_cell;  // with a tile's number for an entry's
    for (const Tile& tile : tiles_) by_cell.push_back({tile.first_cell, std::ssize(by_cell)});
    std::sort(by_cell.begin(), by_cell.end());
    Builder cells(store, has_bits_ ? (order_.cells + kWordBits - 1) / kWordBits : order_.cells * value_words_,
                  Paths::compacted);
    Builder list(store, has_bits_ ? entries * value_words_ : 0, Paths::plain);
    Position item = 0;
    for (const auto [first_cell, tile] : by_cell) {
      tiles_[tile].first_value = item;
      for (const auto [cell, entry] : contents[tile]) {
        if (has_bits_) cells.set(cell / kWordBits, Word{1} << cell % kWordBits);
        (has_bits_ ? list : cells)
            .copy((has_bits_ ? item++ : cell) * value_words_, value_of(matrix, entry), value_words_);
      }
    }
    cells_ = std::move(cells).finish();
    list_ = std::move(list).finish();
  }

  void decode_values(Cell first, Cell end, Iterator& iterator, Batcher& batcher) const {
    const int shift = std::countr_zero(value_words_);
    Cell last = kNoCell;
    for (Position at = iterator.seek(first << shift); at < end << shift; at = iterator.seek(at + 1)) {
      if (at >> shift != last) batcher.add(order_.spot_of(last = at >> shift));
      batcher.value()[at & (value_words_ - 1)] = iterator.word();
    }
  }

  void decode_bits(Cell first, Cell end, Iterator& iterator, Batcher& batcher) const {
    const Position stop = (end + kWordBits - 1) / kWordBits;
    for (Position at = iterator.seek(first / kWordBits); at < stop; at = iterator.seek(at + 1)) {
      for (Word bits = iterator.word(); bits != 0; bits &= bits - 1) {
        batcher.add(order_.spot_of(at * kWordBits + std::countr_zero(bits)));
      }
    }
  }

  CellOrder order_;
  std::size_t value_words_;
  bool has_bits_;
  Segment cells_;
  Segment list_;
  std::vector<Tile> tiles_;               // strip by strip
  std::vector<std::size_t> strip_tiles_;  // the first tile of each strip, then the number of tiles
  std::unique_ptr<Encoding> extras_;
};

}  // namespace

std::unique_ptr<Encoding> encode_cells(Scheme scheme, Store& store, const MatrixView& matrix,
                                       const StripPartition& partition, const Team& team) {
  return std::make_unique<Dense>(scheme, store, matrix, partition, team);
}

}  // namespace quartet::formats::hicamp
