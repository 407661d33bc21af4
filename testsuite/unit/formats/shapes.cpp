#include "testsuite/unit/formats/shapes.h"

namespace quartet::test {
namespace {

using Int = std::int64_t;

RowLength always(Int length) {
  return [length](Int) { return length; };
}

RowLength below(Int limit) {
  return [limit](Int row) { return scramble(row) % limit; };
}

// Unsorted, and with duplicates.
EntryColumn anywhere_in(Int first, Int end) {
  return [=](Int row, Int entry) { return first + scramble(row, entry + 1) % (end - first); };
}

Int from_the_left(Int /*row*/, Int entry) { return entry; }
Int from_the_diagonal(Int row, Int entry) { return row + entry; }

Shape shape(std::string name, Int rows, Int columns, const RowLength& length, const EntryColumn& column) {
  return {std::move(name), [=] { return make_pattern(rows, columns, length, column); }};
}

}  // namespace

std::uint32_t scramble(std::uint64_t a, std::uint64_t b) {
  constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
  std::uint64_t bits = (a + 1) * kOdd + b;
  for (int round = 0; round < 2; ++round) bits = (bits ^ (bits >> 31)) * kOdd;
  return static_cast<std::uint32_t>(bits >> 32);
}

Pattern make_pattern(Int rows, Int columns, const RowLength& length, const EntryColumn& column) {
  Pattern pattern;
  pattern.columns = columns;
  for (Int row = 0; row < rows; ++row) {
    for (Int entry = 0, count = length(row); entry < count; ++entry) {
      pattern.column.push_back(static_cast<std::uint32_t>(column(row, entry)));
    }
    pattern.offsets.push_back(std::ssize(pattern.column));
  }
  return pattern;
}

Pattern power_law(Int rows, Int columns, Int mean_length) {
  return make_pattern(rows, columns, below(2 * mean_length + 1), [=](Int row, Int entry) {
    const Int among = 1 + (columns >> (scramble(entry, row) % 8));
    return scramble(scramble(row, entry + 1) % among) % columns;
  });
}

Pattern mesh(Int nodes, const RowLength& height, Int band, Int degree) {
  std::vector<Int> first_rows = {0};
  for (Int node = 0; node < nodes; ++node) first_rows.push_back(first_rows.back() + height(node));
  Pattern pattern;
  pattern.columns = first_rows.back();
  for (Int node = 0; node < nodes; ++node) {
    std::vector<std::uint32_t> columns;
    for (Int other = std::max<Int>(node - band, 0); other < std::min(node + band + 1, nodes); ++other) {
      const std::uint32_t draw = scramble(std::min(node, other), std::max(node, other));
      if (other == node ? draw % 4 == 0 : draw % (2 * band) >= degree) continue;
      for (Int column = first_rows[other]; column < first_rows[other + 1]; ++column)
        columns.push_back(static_cast<std::uint32_t>(column));
    }
    for (Int row = first_rows[node]; row < first_rows[node + 1]; ++row) {
      pattern.column.insert(pattern.column.end(), columns.begin(), columns.end());
      pattern.offsets.push_back(std::ssize(pattern.column));
    }
  }
  return pattern;
}

std::span<const Shape> edge_shapes() {
  constexpr Int kAllColumns = Int{1} << 32;
  static const std::vector<Shape> shapes = {
      shape("nothing", 0, 0, always(0), from_the_left),
      shape("no_rows", 0, 9, always(0), from_the_left),
      shape("no_columns", 9, 0, always(0), from_the_left),
      shape("no_entries", 40, 40, always(0), from_the_left),
      shape("one_entry", 1, 1, always(1), from_the_left),
      shape("diagonal", 67, 67, always(1), from_the_diagonal),
      shape("band", 203, 207, always(5), from_the_diagonal),
      shape(
          "band_with_holes", 1100, 1200, [](Int row) { return scramble(row) % 9 == 0 ? 2 : 4; },
          [](Int row, Int entry) { return row + entry * 33; }),
      shape("band_with_strays", 700, 800, always(5),
            [](Int row, Int entry) { return entry == 2 ? scramble(row) % 800 : row + 40 - entry % 4; }),
      shape("band_at_both_edges", 128, 128, always(3),
            [](Int row, Int entry) { return (row + 123 + entry * 5) % 128; }),
      shape(
          "band_with_long_rows", 100, 1200, [](Int row) { return row % 40 < 2 ? 1100 : 3; },
          from_the_diagonal),
      shape("band_past_31_bits", 70, kAllColumns, always(2),
            [](Int row, Int entry) { return row + entry + (Int{1} << 31) - 1; }),
      shape("band_in_a_long_source", 9000, 400000, below(4), from_the_diagonal),
      shape("dense", 35, 35, always(35), from_the_left),
      shape(
          "triangle", 70, 70, [](Int row) { return row; }, from_the_left),
      {"symmetric_graph", [] { return mesh(400, always(1), 30, 5); }},
      {"nodes_of_every_height", [] { return mesh(40, [](Int node) { return 1 + node / 5; }, 3, 3); }},
      shape("runs_with_gaps", 120, 200000, below(40),
            [](Int row, Int entry) { return scramble(row, entry / (3 + row % 9)) % 190000 + entry; }),
      shape("runs_in_the_last_columns", 9, kAllColumns, always(16),
            [](Int row, Int entry) { return kAllColumns - 16 - row + entry; }),
      shape("one_column", 100, 1, below(3), anywhere_in(0, 1)),
      shape("duplicates", 50, 3, below(20), anywhere_in(0, 3)),
      shape("ragged", 300, 300, below(14), anywhere_in(0, 300)),
      shape(
          "mostly_empty_rows", 500, 90, [](Int row) { return row % 97 == 50 ? 3 : 0; }, anywhere_in(0, 90)),
      shape("unused_edge_columns", 60, 20000, below(9), anywhere_in(9001, 9050)),
      shape(
          "arrow", 900, 900, [](Int row) { return row == 0 ? 900 : 2; },
          [](Int row, Int entry) { return row == 0 ? entry : row * entry; }),
      shape(
          "few_long_rows", 11, 3000, [](Int row) { return 1100 + row / 3; }, anywhere_in(0, 3000)),
      shape("row_past_16_bits", 1, 66000, always(66000), from_the_left),
      shape("rows_past_16_bits", 66000, 50, below(2), anywhere_in(0, 50)),
      shape("span_of_16_bits", 20, 65540, always(2), [](Int, Int entry) { return 3 + entry * 65535; }),
      shape("span_past_16_bits", 20, 65540, always(2), [](Int, Int entry) { return 3 + entry * 65536; }),
      shape("scattered", 700, 400000, below(24), anywhere_in(0, 400000)),
      shape("last_columns", 30, kAllColumns, below(6), anywhere_in(kAllColumns - 70000, kAllColumns)),
  };
  return shapes;
}

}  // namespace quartet::test
