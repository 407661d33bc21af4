#include "runtime/formats/hicamp/compressed.h"

#include <algorithm>
#include <cstring>
#include <new>

#include "runtime/formats/hicamp/builder.h"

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

// Calls `visit(entry, delta)` for each entry.
template <class Visit>
void for_each_delta(const MatrixView& matrix, const Visit& visit) {
  Spot last;
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    for (std::int64_t entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
      visit(entry, last.advance_to({static_cast<Word>(row), matrix.column[entry]}));
    }
  }
}

// The list of values, and where each strip joins the lists.
class Compressed : public Encoding {
 public:
  Compressed(Store& store, const MatrixView& matrix, const Cuts& cuts)
      : store_(store),
        value_words_(value_words(matrix)),
        values_(list_of(store, matrix.values, matrix.column.size() * value_words_)) {
    for (const std::int64_t row : cuts.strip_rows) {
      const std::int64_t entry = matrix.offsets[row];
      const auto entry_row = std::ranges::upper_bound(matrix.offsets, entry) - 1 - matrix.offsets.begin();
      starts_.push_back({static_cast<Position>(entry), static_cast<Position>(entry_row),
                         entry > 0 ? matrix.column[entry - 1] : 0});
    }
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

 protected:
  struct Start {
    Position entry;
    Position row;  // of that entry
    Word column_before;
  };

  const Start& start_of(std::int64_t strip) const { return starts_[strip]; }

  const Segment& values() const { return values_; }
  bool fills_leaf_batches() const {
    return store_.degree() == LeafBatch::kDegree && value_words_ == LeafBatch::kValueWords;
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

 private:
  Store& store_;
  std::size_t value_words_;
  Segment values_;
  std::vector<Start> starts_;
};

class Hcoo final : public Compressed {
 public:
  Hcoo(Store& store, const MatrixView& matrix, const Cuts& cuts)
      : Compressed(store, matrix, cuts), deltas_(list_deltas(store, matrix)) {}

  void decode(std::int64_t strip, Accumulator& accumulator) const override {
    const Start& start = start_of(strip);
    const Position stop = start_of(strip + 1).entry;
    // The whole leaves after the strip's first entry.
    const Position first_pair = fills_leaf_batches() ? std::min(stop, (start.entry | 1) + 1) : stop;
    const Position end_of_pairs = std::max(first_pair, stop - stop % 2);
    Scratch<2> scratch;
    const auto deltas = [&](Position first, Position end) {
      return deltas_.read(2 * first, 2 * end, scratch.data());
    };
    add_entries(start, start.entry, first_pair, accumulator, deltas);
    add_pairs(first_pair, end_of_pairs, accumulator);
    add_entries(start, end_of_pairs, stop, accumulator, deltas);
  }

 private:
  void add_pairs(Position first, Position stop, Accumulator& accumulator) const {
    std::array<Word, Segment::scratch_words(kLeafBatch)> delta_scratch, value_scratch;
    for (Position end = 0; first < stop; first = end) {
      end = std::min(first + 2 * kLeafBatch, stop);
      accumulator.add(
          LeafBatch{deltas_.store().read(0), deltas_.leaves(2 * first, 2 * end, delta_scratch.data()),
                    values().leaves(2 * first, 2 * end, value_scratch.data()), (end - first) / 2});
    }
  }

  static Segment list_deltas(Store& store, const MatrixView& matrix) {
    Builder builder(store, 2 * matrix.column.size(), Paths::plain);
    for_each_delta(matrix, [&](Position entry, std::array<Word, 2> delta) {
      builder.set(2 * entry, delta[0]);
      builder.set(2 * entry + 1, delta[1]);
    });
    return std::move(builder).finish();
  }

  Segment deltas_;
};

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

class Hcsr final : public Compressed {
 public:
  Hcsr(Store& store, const MatrixView& matrix, const Cuts& cuts)
      : Compressed(store, matrix, cuts),
        columns_(list_columns(store, matrix)),
        lengths_(list_lengths(store, matrix)) {}

  void decode(std::int64_t strip, Accumulator& accumulator) const override {
    const Start& start = start_of(strip);
    LengthReader lengths(lengths_, start.row);
    Position next_row_at = start.entry;
    Scratch<1> scratch;
    std::array<Word, 2 * kBatch> deltas;
    add_entries(start, start.entry, start_of(strip + 1).entry, accumulator,
                [&](Position first, Position end) {
                  const Word* const columns = columns_.read(first, end, scratch.data());
                  for (std::size_t k = 0; k < end - first; ++k) {
                    deltas[2 * k] = 0;
                    deltas[2 * k + 1] = columns[k];
                  }
                  for (; next_row_at < end; next_row_at += lengths.next())
                    ++deltas[2 * (next_row_at - first)];
                  return deltas.data();
                });
  }

 private:
  static Segment list_columns(Store& store, const MatrixView& matrix) {
    Builder builder(store, matrix.column.size(), Paths::plain);
    for_each_delta(matrix, [&](Position entry, std::array<Word, 2> delta) { builder.set(entry, delta[1]); });
    return std::move(builder).finish();
  }

  static Segment list_lengths(Store& store, const MatrixView& matrix) {
    Builder builder(store, matrix.rows, Paths::plain);
    for (std::int64_t row = 0; row < matrix.rows; ++row) {
      const std::int64_t length = matrix.offsets[row + 1] - matrix.offsets[row];
      if (length > UINT32_MAX) throw std::bad_array_new_length();
      builder.set(row, static_cast<Word>(length));
    }
    return std::move(builder).finish();
  }

  Segment columns_;
  Segment lengths_;
};

}  // namespace

std::unique_ptr<Encoding> encode_hcsr(Store& store, const MatrixView& matrix, const Cuts& cuts) {
  return std::make_unique<Hcsr>(store, matrix, cuts);
}

std::unique_ptr<Encoding> encode_hcoo(Store& store, const MatrixView& matrix, const Cuts& cuts) {
  return std::make_unique<Hcoo>(store, matrix, cuts);
}

}  // namespace quartet::formats::hicamp
