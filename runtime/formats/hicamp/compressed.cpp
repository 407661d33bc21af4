// `hcsr` and `hcoo`.
#include <algorithm>
#include <cstring>
#include <new>

#include "runtime/formats/hicamp/encoding.h"

namespace quartet::formats::hicamp {
namespace {

template <std::size_t kWordsAnItem>
using Scratch = std::array<Word, Segment::scratch_words(kWordsAnItem* kBatch)>;

// More than kBatch, since only their PLIDs take room in the cache.
constexpr std::size_t kLeafBatch = 2048;
// A write costs about as much as building this many words anew.
constexpr Position kWordsPerWrite = 64;

Segment list_of(Store& store, const void* data, Position words) {
  Builder builder(store, words, Paths::plain);
  builder.copy(0, data, words);
  return std::move(builder).finish();
}

// Writes the words that differ. False, with only some of them written, if they are too many to repay it.
bool patch(Segment& list, const void* data) {
  Position writes_left = list.size() / kWordsPerWrite;
  Scratch<1> scratch;
  std::array<Word, kBatch> fresh;
  for (Position first = 0; first < list.size(); first += kBatch) {
    const std::size_t count = std::min<Position>(kBatch, list.size() - first);
    const Word* const old = list.read(first, first + count, scratch.data());
    std::memcpy(fresh.data(), static_cast<const Word*>(data) + first, count * sizeof(Word));
    for (std::size_t k = 0; k < count; ++k) {
      if (old[k] == fresh[k]) continue;
      if (writes_left-- == 0) return false;
      list.write(first + k, fresh[k]);
    }
  }
  return true;
}

// Both words of each entry's delta, or only the column's.
Segment list_deltas(Store& store, const MatrixView& matrix, bool has_rows) {
  Builder builder(store, (has_rows ? 2 : 1) * matrix.column.size(), Paths::plain);
  Spot last;
  Position next = 0;
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    for (const std::uint32_t column : columns_of(matrix, row)) {
      const auto [down, right] = last.advance_to({static_cast<Word>(row), column});
      if (has_rows) builder.set(next++, down);
      builder.set(next++, right);
    }
  }
  return std::move(builder).finish();
}

Segment list_lengths(Store& store, const MatrixView& matrix) {
  Builder builder(store, matrix.rows, Paths::plain);
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    const std::int64_t length = matrix.offsets[row + 1] - matrix.offsets[row];
    if (length > UINT32_MAX) throw std::bad_array_new_length();
    builder.set(row, static_cast<Word>(length));
  }
  return std::move(builder).finish();
}

// Gives the row lengths one at a time.
class LengthReader {
 public:
  LengthReader(const Segment& lengths, Position row) : lengths_(lengths), row_(row), end_(row) {}

  Word next() {
    if (row_ == end_) {
      end_ = std::min(row_ + kBatch, lengths_.size());
      next_ = lengths_.read(row_, end_, scratch_.data());
    }
    ++row_;
    return *next_++;
  }

 private:
  const Segment& lengths_;
  Position row_, end_;
  const Word* next_ = nullptr;
  Scratch<1> scratch_;
};

class Lists final : public Encoding {
 public:
  Lists(Scheme scheme, Store& store, const MatrixView& matrix, const StripPartition& partition)
      : store_(store),
        has_lengths_(scheme == Scheme::hcsr),
        value_words_(value_words(matrix)),
        values_(list_of(store, matrix.values, matrix.column.size() * value_words_)),
        deltas_(list_deltas(store, matrix, !has_lengths_)),
        lengths_(has_lengths_ ? list_lengths(store, matrix) : Segment(store, 0, Paths::plain)) {
    for (const std::int64_t row : partition.strip_rows) {
      const std::int64_t entry = matrix.offsets[row];
      const auto entry_row = std::ranges::upper_bound(matrix.offsets, entry) - 1 - matrix.offsets.begin();
      starts_.push_back({static_cast<Position>(entry), static_cast<Position>(entry_row),
                         entry > 0 ? matrix.column[entry - 1] : 0});
    }
  }

  void decode(std::int64_t strip, Accumulator& accumulator) const override {
    const Position stop = starts_[strip + 1].entry;
    has_lengths_ ? decode_hcsr(starts_[strip], stop, accumulator)
                 : decode_hcoo(starts_[strip], stop, accumulator);
  }

  void flatten(FlatCopy& flat, Arrays& arrays) const override {
    arrays.starts = flat.add(starts_);
    arrays.has_lengths = has_lengths_;
    arrays.values = values_.tree();
    arrays.deltas = deltas_.tree();
    arrays.lengths = lengths_.tree();
  }

  bool refresh(const MatrixView& matrix) override {
    if (value_words(matrix) != value_words_) return false;
    if (!patch(values_, matrix.values)) {
      // The old lines go first, so that the new ones take their places.
      values_ = Segment(store_, values_.size(), Paths::plain);
      values_ = list_of(store_, matrix.values, values_.size());
    }
    return true;
  }

  std::size_t index_bytes() const override { return std::span(starts_).size_bytes(); }

 private:
  void decode_hcsr(const Start& start, Position stop, Accumulator& accumulator) const {
    LengthReader lengths(lengths_, start.row);
    Position next_row_at = start.entry;
    Scratch<1> scratch;
    std::array<Word, 2 * kBatch> deltas;
    add_entries(start, start.entry, stop, accumulator, [&](Position first, Position end) {
      const Word* const columns = deltas_.read(first, end, scratch.data());
      for (std::size_t k = 0; k < end - first; ++k) {
        deltas[2 * k] = 0;
        deltas[2 * k + 1] = columns[k];
      }
      for (; next_row_at < end; next_row_at += lengths.next()) ++deltas[2 * (next_row_at - first)];
      return deltas.data();
    });
  }

  void decode_hcoo(const Start& start, Position stop, Accumulator& accumulator) const {
    const bool fills_leaves = store_.degree() == LeafBatch::kDegree && value_words_ == LeafBatch::kValueWords;
    // The whole leaves after the strip's first entry.
    const Position first_pair = fills_leaves ? std::min(stop, (start.entry | 1) + 1) : stop;
    const Position end_of_pairs = std::max(first_pair, stop - stop % 2);
    Scratch<2> scratch;
    const auto deltas = [&](Position first, Position end) {
      return deltas_.read(2 * first, 2 * end, scratch.data());
    };
    add_entries(start, start.entry, first_pair, accumulator, deltas);
    add_pairs(first_pair, end_of_pairs, accumulator);
    add_entries(start, end_of_pairs, stop, accumulator, deltas);
  }

  // Adds the strip's entries [first, stop). `deltas(first, end)` gives those of a batch.
  template <class Deltas>
  void add_entries(const Start& start, Position first, Position stop, Accumulator& accumulator,
                   const Deltas& deltas) const {
    Scratch<kMostValueWords> scratch;
    for (; first < stop; first += kBatch) {
      const Position end = std::min(first + kBatch, stop);
      Word* const batch = deltas(first, end);
      if (first == start.entry) {
        // The entry before belongs to another strip.
        accumulator.last = {static_cast<Word>(start.row), start.column_before};
        batch[0] = 0;
      }
      const Word* const values = values_.read(first * value_words_, end * value_words_, scratch.data());
      accumulator.add(Batch{batch, value_words_ > 0 ? values : nullptr, end - first});
    }
  }

  void add_pairs(Position first, Position stop, Accumulator& accumulator) const {
    std::array<Word, Segment::scratch_words(kLeafBatch)> delta_scratch, value_scratch;
    for (Position end = 0; first < stop; first = end) {
      end = std::min(first + 2 * kLeafBatch, stop);
      accumulator.add(LeafBatch{store_.read(0), deltas_.leaves(2 * first, 2 * end, delta_scratch.data()),
                                values_.leaves(2 * first, 2 * end, value_scratch.data()), (end - first) / 2});
    }
  }

  Store& store_;
  bool has_lengths_;
  std::size_t value_words_;
  Segment values_, deltas_, lengths_;
  std::vector<Start> starts_;
};

}  // namespace

std::unique_ptr<Encoding> encode_lists(Scheme scheme, Store& store, const MatrixView& matrix,
                                       const StripPartition& partition) {
  return std::make_unique<Lists>(scheme, store, matrix, partition);
}

}  // namespace quartet::formats::hicamp
