#include "runtime/mesh/layout.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "quartet/mesh.h"
#include "runtime/formats/csr/spans.h"
#include "runtime/formats/survey.h"

namespace quartet::detail {
namespace {

using distributions::Axis;
using distributions::Descriptor;
using distributions::Entries;

constexpr long kMostIndices = std::numeric_limits<std::int32_t>::max();
// A dimension may have this many indices for each one in use, plus a fixed allowance.
constexpr long kSpanPerIndex = 256, kFreeSpan = 1 << 22;
// At most, for each row of a processor: Row, RA and a partial result. For each entry, besides its datum:
// Column and sp_index.
constexpr double kBytesPerRow = 32, kBytesPerEntry = 8;
// What a thread inspects at a time, in entries. More would take fewer messages, and more memory.
constexpr long kBatchWork = 1 << 16;
// `balanced` weighs indices in up to this many groups. More would balance better, and ranks would send more.
constexpr long kMostWeights = 1 << 14;

constexpr const char* kTooSparse = "its rows or columns are spread too thinly to be dealt out";

bool is_dense_enough(Span span, long in_use) {
  return span.low >= -distributions::kLargestIndex && span.high <= distributions::kLargestIndex &&
         in_use < kMostIndices &&
         span.high - span.low < std::min(kMostIndices, kFreeSpan + kSpanPerIndex * in_use);
}

Descriptor descriptor_for(const OnMesh* mesh) {
  using enum Enumeration;
  const Enumeration method = mesh != nullptr ? mesh->enumeration : automatic;
  if (method == global || method == local || method == dense_table) return Descriptor::quartet;
  return method == sparse_table || method == tables ? Descriptor::sparse_table : Descriptor::none;
}

// Goes through the entries of a dealer's rows in *batches*, of one part for each thread.
class EntryReader {
 public:
  EntryReader(const Job& job, Range rows) : loop_(job.loop), team_(job.team) {
    if (loop_.is_product()) {
      inspector_ = loop_.inspector;
      storer_.scalar = loop_.product.scalar;
      storer_.neutral_value = loop_.product.semiring == Semiring::min_plus ? -0.0 : 1.0;
    } else if (loop_.mesh != nullptr) {
      inspector_ = loop_.mesh->entries;
      storer_.scalar = loop_.mesh->scalar;
    }
    if (!has_entries() || rows.size() == 0) return;
    const Subloop own(loop_, rows);
    const auto parts = static_cast<int>(std::min(estimate_work(own) / kBatchWork + 1, rows.size()));
    for (const long row : partition_rows(own, parts, std::pmr::new_delete_resource()))
      partition_.push_back(rows.first + row);
    counted_.resize(parts);
    team_.for_each(parts, [&](long part) { inspect(part, counted_[part]); });
  }

  bool has_entries() const { return inspector_.context != nullptr; }

  Census census() const {
    Census all;
    for (const EntryVisitor& part : counted_)
      all.add({part.count, part.target_span, part.column_span, part.has_values});
    all.batches = (std::ssize(counted_) + team_.threads() - 1) / team_.threads();
    return all;
  }

  // Where the user's statements need more of an entry than its value, its datum is the number of its
  // iteration.
  std::size_t datum_bytes(const Census& all) const {
    if (numbers_iterations()) return sizeof(std::uint32_t);
    return all.has_values ? formats::scalar_bytes(storer_.scalar) : 0;
  }

  // There are no entries in the batches behind the last.
  void read(long batch, const Census& all, long lowest_row, Entries& entries) const {
    const long first = std::min(batch * team_.threads(), std::ssize(counted_));
    std::vector<long> starts = {0};
    for (long part = first; part < std::min(first + team_.threads(), std::ssize(counted_)); ++part)
      starts.push_back(starts.back() + counted_[part].count);
    entries.row.resize(starts.back());
    entries.column.resize(starts.back());
    entries.data.resize(starts.back() * datum_bytes(all));

    EntryVisitor storer = storer_;
    storer.columns = entries.column.data();
    storer.values = all.has_values ? entries.data.data() : nullptr;
    storer.targets = loop_.is_scatter() ? entries.row.data() : nullptr;
    storer.column_base = all.columns.low;
    storer.target_base = lowest_row;
    try_each(team_, part_count(starts), [&](long k) { store(first + k, starts[k], storer, entries); });
  }

 private:
  bool numbers_iterations() const { return !loop_.is_product() && loop_.mesh->numbers_iterations; }

  void inspect(long part, EntryVisitor& visitor) const {
    inspector_.entries(inspector_.context, &loop_.rows, partition_[part], partition_[part + 1], &visitor);
  }

  void store(long part, long start, EntryVisitor storer, Entries& entries) const {
    if (counted_[part].count == 0) return;
    storer.count = start;
    const Range rows = rows_of(partition_, static_cast<int>(part));
    std::vector<std::int64_t> ends(loop_.is_scatter() ? 0 : rows.size());
    if (!ends.empty()) storer.row_ends = const_cast<std::int64_t*>(at(ends, -rows.first));
    inspect(part, storer);
    auto* const iterations = reinterpret_cast<std::uint32_t*>(entries.data.data());
    for (long k = 0; k < std::ssize(ends); start = ends[k++]) {
      std::fill_n(entries.row.data() + start, ends[k] - start,
                  loop_.rows.counter(rows.first + k) - storer.target_base);
      if (numbers_iterations()) std::iota(iterations + start, iterations + ends[k], 0U);
    }
  }

  const Loop& loop_;
  const Team& team_;
  QuartetInspector inspector_ = {};
  EntryVisitor storer_;
  std::vector<long> partition_;
  std::vector<EntryVisitor> counted_;  // by part
};

class LayoutMaker {
 public:
  LayoutMaker(const Job& job, const Distribution& distribution, std::size_t budget, Dealer& dealer)
      : loop_(job.loop),
        team_(job.team),
        distribution_(distribution),
        dealer_(dealer),
        reader_(job, dealer.rows),
        census_(reader_.census()) {
    census_.budget = budget;
    dealer.join(census_);
    if (census_.entries == 0) census_.columns = {0, 0};
    const auto [low, high] = std::minmax({loop_.rows.first, loop_.rows.last()});
    triplet_ = loop_.is_scatter() ? Triplet{census_.targets.low, census_.targets.high, 1}
                                  : Triplet{low, high, low == high ? 1 : std::labs(loop_.rows.step)};
    form_.descriptor = descriptor_for(loop_.mesh);
    form_.aligns_columns = loop_.is_product() || dealer.aligns_source;
    if (loop_.mesh != nullptr && !loop_.is_scatter())
      form_.section = distributions::normal(loop_.mesh->section);
    if (reader_.has_entries()) form_.datum_bytes = reader_.datum_bytes(census_);
  }

  const char* obstacle() const {
    if (loop_.is_product() && census_.entries == 0) return "the matrix has no entries";
    if (!is_dense_enough({triplet_.low, triplet_.high},
                         loop_.is_scatter() ? census_.entries : loop_.rows.count) ||
        !is_dense_enough(census_.columns, census_.entries))
      return kTooSparse;
    return bytes() < static_cast<double>(census_.budget)
               ? nullptr
               : "its descriptors and tables would exceed QUARTET_PLAN_BYTES";
  }

  void deal(Layout& layout) const {
    std::vector<int> own;
    for (int processor = 0; processor < distribution_.mesh.rows * distribution_.mesh.columns; ++processor) {
      if (dealer_.owns(processor)) own.push_back(processor);
    }
    Axis rows = axis(true);
    distributions::LocalMatrices& matrices =
        layout.matrices.emplace(std::move(rows), axis(false), triplet_, form_, std::move(own));
    layout.has_entries = reader_.has_entries();
    if (!layout.has_entries) return;
    const auto stream = [&](const auto& receive) {
      for_each_batch([&](Entries& batch) {
        dealer_.deliver(batch, matrices);
        receive(batch);
      });
    };
    matrices.fill(stream, team_);
  }

 private:
  double bytes() const {
    const auto rows = static_cast<double>(triplet_.high - triplet_.low + 1);
    const auto entries = static_cast<double>(census_.entries);
    const auto [loff, roff, stride] = form_.section;
    const double slots = entries * static_cast<double>(stride) +
                         std::min(rows, entries) * static_cast<double>(loff + roff - 1);
    const double in_cs = form_.descriptor == Descriptor::quartet ? slots * sizeof(std::int32_t) : 0;
    return static_cast<double>(distribution_.mesh.columns) * (rows * kBytesPerRow + in_cs) +
           entries * (kBytesPerEntry + static_cast<double>(form_.datum_bytes));
  }

  template <class Visit>
  void for_each_batch(const Visit& visit) const {
    Entries entries;
    for (long batch = 0; batch < census_.batches; ++batch) {
      reader_.read(batch, census_, triplet_.low, entries);
      visit(entries);
    }
  }

  Axis axis(bool of_rows) const {
    const auto [lowest, highest] = of_rows ? Span{triplet_.low, triplet_.high} : census_.columns;
    const Spread spread = of_rows ? distribution_.rows : distribution_.columns;
    const auto processors = static_cast<int>(of_rows ? distribution_.mesh.rows : distribution_.mesh.columns);
    if (const Partition given = of_rows ? dealer_.row_partition : dealer_.column_partition; !given.empty())
      return Axis::contiguous(fitted(given, {lowest, highest + 1}));
    if (spread.kind == Spread::Kind::cyclic) return Axis::cyclic(lowest, highest, processors, spread.k);
    if (spread.kind != Spread::Kind::balanced || processors == 1)
      return Axis::block(lowest, highest, processors);
    if (of_rows && !reader_.has_entries()) return rows_by_work(processors);

    const long group = (highest - lowest) / kMostWeights + 1;
    std::vector<std::int64_t> weights((highest - lowest) / group + 1);
    for_each_batch([&](const Entries& batch) {
      for (const std::uint32_t index : of_rows ? batch.row : batch.column)
        ++weights[index / static_cast<std::uint32_t>(group)];
    });
    dealer_.sum(weights);
    for (std::int64_t& weight : weights) weight += of_rows ? kRowWork * group / triplet_.stride : 0;
    return Axis::balanced(lowest, highest, weights, group, processors);
  }

  Axis rows_by_work(int processors) const {
    std::pmr::vector<long> partition = partition_rows(loop_, processors, std::pmr::new_delete_resource());
    const bool falls = loop_.rows.step < 0;
    if (falls) std::ranges::reverse(partition);
    for (long& row : partition)
      row = std::min(triplet_.low + (falls ? loop_.rows.count - row : row) * triplet_.stride,
                     triplet_.high + 1);
    return Axis::contiguous(partition);
  }

  const Loop& loop_;
  const Team& team_;
  const Distribution& distribution_;
  Dealer& dealer_;
  EntryReader reader_;
  Census census_;
  Triplet triplet_;
  distributions::BlockForm form_;
};

}  // namespace

void Census::add(const Census& other) {
  entries += other.entries;
  formats::join(targets, other.targets);
  formats::join(columns, other.columns);
  has_values |= other.has_values;
  batches = std::max(batches, other.batches);
  budget = std::max(budget, budget + other.budget);  // which may wrap around
}

Layout::Layout(const Job& job, const Distribution& resolved, std::size_t budget, Dealer& dealer)
    : distribution(resolved) {
  if (distribution.mesh.rows > distributions::kMostProcessors / distribution.mesh.columns) {
    obstacle = "the mesh has more than 65536 processors";
    return;
  }
  const LayoutMaker maker(job, distribution, budget, dealer);
  obstacle = maker.obstacle();
  if (obstacle == nullptr) maker.deal(*this);
}

}  // namespace quartet::detail
