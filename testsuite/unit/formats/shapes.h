// Sparsity patterns that are apt to break a format.
#pragma once

#include <cstdint>
#include <functional>
#include <ostream>
#include <span>
#include <string>
#include <vector>

namespace quartet::test {

struct Pattern {
  std::int64_t columns = 0;
  std::vector<std::int64_t> offsets = {0};
  std::vector<std::uint32_t> column;

  std::int64_t rows() const { return std::ssize(offsets) - 1; }
};

using RowLength = std::function<std::int64_t(std::int64_t row)>;
using EntryColumn = std::function<std::int64_t(std::int64_t row, std::int64_t entry_in_row)>;

Pattern make_pattern(std::int64_t rows, std::int64_t columns, const RowLength& length,
                     const EntryColumn& column);

// Scattered columns whose degrees follow a power law. Some are not in use.
Pattern power_law(std::int64_t rows, std::int64_t columns, std::int64_t mean_length);

// Symmetric, with sorted columns. The k-th node has `height(k)` rows, and meets about `degree` other nodes up
// to `band` away, in dense blocks. Some nodes do not meet themselves.
Pattern mesh(std::int64_t nodes, const RowLength& height, std::int64_t band, std::int64_t degree);

struct Shape {
  std::string name;
  std::function<Pattern()> make;

  friend std::ostream& operator<<(std::ostream& out, const Shape& shape) { return out << shape.name; }
};

std::span<const Shape> edge_shapes();

// Pseudo-random bits that depend on the arguments alone.
std::uint32_t scramble(std::uint64_t a, std::uint64_t b = 0);

}  // namespace quartet::test
