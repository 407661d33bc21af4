#include "runtime/formats/blocks/pattern.h"

#include <algorithm>
#include <limits>
#include <new>
#include <unordered_map>
#include <utility>

#include "runtime/formats/blocks/nodes.h"
#include "runtime/formats/new_lines.h"
#include "runtime/formats/read_ahead.h"

namespace quartet::formats::blocks {
namespace {

// Bounds the scratch memory of a packing thread, and keeps a strip's entries in cache while it is packed.
constexpr std::int64_t kStripEntries = 1 << 17;

using ShapeKey = std::array<std::uint32_t, 4>;

ShapeKey key_of(const Shape& shape) { return std::bit_cast<ShapeKey>(shape); }

struct ShapeHash {
  std::size_t operator()(const ShapeKey& key) const {
    constexpr std::size_t kPrime = 1'000'003;
    return ((key[3] * kPrime + key[2]) * kPrime + key[1]) * kPrime + key[0];
  }
};

template <class Items>
std::uint32_t count(const Items& items) {
  return static_cast<std::uint32_t>(items.size());
}

// Packs the strips of one part in order, reusing its scratch space.
class PatternPacker {
 public:
  PatternPacker(const MatrixView& matrix, detail::Range rows, const Tuning& tuning, Pattern& pattern)
      : matrix_(matrix),
        rows_(rows),
        tuning_(tuning),
        pattern_(pattern),
        heights_(rows.size()),
        guesses_(tuning.reach > 0 ? rows.size() : 0),
        taken_(matrix.offsets[rows.end] - matrix.offsets[rows.first]),
        new_lines_(scalar_bytes(matrix.scalar)),
        columns_ahead_(matrix.column.data(), sizeof(std::uint32_t), first_entry_beyond_reach()),
        values_ahead_(matrix.values, scalar_bytes(matrix.scalar), first_entry_beyond_reach()) {
    std::ranges::fill(taken_.span(), 0);
    for (std::int64_t row = rows.first; row < rows.end; row += height_at(row)) {
      heights_[row - rows.first] =
          static_cast<std::uint8_t>(node_height(matrix, row, rows.end, tuning.tallest));
    }
    // Room that is never touched costs only addresses.
    pattern.narrow.reserve(rows.size() + (tuning.mirrors_rows ? taken_.size() : 0));
    pattern.wide.reserve(taken_.size());
    pattern.origins.reserve(taken_.size());
  }

  void pack() {
    for (std::int64_t row = rows_.first; row < rows_.end;) {
      mark_start(row);
      const std::size_t nodes_before = nodes_.size();
      row = find_pieces(row);
      store_by_shape();
      if (tuning_.prefetches_source) prefetch_during_last_strip(nodes_before);
    }
    mark_start(rows_.end);
    for (Start& start : pattern_.starts) values_.place(start.value);
  }

 private:
  struct Node {
    NarrowIndex row;
    std::uint32_t run;
    std::uint32_t first_mirrored, first_block, first_single;
  };

  std::uint8_t height_at(std::int64_t row) const { return heights_[row - rows_.first]; }

  std::int64_t first_entry_beyond_reach() const {
    return matrix_.offsets[std::min(rows_.first + tuning_.reach, rows_.end)];
  }

  MarkedRow marked(std::int64_t row) const {
    return {columns_of(matrix_, row), taken_.data() + (matrix_.offsets[row] - matrix_.offsets[rows_.first])};
  }

  void mark_start(std::int64_t row) {
    pattern_.starts.push_back({row, pattern_.runs.size(), pattern_.narrow.size(), pattern_.wide.size(),
                               pattern_.origins.size(), pattern_.upcoming.size(), values_.begin_stretch()});
    first_row_ = row;
    first_entry_ = matrix_.offsets[row];
  }

  // Of the strip that starts at `row`. Returns its end.
  std::int64_t find_pieces(std::int64_t row) {
    for (auto* origins : {&mirrored_, &blocks_, &singles_}) origins->clear();
    nodes_.clear();
    runs_.clear();
    run_of_shape_.clear();
    const std::int64_t end = std::min(rows_.end, row + tuning_.strip_rows);
    for (; row < end && matrix_.offsets[row] - first_entry_ < kStripEntries; row += height_at(row))
      add_node(row);
    return row;
  }

  void add_node(std::int64_t row) {
    if (matrix_.offsets[row + 1] - first_entry_ > UINT32_MAX) throw std::bad_array_new_length();
    const std::uint32_t height = height_at(row);
    Node node = {static_cast<NarrowIndex>(row - first_row_), 0, count(mirrored_), count(blocks_),
                 count(singles_)};
    if (tuning_.reach > 0) {
      const std::size_t entries = height * columns_of(matrix_, row).size();
      columns_ahead_.advance(entries);
      values_ahead_.advance(entries);
    }
    if (tuning_.reach > 0 && (height > 1 || tuning_.mirrors_rows)) find_mirrored(row, height);
    const auto origin = static_cast<std::uint32_t>(matrix_.offsets[row] - first_entry_);
    marked(row).split(
        matrix_.values != nullptr ? block_width(height) : 1, [&](auto k) { blocks_.push_back(origin + k); },
        [&](auto k) { singles_.push_back(origin + k); });

    const Shape shape = {height, (count(mirrored_) - node.first_mirrored) / 2,
                         count(blocks_) - node.first_block, count(singles_) - node.first_single};
    // A few far entries would make a row's shape rare, and keep it out of the groups. They get a node of
    // their own. The main diagonal is no such entry, as most rows or none have it.
    const bool has_only_diagonal = shape.blocks == 0 && shape.singles == 1 &&
                                   matrix_.column[first_entry_ + singles_.back()] == row + matrix_.diagonal;
    if (height > 1 || has_only_diagonal) return list(node, shape);
    list(node, {1, shape.mirrored, 0, 0});
    list(node, {1, 0, shape.blocks, shape.singles});
  }

  void list(Node node, Shape shape) {
    if (shape.values() == 0) return;
    const auto [known, is_new] = run_of_shape_.try_emplace(key_of(shape), count(runs_));
    if (is_new) runs_.push_back({shape, 0});
    node.run = known->second;
    ++runs_[node.run].nodes;
    nodes_.push_back(node);
  }

  // Tall nodes have long rows, so their partners have left the near caches. Asking for all at once overlaps
  // the waits.
  [[gnu::always_inline]] void prefetch_partners(std::int64_t row, std::uint32_t height,
                                                std::int64_t last_row) const {
    const auto columns = columns_of(matrix_, row);
    const auto size = static_cast<std::int64_t>(scalar_bytes(matrix_.scalar));
    for (std::size_t k = 0; k < columns.size(); k += height) {
      const std::int64_t partner_row = columns[k] - matrix_.diagonal;
      if (partner_row <= row || partner_row > last_row || height_at(partner_row) != height) continue;
      const std::int64_t guess = guesses_[partner_row - rows_.first];
      __builtin_prefetch(matrix_.column.data() + matrix_.offsets[partner_row] + guess);
      __builtin_prefetch(marked(partner_row).taken + guess);
      for (const std::int64_t start : matrix_.offsets.subspan(partner_row, height))
        __builtin_prefetch(static_cast<const std::byte*>(matrix_.values) + (start + guess) * size);
    }
  }

  // Only values are compared, so any amount of symmetry is found, and none is assumed.
  void find_mirrored(std::int64_t row, std::uint32_t height) {
    const MarkedRow upper = marked(row);
    const PairTest are_pair = pair_test(matrix_.scalar, height);
    const std::int64_t most = height == 1 ? std::numeric_limits<NarrowIndex>::max() : UINT32_MAX;
    const std::int64_t last_row = std::min({rows_.end - 1, row + tuning_.reach, first_row_ + most});
    const std::int64_t first_entry = matrix_.offsets[row];
    if (height > 1) prefetch_partners(row, height, last_row);
    for (std::size_t k = 0; k < upper.columns.size(); ++k) {
      const std::int64_t partner_row = upper.columns[k] - matrix_.diagonal;
      if (partner_row <= row || partner_row > last_row) continue;
      if (height_at(partner_row) != height || !upper.has_span(k, height)) continue;
      const MarkedRow lower = marked(partner_row);
      std::uint32_t& guess = guesses_[partner_row - rows_.first];
      const auto found = lower.find_span(row + matrix_.diagonal, height, guess);
      if (!found) continue;
      guess = static_cast<std::uint32_t>(*found + height);
      const Square own = {first_entry + static_cast<std::int64_t>(k), std::ssize(upper.columns)};
      const Square partner = {matrix_.offsets[partner_row] + static_cast<std::int64_t>(*found),
                              std::ssize(lower.columns)};
      if (partner.entry - first_entry_ > UINT32_MAX || !are_pair(matrix_.values, own, partner)) continue;
      upper.take(k, height);
      lower.take(*found, height);
      mirrored_.push_back(static_cast<std::uint32_t>(own.entry - first_entry_));
      mirrored_.push_back(static_cast<std::uint32_t>(partner.entry - first_entry_));
      pattern_.reach = std::max<std::size_t>(pattern_.reach, partner_row - row);
      k += height - 1;
    }
  }

  // A counting sort, so nodes of one shape keep their order.
  void store_by_shape() {
    const std::size_t first_run = pattern_.runs.size();
    pattern_.runs.insert(pattern_.runs.end(), runs_.begin(), runs_.end());
    const auto sorted_runs = std::span(pattern_.runs).subspan(first_run);
    std::ranges::sort(sorted_runs, {}, [](const Run& run) { return key_of(run.shape); });
    next_place_.resize(runs_.size());
    std::uint32_t place = 0;
    for (const Run& run : sorted_runs)
      next_place_[run_of_shape_[key_of(run.shape)]] = std::exchange(place, place + run.nodes);
    sorted_.resize(nodes_.size());
    for (const Node& node : nodes_) sorted_[next_place_[node.run]++] = node;
    const Node* next = sorted_.data();
    for (const Run& run : sorted_runs) {
      const Node* const end = next + run.nodes;
      for (std::uint32_t k = 0; k < run.groups(); ++k, next += kGroup) store<kGroup>(next, run.shape);
      for (; next != end; ++next) store<1>(next, run.shape);
    }
  }

  template <std::size_t kCount>
  void store(const Node* first, const Shape shape) {
    const std::span<const Node, kCount> nodes(first, kCount);
    const std::uint32_t* const column = matrix_.column.data() + first_entry_;
    const std::int64_t own_column = first_row_ + matrix_.diagonal;
    values_.deal(kCount * shape.values());
    for (const Node& node : nodes) pattern_.narrow.push_back(node.row);
    for (std::uint32_t k = 0; k < shape.mirrored; ++k) {
      for (const Node& node : nodes) {
        const std::uint32_t* const origins = &mirrored_[node.first_mirrored + 2 * k];
        const auto partner_row = static_cast<std::uint32_t>(column[origins[0]] - own_column);
        if (shape.height == 1) {
          pattern_.narrow.push_back(static_cast<NarrowIndex>(partner_row));
        } else {
          pattern_.wide.push_back(partner_row);
        }
        pattern_.origins.push_back(origins[0]);
        pattern_.origins.push_back(origins[1]);
      }
    }
    const auto store_plain = [&](std::uint32_t origin) {
      pattern_.wide.push_back(column[origin]);
      pattern_.origins.push_back(origin);
    };
    for (std::uint32_t k = 0; k < shape.blocks; ++k) store_plain(blocks_[first->first_block + k]);
    for (std::uint32_t k = 0; k < shape.singles; ++k) {
      for (const Node& node : nodes) store_plain(singles_[node.first_single + k]);
    }
  }

  void prefetch_during_last_strip(std::size_t its_nodes) {
    const std::uint32_t* const column = matrix_.column.data() + first_entry_;
    columns_.clear();
    for (std::size_t k = 0; k < mirrored_.size(); k += 2) columns_.push_back(column[mirrored_[k]]);
    for (const auto* origins : {&blocks_, &singles_}) {
      for (const std::uint32_t origin : *origins) columns_.push_back(column[origin]);
    }
    const auto& found = new_lines_.find(columns_, its_nodes);
    pattern_.upcoming.insert(pattern_.upcoming.end(), found.begin(), found.end());
    pattern_.starts.back().upcoming = pattern_.upcoming.size();
  }

  const MatrixView& matrix_;
  detail::Range rows_;
  const Tuning& tuning_;
  Pattern& pattern_;
  std::vector<std::uint8_t> heights_;   // 0 inside a node
  std::vector<std::uint32_t> guesses_;  // where each row's next partner is, if its columns are sorted
  simd::Buffer<std::uint8_t> taken_;
  NewLineFinder new_lines_;
  ReadAhead columns_ahead_, values_ahead_;  // for partners
  BankDealer values_;

  // Of the strip in hand.
  std::int64_t first_row_ = 0;
  std::int64_t first_entry_ = 0;
  std::vector<std::uint32_t> mirrored_, blocks_, singles_;  // origins
  std::vector<Node> nodes_, sorted_;
  std::vector<Run> runs_;
  std::unordered_map<ShapeKey, std::uint32_t, ShapeHash> run_of_shape_;
  std::vector<std::uint32_t> next_place_;
  std::vector<std::uint32_t> columns_;
};

}  // namespace

void pack_pattern(const MatrixView& matrix, detail::Range rows, const Tuning& tuning, Pattern& pattern) {
  pattern.diagonal = matrix.diagonal;
  PatternPacker(matrix, rows, tuning, pattern).pack();
}

}  // namespace quartet::formats::blocks
