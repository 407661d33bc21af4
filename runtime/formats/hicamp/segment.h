// An array of words in a store.
#pragma once

#include <span>

#include "runtime/formats/hicamp/subtree.h"

namespace quartet::formats::hicamp {

// The index of a word in a segment. At most kMostWords.
using Position = std::uint64_t;
inline constexpr Position kMostWords = Position{1} << 62;

// A *segment* is a counted reference to the root of a tree, whose leaves hold the words. In one store,
// segments of equal size and content have equal roots. A copy is a snapshot. The store must outlive it.
class Segment {
 public:
  // All zeros.
  Segment(Store& store, Position size, Paths paths);
  Segment(const Segment& other);
  Segment& operator=(Segment other) noexcept;
  ~Segment();

  const Store& store() const { return *store_; }
  Plid root() const { return root_; }
  Position size() const { return size_; }
  // The root spans 2^bits() words.
  int bits() const { return bits_; }

  // Copies the lines on the way to the word, then swaps the root.
  void write(Position position, Word word);

  // The words [first, end) of a segment with plain paths. They lie in `scratch`, which must have
  // scratch_words(end - first) words.
  Word* read(Position first, Position end, Word* scratch) const { return descend(first, end, 0, scratch); }
  // Likewise the PLIDs of the leaves that hold those words, with scratch for as many words as there are
  // leaves.
  const Plid* leaves(Position first, Position end, Word* scratch) const {
    return descend(first, end, store_->degree_bits(), scratch);
  }
  static constexpr std::size_t scratch_words(std::size_t words) { return 2 * (words + 2 * kMaxDegree); }

 private:
  friend class Builder;

  Word* descend(Position first, Position end, int last_bits, Word* scratch) const;
  Subtree written(Subtree node, int bits, Position position, Word word);

  Store* store_;
  Position size_;
  Paths paths_;
  int bits_;
  Plid root_ = 0;
};

}  // namespace quartet::formats::hicamp
