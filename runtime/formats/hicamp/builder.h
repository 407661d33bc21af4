// Makes a segment from left to right, with one lookup for each of its lines.
#pragma once

#include "runtime/formats/hicamp/segment.h"

namespace quartet::formats::hicamp {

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
