#include "runtime/formats/hicamp/segment.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace quartet::formats::hicamp {
namespace {

// One level down: each PLID becomes its line.
template <std::size_t kDegree>
void expand(const Word* __restrict lines, const Plid* __restrict plids, std::size_t count,
            Word* __restrict out) {
#pragma GCC unroll 4
  for (std::size_t k = 0; k < count; ++k) {
    std::memcpy(out + k * kDegree, lines + plids[k] * kDegree, kDegree * sizeof(Word));
  }
}

}  // namespace

Segment::Segment(Store& store, Position size, Paths paths)
    : store_(&store), size_(size), paths_(paths), bits_(store.degree_bits()) {
  while (Position{1} << bits_ < size) bits_ += store.degree_bits();
}

Segment::Segment(const Segment& other)
    : store_(other.store_), size_(other.size_), paths_(other.paths_), bits_(other.bits_), root_(other.root_) {
  store_->retain(root_);
}

Segment& Segment::operator=(Segment other) noexcept {
  std::swap(store_, other.store_);
  std::swap(root_, other.root_);
  size_ = other.size_;
  paths_ = other.paths_;
  bits_ = other.bits_;
  return *this;
}

Segment::~Segment() { store_->release(root_); }

void Segment::write(Position position, Word word) {
  store_->retain(root_);
  const Plid root = seal(*store_, written({root_}, bits_, position, word));
  store_->release(std::exchange(root_, root));
}

Subtree Segment::written(Subtree node, int bits, Position position, Word word) {
  bits -= store_->degree_bits();
  const std::size_t k = (position >> bits) % store_->degree();
  if (bits > 0) {
    Children children = split(*store_, node);
    children[k] = written(children[k], bits, position, word);
    return join(*store_, children, paths_);
  }
  Line leaf{};
  std::copy_n(store_->read(node.plid), store_->degree(), leaf.begin());
  store_->release(node.plid);
  leaf[k] = word;
  return {store_->intern(leaf, LineKind::leaf)};
}

// Breadth first, so that each level is one loop without a branch.
Word* Segment::descend(Position first, Position end, int last_bits, Word* scratch) const {
  if (first == end) return scratch;
  const int degree = store_->degree();
  const auto expand_level = degree == 2 ? expand<2> : degree == 4 ? expand<4> : expand<8>;
  Word* out = scratch;
  Word* spare = scratch + scratch_words(((end - 1) >> last_bits) - (first >> last_bits) + 1) / 2;
  Word* level = spare;
  *level = root_;
  for (int bits = bits_; bits > last_bits; std::swap(out, spare)) {
    expand_level(store_->read(0), level, ((end - 1) >> bits) - (first >> bits) + 1, out);
    bits -= store_->degree_bits();
    level = out + ((first >> bits) & (degree - 1));
  }
  return level;
}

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
