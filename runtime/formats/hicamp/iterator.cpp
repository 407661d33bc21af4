#include "runtime/formats/hicamp/iterator.h"

#include <algorithm>

namespace quartet::formats::hicamp {

Iterator::Iterator(const Segment& segment) : store_(segment.store()) {
  *node_ = {0, segment.root(), segment.bits()};
}

Position Iterator::seek(Position from) {
  const int degree = store_.degree();
  while (path_.front().spans(from)) {
    while (!node_->spans(from)) --node_;
    const Node node = *node_;
    const Word* const line = store_.read(node.plid);
    const int below = node.bits - store_.degree_bits();
    if (below > 0 && (line[0] & kPathFlag) != 0) {
      const int bits = node.bits - path_bits(line[1]);
      const Node target{node.first + (Position{path_steps(line[1])} << bits), line[0] & ~kPathFlag, bits};
      from = from < target.end() ? std::max(from, target.first) : node.end();
      *++node_ = target;
      continue;
    }
    auto k = static_cast<int>((from - node.first) >> below);
    while (k < degree && line[k] == 0) ++k;
    const Position first = node.first + (static_cast<Position>(k) << below);
    from = std::max(from, first);
    if (k == degree) continue;
    if (below == 0) {
      word_ = line[k];
      return from;
    }
    *++node_ = {first, line[k], below};
  }
  return kEnd;
}

}  // namespace quartet::formats::hicamp
