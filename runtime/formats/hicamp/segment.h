// An array of words in a store, and how one is made.
#pragma once

#include "runtime/formats/hicamp/subtree.h"

namespace quartet::formats::hicamp {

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
  Tree tree() const { return {root_, bits_}; }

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

// Makes a segment from left to right, with one lookup for each of its lines.
class Builder {
 public:
  Builder(Store& store, Position size, Paths paths)
      : segment_(store, size, paths), open_(segment_.bits() / store.degree_bits()) {}

  // Sets these bits in a word. Positions must not fall.
  void set(Position position, Word bits) {
    if (bits == 0) return;
    const int degree_bits = segment_.store().degree_bits();
    if (position >> degree_bits != last_ >> degree_bits) close_before(position);
    leaf_[position & (segment_.store().degree() - 1)] |= bits;
    last_ = position;
  }

  // Sets consecutive words from `position` on.
  void copy(Position position, const void* data, std::size_t words);

  Segment finish() &&;

 private:
  void close_before(Position position);

  Segment segment_;
  // The nodes on the way to the last word set. The topmost stands above the root, its only child.
  Line leaf_{};
  std::vector<Children> open_;
  Position last_ = 0;
};

}  // namespace quartet::formats::hicamp
