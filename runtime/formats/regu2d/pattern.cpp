#include "runtime/formats/regu2d/pattern.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "runtime/formats/new_lines.h"
#include "runtime/formats/regu2d/arrangement.h"
#include "runtime/formats/regu2d/interleave.h"
#include "runtime/formats/regu2d/quads.h"
#include "runtime/support/parts.h"

namespace quartet::formats::regu2d {
namespace {

// Packs the strips of one part, reusing its scratch space.
template <class Index>
class StripPacker {
 public:
  StripPacker(const MatrixView& matrix, const ColumnOrder& order, const Tuning& tuning,
              std::pmr::memory_resource& arena)
      : matrix_(matrix),
        order_(order),
        tuning_(tuning),
        arena_(arena),
        partitioner_(matrix.columns),
        arranger_(tuning),
        new_lines_(scalar_bytes(matrix.scalar)) {}

  Strip pack(std::int64_t first_row, std::int64_t end_row) {
    Strip strip;
    strip.first_row = first_row;
    strip.end_row = end_row;
    auto offsets = matrix_.offsets.subspan(first_row, end_row - first_row + 1);
    if (tuning_.finds_quads && order_.empty()) {
      strip.quads = take_quads(offsets, columns_of(matrix_, first_row, end_row));
      offsets = quads_.offsets_left();
    }
    const auto columns = block_columns(matrix_, order_, strip, block_columns_);
    std::vector<Block> blocks = partitioner_.partition(columns, end_row - first_row, tuning_);
    sorted_columns_.ensure(columns.size());
    segments_.ensure(offsets.size());
    arranger_.begin_strip();
    rows_in_first_block_ = 0;
    if (blocks.size() == 1) arrange_whole_rows(offsets, columns, blocks.front());
    if (blocks.size() > 1) arrange_cut_rows(offsets, columns, blocks);
    store(blocks, strip);
    return strip;
  }

  // Call for the strips of a part in order, once each is packed.
  void prefetch_during(Strip& previous, const Strip& strip) {
    const std::size_t limit = (previous.end_row - previous.first_row) / kLanes * kNewLinesPerGroup;
    const auto& columns = new_lines_.find(columns_of(matrix_, strip.first_row, strip.end_row), limit);
    previous.upcoming = keep<std::uint32_t>(columns);
  }

  std::size_t bytes() const { return bytes_; }

 private:
  Quads take_quads(std::span<const std::int64_t> offsets, std::span<const std::uint32_t> columns) {
    quads_.find(offsets, columns);
    const std::vector<Segment>& segments = arranger_.sort_longest_first(quads_.segments());
    std::vector<QuadRun> runs;
    for (const Segment& segment : segments) {
      if (runs.empty() || runs.back().quads != segment.length) runs.push_back({0, segment.length});
      ++runs.back().rows;
    }
    auto* first_column = allocate<std::uint32_t>(quads_.entries().size());
    const Quads quads = {.runs = keep<QuadRun>(runs),
                         .rows = keep_rows<NarrowIndex>(segments),
                         .columns = {first_column, quads_.entries().size()},
                         .entries = keep<std::uint32_t>(quads_.entries()),
                         .starts = keep<std::uint32_t>(segments, &Segment::start).data};
    for_each_stored_quad(quads, [&](std::uint32_t entry) { *first_column++ = columns[entry]; });
    return quads;
  }

  void arrange_whole_rows(std::span<const std::int64_t> offsets, std::span<const std::uint32_t> columns,
                          Block& block) {
    std::ranges::transform(
        columns, sorted_columns_.data(),
        [first = block.first_column](std::uint32_t column) { return static_cast<Index>(column - first); });
    std::size_t count = 0;
    for (std::uint32_t row = 0; row + 1 < offsets.size(); ++row) {
      const auto length = static_cast<std::uint32_t>(offsets[row + 1] - offsets[row]);
      segments_[count] = {row, static_cast<std::uint32_t>(offsets[row] - offsets[0]), length, 0};
      count += length != 0 ? 1 : 0;
    }
    add_block({segments_.data(), count}, block);
  }

  void arrange_cut_rows(std::span<const std::int64_t> offsets, std::span<const std::uint32_t> columns,
                        std::span<Block> blocks) {
    sort_by_block(offsets, columns, blocks);
    std::uint32_t begin = 0;
    for (Block& block : blocks) {
      // Index arithmetic wraps, so the bits that a narrow index dropped do not matter.
      const auto first = static_cast<Index>(block.first_column);
      for (Index& column : sorted_columns_.span().subspan(begin, block.entries)) column -= first;
      block.cold =
          block.entries < tuning_.cold_below * (std::int64_t{block.last_column} - block.first_column);
      add_block(find_segments(begin, begin + block.entries), block);
      begin += block.entries;
    }
  }

  void sort_by_block(std::span<const std::int64_t> offsets, std::span<const std::uint32_t> columns,
                     std::span<const Block> blocks) {
    NarrowIndex* sorted_rows = sorted_rows_.ensure(columns.size());
    Index* sorted_columns = sorted_columns_.data();
    partitioner_.begin_sort(blocks);
    for (std::size_t row = 0; row + 1 < offsets.size(); ++row) {
      for (const std::uint32_t column :
           columns.subspan(offsets[row] - offsets[0], offsets[row + 1] - offsets[row])) {
        const std::uint32_t place = partitioner_.place(column);
        sorted_rows[place] = static_cast<NarrowIndex>(row);
        sorted_columns[place] = static_cast<Index>(column);
      }
    }
  }

  // Branch-free, because segments are short and their ends cannot be predicted.
  std::span<const Segment> find_segments(std::uint32_t begin, std::uint32_t end) {
    const NarrowIndex* rows = sorted_rows_.data();
    Segment* segments = segments_.data();
    segments[0].start = begin;
    std::size_t count = 1;
    for (std::uint32_t at = begin + 1; at < end; ++at) {
      segments[count].start = at;
      count += rows[at] != rows[at - 1] ? 1 : 0;
    }
    segments[count].start = end;
    for (std::size_t k = 0; k < count; ++k) {
      segments[k].row = rows[segments[k].start];
      segments[k].column = sorted_columns_[segments[k].start];
      segments[k].length = segments[k + 1].start - segments[k].start;
    }
    return {segments, count};
  }

  void add_block(std::span<const Segment> segments, Block& block) {
    if (arranger_.arrangement().segments.empty()) rows_in_first_block_ = std::ssize(segments);
    arranger_.add_block(segments, block);
  }

  void store(const std::vector<Block>& blocks, Strip& strip) {
    const Arrangement& arranged = arranger_.arrangement();
    strip.slots = arranged.slots;
    strip.first_block_has_all_rows = rows_in_first_block_ == strip.end_row - strip.first_row;
    strip.blocks = keep<Block>(blocks);
    strip.runs = keep<Run>(arranged.runs);
    strip.live_lanes = keep<std::uint8_t>(arranged.live_lanes);
    strip.rows = as_bytes(keep_rows<Index>(arranged.segments).data, arranged.segments.size());
    auto* columns = allocate<Index>(arranged.slots + kLookAhead);
    std::fill_n(columns + arranged.slots, kLookAhead, 0);
    strip.columns = as_bytes(columns, arranged.slots + kLookAhead);
    strip.starts = keep<std::uint32_t>(arranged.segments, &Segment::start).data;
    Interleaver<Index>::fill(strip, sorted_columns_.data(), columns);
  }

  static Array<std::byte> as_bytes(const Index* indices, std::size_t count) {
    return {reinterpret_cast<const std::byte*>(indices), count * sizeof(Index)};
  }

  template <class T>
  T* allocate(std::size_t count) {
    bytes_ += count * sizeof(T);
    return std::pmr::polymorphic_allocator<T>(&arena_).allocate(count);
  }

  template <class T, class From, class Projection = std::identity>
  Array<T> keep(const std::vector<From>& items, Projection projection = {}) {
    T* kept = allocate<T>(items.size());
    std::ranges::transform(items, kept, projection);
    return {kept, items.size()};
  }

  template <class Row>
  Array<Row> keep_rows(const std::vector<Segment>& segments) {
    return keep<Row>(segments, [](const Segment& segment) { return static_cast<Row>(segment.row); });
  }

  const MatrixView& matrix_;
  const ColumnOrder& order_;
  const Tuning& tuning_;
  std::pmr::memory_resource& arena_;
  std::size_t bytes_ = 0;
  std::int64_t rows_in_first_block_ = 0;

  QuadFinder quads_;
  Partitioner partitioner_;
  Arranger arranger_;
  NewLineFinder new_lines_;
  simd::Buffer<std::uint32_t> block_columns_;
  simd::Buffer<Index> sorted_columns_;
  simd::Buffer<NarrowIndex> sorted_rows_;
  simd::Buffer<Segment> segments_;
};

// Returns the bytes that the part's strips take.
template <class Index>
std::size_t pack_part(const MatrixView& matrix, const Tuning& tuning, const StripPartition& partition,
                      std::int64_t part, Pattern& pattern) {
  const std::vector<std::int64_t>& rows = partition.strip_rows;
  const std::int64_t begin = partition.part_strips[part];
  const std::int64_t end = partition.part_strips[part + 1];
  // Enough for most matrices. The arena grows if it is not.
  const std::size_t forecast =
      (matrix.offsets[rows[end]] - matrix.offsets[rows[begin]] + 1) * 2 * sizeof(Index);
  pattern.arenas[part] =
      std::make_unique<std::pmr::monotonic_buffer_resource>(forecast, &simd::aligned_memory());
  StripPacker<Index> packer(matrix, pattern.order, tuning, *pattern.arenas[part]);
  for (std::int64_t strip = begin; strip < end; ++strip) {
    pattern.strips[strip] = packer.pack(rows[strip], rows[strip + 1]);
    if (tuning.prefetch_new_lines && strip > begin) {
      packer.prefetch_during(pattern.strips[strip - 1], pattern.strips[strip]);
    }
  }
  return packer.bytes();
}

}  // namespace

std::span<const std::uint32_t> block_columns(const MatrixView& matrix, const ColumnOrder& order,
                                             const Strip& strip, simd::Buffer<std::uint32_t>& scratch) {
  const auto columns = columns_of(matrix, strip.first_row, strip.end_row);
  if (strip.quads.entries.size != 0) {
    std::uint32_t* const left = scratch.ensure(columns.size());
    return {left, copy_without_quads(columns, strip.quads.entries, left)};
  }
  if (order.empty()) return columns;
  std::ranges::transform(columns, scratch.ensure(columns.size()),
                         [rank = order.rank.data()](std::uint32_t column) { return rank[column]; });
  return {scratch.data(), columns.size()};
}

Pattern pack_pattern(const MatrixView& matrix, const Tuning& tuning, const StripPartition& partition,
                     const Team& team) {
  Pattern pattern;
  pattern.features = tuning.features;
  if (tuning.try_reordering) pattern.order = hot_columns_first(matrix, team);
  pattern.strips.resize(partition.part_strips.back());
  pattern.arenas.resize(partition.parts());

  const auto pack = tuning.features.compression ? pack_part<NarrowIndex> : pack_part<WideIndex>;
  std::vector<std::size_t> bytes(partition.parts());
  try_each(team, partition.parts(),
           [&](std::int64_t part) { bytes[part] = pack(matrix, tuning, partition, part, pattern); });

  for (Strip& strip : pattern.strips) {
    strip.first_slot = pattern.slots;
    pattern.slots = strip.end_slot();
  }
  pattern.bytes =
      std::reduce(bytes.begin(), bytes.end(), pattern.order.bytes() + pattern.strips.size() * sizeof(Strip));
  return pattern;
}

}  // namespace quartet::formats::regu2d
