// A graph's edges as a text file lists them.
#pragma once

#include "runtime/matrix/io/listing.h"

namespace quartet::matrix {

class Edges {
 public:
  void add(const Entry& edge, std::int64_t line);
  std::int64_t size() const { return size_; }
  std::vector<Piece>& pieces() { return all_.real; }
  std::int64_t line_of(std::int64_t edge) const { return matrix::line_of(marks_, edge); }

  // The header's `entries` are filled in. A symmetric form may list each edge once, or each both ways.
  Listing finish(Header header, const Window& window) &&;

 private:
  Listing all_;  // only the last line may settle which rows a window has
  std::vector<LineMark> marks_;
  std::int64_t size_ = 0, next_line_ = 0;
};

}  // namespace quartet::matrix
