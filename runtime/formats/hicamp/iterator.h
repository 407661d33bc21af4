// What the HICAMP iterator register does: finds the words of a segment that are not zero.
#pragma once

#include "runtime/formats/hicamp/segment.h"

namespace quartet::formats::hicamp {

// Keeps its path from the root, so a seek costs only the levels that it leaves. It holds no reference: a copy
// of the segment must outlive it.
class Iterator {
 public:
  static constexpr Position kEnd = ~Position{0};

  explicit Iterator(const Segment& segment);

  // Moves to the first word at or after `from` that is not zero, and returns its position, or kEnd.
  Position seek(Position from);
  // The word that seek() found.
  Word word() const { return word_; }

 private:
  // It spans 2^bits words.
  struct Node {
    Position first;
    Plid plid;
    int bits;

    Position end() const { return first + (Position{1} << bits); }
    bool spans(Position position) const { return (position ^ first) >> bits == 0; }
  };

  const Store& store_;
  std::array<Node, 64> path_;
  Node* node_ = path_.data();
  Word word_ = 0;
};

}  // namespace quartet::formats::hicamp
