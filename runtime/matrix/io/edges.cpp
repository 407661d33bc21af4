#include "runtime/matrix/io/edges.h"

#include <utility>

#include "runtime/matrix/error.h"

namespace quartet::matrix {

void Edges::add(const Entry& edge, std::int64_t line) {
  if (size_ == kMaxCount) check_count(kMaxCount + 1.0, "edges");
  if (std::exchange(next_line_, line + 1) != line) marks_.push_back({size_, line});
  all_.add(edge, std::nullopt, size_++);
}

Listing Edges::finish(Header header, const Window& window) && {
  header.entries = size_;
  check_header(header);
  if (header.symmetry != Symmetry::general && !find_unmirrored(all_.real))
    header.symmetry = Symmetry::general;
  Listing listing{header, window};
  listing.line_of = [marks = std::move(marks_)](std::int64_t entry) { return matrix::line_of(marks, entry); };
  std::int64_t first = 0;
  for (Piece& piece : all_.real) {
    const std::int64_t entries = std::ssize(piece);
    listing.add(std::move(piece), {}, std::exchange(first, first + entries));
  }
  return listing;
}

}  // namespace quartet::matrix
