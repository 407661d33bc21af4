// The deduplicated memory of the HICAMP architecture, in software.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "quartet/layouts/hicamp.h"

namespace quartet::formats::hicamp {

// A *line* is `degree` words that never change. The words past those are zero.
inline constexpr int kMaxDegree = 8;
using Line = std::array<Word, kMaxDegree>;

enum class LineKind : std::uint8_t {
  leaf,    // data
  branch,  // a PLID for each child
  path,    // kPathFlag with a PLID, then the Path down to it
};

// Holds each distinct line once, with a count of the references to it. Any number of threads may read a store
// while none changes it.
class Store {
 public:
  // 2, 4 or 8, for lines of 8, 16 or 32 bytes.
  explicit Store(int degree);

  int degree() const { return 1 << degree_bits_; }
  int degree_bits() const { return degree_bits_; }

  // Lookup by content. Returns one reference, and takes over those that the line holds to its children.
  // Throws std::bad_alloc, also when the lines would pass 8 GiB.
  Plid intern(const Line& line, LineKind kind);
  // Valid until the next intern().
  const Word* read(Plid plid) const { return words_.data() + (std::size_t{plid} << degree_bits_); }
  std::span<const Word> words() const { return words_; }
  LineKind kind(Plid plid) const { return records_[plid].kind; }

  void retain(Plid plid);
  // The last reference frees the line for reuse, and releases its children.
  void release(Plid plid);

  std::size_t lines() const { return lines_; }
  // Of the lines in use alone, as the paper counts.
  std::size_t line_bytes() const { return lines_ * degree() * sizeof(Word); }
  // With free lines, reference counts and the index by content.
  std::size_t bytes() const;

 private:
  struct Record {
    std::uint32_t references = 0;
    Plid next : 30 = 0;  // in its bucket, or among the free lines
    LineKind kind : 2 = LineKind::leaf;
  };

  Plid& bucket_of(const Word* words);
  Plid allocate();
  void link(Plid plid);
  void unlink(Plid plid);
  void grow_index();
  void release_children(const Word* words, LineKind kind);

  int degree_bits_;
  std::vector<Word> words_;
  std::vector<Record> records_;
  std::vector<Plid> buckets_;
  Plid free_ = 0;
  std::size_t lines_ = 0;
};

}  // namespace quartet::formats::hicamp
