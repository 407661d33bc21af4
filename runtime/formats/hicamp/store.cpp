#include "runtime/formats/hicamp/store.h"

#include <algorithm>
#include <new>
#include <utility>

#include "runtime/simd/hash.h"

namespace quartet::formats::hicamp {
namespace {

// Keeps every PLID within 30 bits, and every reference count within 32.
constexpr std::size_t kCapacityWords = std::size_t{1} << 31;

}  // namespace

Store::Store(int degree)
    : degree_bits_(std::countr_zero(static_cast<unsigned>(degree))),
      words_(degree),
      records_(1),
      buckets_(1) {}

Plid Store::intern(const Line& line, LineKind kind) {
  if (std::ranges::all_of(line, [](Word word) { return word == 0; })) return 0;
  for (Plid plid = bucket_of(line.data()); plid != 0; plid = records_[plid].next) {
    if (!std::equal(line.begin(), line.begin() + degree(), read(plid), [](Word a, Word b) { return a == b; }))
      continue;
    if (records_[plid].kind != kind) continue;
    retain(plid);
    release_children(line.data(), kind);
    return plid;
  }
  if (lines_ == buckets_.size()) grow_index();
  const Plid plid = allocate();
  std::copy_n(line.begin(), degree(), &words_[std::size_t{plid} << degree_bits_]);
  records_[plid].references = 1;
  records_[plid].kind = kind;
  link(plid);
  ++lines_;
  return plid;
}

void Store::retain(Plid plid) {
  if (plid != 0) ++records_[plid].references;
}

void Store::release(Plid plid) {
  if (plid == 0 || --records_[plid].references > 0) return;
  unlink(plid);
  records_[plid].next = free_;
  free_ = plid;
  --lines_;
  release_children(read(plid), kind(plid));
}

std::size_t Store::bytes() const {
  return std::span(words_).size_bytes() + std::span(records_).size_bytes() + std::span(buckets_).size_bytes();
}

Plid& Store::bucket_of(const Word* words) {
  return buckets_[detail::hash_bytes(words, degree() * sizeof(Word)) & (buckets_.size() - 1)];
}

Plid Store::allocate() {
  if (const Plid plid = free_; plid != 0) {
    free_ = records_[plid].next;
    return plid;
  }
  if (words_.size() >= kCapacityWords) throw std::bad_array_new_length();
  words_.resize((records_.size() + 1) << degree_bits_);
  records_.emplace_back();
  return static_cast<Plid>(records_.size() - 1);
}

void Store::link(Plid plid) { records_[plid].next = std::exchange(bucket_of(read(plid)), plid); }

void Store::unlink(Plid plid) {
  Plid& first = bucket_of(read(plid));
  if (first == plid) {
    first = records_[plid].next;
    return;
  }
  Plid before = first;
  while (records_[before].next != plid) before = records_[before].next;
  records_[before].next = records_[plid].next;
}

// No line is free when the index is full, since it is never smaller than the most lines there have been.
void Store::grow_index() {
  buckets_ = std::vector<Plid>(2 * buckets_.size());
  for (Plid plid = 1; plid < records_.size(); ++plid) link(plid);
}

void Store::release_children(const Word* words, LineKind kind) {
  if (kind == LineKind::path) release(words[0] & ~kPathFlag);
  if (kind != LineKind::branch) return;
  for (const Plid child : std::span(words, degree())) release(child);
}

}  // namespace quartet::formats::hicamp
