#include "runtime/formats/hicamp/builder.h"

#include <cstring>
#include <utility>

namespace quartet::formats::hicamp {

void Builder::copy(Position position, const void* data, std::size_t words) {
  for (std::size_t k = 0; k < words; ++k) {
    Word word = 0;
    std::memcpy(&word, static_cast<const std::byte*>(data) + k * sizeof(Word), sizeof(Word));
    set(position + k, word);
  }
}

Segment Builder::finish() && {
  close_before(Position{1} << segment_.bits());
  segment_.root_ = seal(*segment_.store_, open_.back().front());
  return segment_;
}

void Builder::close_before(Position position) {
  Store& store = *segment_.store_;
  Subtree closed{store.intern(std::exchange(leaf_, {}), LineKind::leaf)};
  int bits = store.degree_bits();
  for (Children& parent : open_) {
    parent[(last_ >> bits) & (store.degree() - 1)] = closed;
    bits += store.degree_bits();
    if (&parent == &open_.back() || position >> bits == last_ >> bits) return;
    closed = join(store, parent, segment_.paths_);
    parent = {};
  }
}

}  // namespace quartet::formats::hicamp
