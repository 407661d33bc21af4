#include "runtime/ranks/mesh_product.h"

#include <array>
#include <numeric>

#include "quartet/generated.h"
#include "runtime/engine/run.h"
#include "runtime/formats/survey.h"
#include "runtime/loop/work.h"
#include "runtime/mesh/mesh_run.h"
#include "runtime/ranks/cuts.h"
#include "runtime/ranks/forecast.h"
#include "runtime/ranks/placements.h"
#include "runtime/ranks/slice.h"

namespace quartet::detail::ranks {
namespace {

// Dealing out the entries costs about as much as this many runs.
constexpr long kRunsWorthAMesh = 32;
// Where a rank's reads span less of the source than this, on average, the matrix is a band and wants row
// blocks.
constexpr double kWideHull = 0.75;
// Totals are named to other ranks by their distances from here.
constexpr Address kFirstTotal = Address{1} << 40;

AccessSet source_reads(const Loop& loop) {
  return accesses_where(loop, [](const Access& access) { return access.is_in_source; });
}

// Some of a loop's rows, with what it takes to inspect them.
struct SliceJob {
  SliceJob(const Loop& whole, Range rows)
      : loop(whole, rows), run(LoopTeam(loop), record, Run::Plans::none) {}

  Subloop loop;
  RunRecord record;
  Run run;
};

// Brings each rank the entries of all the ranks in its group, of `group` consecutive ones.
void fetch_matrix(const Loop& loop, const Schedule& schedule, long group) {
  for_each_access(
      accesses_where(loop, [](const Access& access) { return in_matrix(access) && !is_baseless(access); }),
      [&](int access) {
        const std::vector<Extent> own = schedule.extents(loop, access);
        std::vector<Extent> needs(world.size);
        for (int rank = 0; rank < world.size; ++rank) needs[rank / group * group].add(own[rank]);
        for (int rank = 0; rank < world.size; ++rank) needs[rank] = needs[rank / group * group];
        for (const Shards* const shards : placed_shards()) {
          const Address origin = shards->bytes().begin;
          Transfer::of_known_needs(shards->owners(), needs, origin).run(origin);
        }
      });
}

bool has_small_halos(const Loop& loop, const Schedule& schedule) {
  bool are_small = true;
  for_each_access(source_reads(loop), [&](int access) {
    double spanned = 0, readers = 0;
    for (const Extent extent : schedule.extents(loop, access)) {
      spanned += static_cast<double>(extent.bytes());
      readers += extent.empty() ? 0 : 1;
    }
    are_small &= spanned <= kWideHull * readers * static_cast<double>(schedule.hull(loop, access).bytes());
  });
  return are_small;
}

bool square_mesh_pays(const Loop& loop, const Schedule& schedule, const Hints& hints) {
  const Mesh mesh = square_mesh(world.size);
  const long runs = hints.foreseen_runs;
  if (mesh.columns == 1 || (runs > 0 && runs < kRunsWorthAMesh) || loop.rows.step != 1 ||
      has_small_halos(loop, schedule))
    return false;
  fetch_matrix(loop, schedule, mesh.columns);
  const Range rows = rows_of_mesh_row(schedule.partition(), mesh, world.rank);
  Forecast as_rows, as_mesh;
  if (rows.size() > 0) {
    SliceJob slice(loop, rows);
    const InspectedMatrix inspected(slice.loop, slice.run.job.partition, slice.run.team);
    const SomeRows matrix = {inspected.view(), rows.first, inspected.column_base() - loop.rows.first};
    if (inspected.obstacle() == nullptr) {
      as_rows = forecast(matrix, schedule.partition(), Mesh::of(world.size, 1), world.rank);
      as_mesh = forecast(matrix, schedule.partition(), mesh, world.rank);
    }
  }
  const std::vector<Forecast> by_rows = gather(as_rows);
  return is_clearly_faster(gather(as_mesh), by_rows);
}

template <class Ring, class T>
void combine_totals(void* totals, const void* partial, std::size_t elements) {
  for (std::size_t k = 0; k < elements; ++k) {
    T& total = static_cast<T*>(totals)[k];
    total = Ring::add(total, static_cast<const T*>(partial)[k]);
  }
}

// The runs of set flags, the first of which stands for `first`.
std::vector<Range> runs_of(const std::vector<bool>& flags, long first) {
  std::vector<Range> runs;
  for (long index = first; index < first + std::ssize(flags); ++index) {
    if (!flags[index - first]) continue;
    if (runs.empty() || runs.back().end != index) runs.push_back({index, index});
    ++runs.back().end;
  }
  return runs;
}

Range hull_of(std::span<const Range> runs) {
  return runs.empty() ? Range() : Range{runs.front().first, runs.back().end};
}

Runs elements_at(std::span<const Range> indices, Address array, std::size_t size) {
  Runs elements;
  for (const auto [first, end] : indices) elements.emplace_back(array + first * size, array + end * size);
  return elements;
}

}  // namespace

std::shared_ptr<MeshProduct> MeshProduct::choose(const Loop& loop, const Schedule& schedule,
                                                 const Hints& hints, bool stays, RunRecord& record) {
  const bool is_asked = loop.mesh != nullptr || hints.distribution.is_given();
  if (!loop.is_gather() || loop.scatter_count > 0 ||
      !(is_asked || (stays && square_mesh_pays(loop, schedule, hints))))
    return nullptr;
  const int threads = std::ranges::min(gather(loop.caller.team.threads()));
  auto product = std::make_shared<MeshProduct>();
  Portion portion;
  Distribution local;
  if (is_asked) {
    const Team processors(world.size * threads, nullptr);
    product->choice_ =
        *choose_mesh({loop, schedule.partition(), processors, 0, record}, hints, nullptr, true);
    product->dealt_rows_ = {0, loop.rows.count};
    local = product->choice_.distribution;
    if (local.mesh.rows > distributions::kMostProcessors / local.mesh.columns) return nullptr;
    const Range own = share_of(local.mesh.rows * local.mesh.columns, world.rank, world.size);
    for (long processor = own.first; processor < own.end; ++processor)
      portion.processors.push_back(static_cast<int>(processor));
    fetch_matrix(loop, schedule, world.size);
  } else {
    // A rank deals only its own mesh row, with a block for each thread.
    const Mesh mesh = square_mesh(world.size);
    product->choice_ = {{Spread::balanced(), Spread::balanced(), mesh},
                        "row blocks would send more, or be worse balanced"};
    product->dealt_rows_ = rows_of_mesh_row(schedule.partition(), mesh, world.rank);
    local = {Spread::balanced(), Spread::balanced(), Mesh::of(threads, mesh.columns)};
    for (int thread = 0; thread < threads; ++thread)
      portion.processors.push_back(static_cast<int>(thread * mesh.columns + world.rank % mesh.columns));
    for (long column = 0; column <= mesh.columns; ++column)
      portion.column_partition.push_back(loop.rows.counter(schedule.partition()[column * mesh.rows]));
  }
  if (on_any_rank(product->deal(loop, local, portion, hints) ? 0 : 1) != 0) return nullptr;
  product->find_needs(loop, schedule.partition());
  return product;
}

bool MeshProduct::deal(const Loop& loop, const Distribution& local, const Portion& portion,
                       const Hints& hints) {
  semiring_ = loop.product.semiring;
  scalar_ = loop.product.scalar;
  if (dealt_rows_.size() == 0) return true;
  SliceJob slice(loop, dealt_rows_);
  const char* const asked = hints.format;
  if (asked != nullptr) {
    format_ = find_format(asked);
  } else if (!portion.column_partition.empty()) {
    const InspectedMatrix matrix(slice.loop, slice.run.job.partition, slice.run.team);
    if (matrix.obstacle() == nullptr) format_ = choose_format(matrix.view(), 1).format;
  }
  if (format_ != nullptr && !format_->supports(semiring_, scalar_)) format_ = nullptr;
  processors_ = portion.processors;
  layout_ = std::make_unique<Layout>(slice.run.job, local, format_, settings().plan_bytes, portion);
  return layout_->obstacle() == nullptr;
}

std::vector<Range> MeshProduct::find_terms(const Loop& loop) {
  const LocalProducts& products = *layout_->products();
  const distributions::Axis& columns = products.columns();
  std::vector<bool> is_read(columns.size()), has_terms(dealt_rows_.size());
  for (const int processor : processors_) {
    const distributions::MeshRow& mesh_row = layout_->mesh_rows()[processor / columns.processors()];
    const distributions::LocalMatrix& block = mesh_row.matrices()[processor % columns.processors()];
    const Share& share = columns.share(processor % columns.processors());
    for (const std::uint32_t column : block.column)
      is_read[share.l2g(column) - products.lowest_column()] = true;
    entries_ += std::ssize(block.column);
    std::vector<Term>& terms = terms_.emplace_back();
    for (const std::int32_t row : std::span(mesh_row.rows().dense_table, mesh_row.rows().nlr)) {
      if (block.row[row] == block.row[row + 1]) continue;
      const long total = (mesh_row.rows().l2g(row) - loop.rows.first) / loop.rows.step - dealt_rows_.first;
      terms.push_back({row, static_cast<std::int32_t>(total)});
      has_terms[total] = true;
    }
  }
  columns_ = runs_of(is_read, products.lowest_column());
  return runs_of(has_terms, dealt_rows_.first);
}

void MeshProduct::find_needs(const Loop& loop, Partition partition) {
  const std::vector<Range> rows = layout_ ? find_terms(loop) : std::vector<Range>();
  column_hulls_ = gather(hull_of(columns_));

  const std::size_t size = formats::scalar_bytes(scalar_);
  totals_ = simd::Buffer<std::byte>(dealt_rows_.size() * size + formats::kResultSlack);
  Ownership row_owners;
  row_owners.give(extents_of(partition, kFirstTotal, size));
  fold_ = Transfer::of_own_needs(row_owners, elements_at(rows, kFirstTotal, size),
                                 elements_at(gather(hull_of(rows)), kFirstTotal, size),
                                 kFirstTotal + dealt_rows_.first * size);
}

void MeshProduct::fetch_sources(const Loop& loop, const Schedule& schedule, Halos& halos,
                                AccessSet reads) const {
  // Only a real sum never sends a row back to the user's own entry loop.
  const bool always_folds = semiring_ == Semiring::plus_times && !settings().check &&
                            (scalar_ == Scalar::float32 || scalar_ == Scalar::float64);
  const AccessSet in_entry_loop = source_reads(loop) | accesses_where(loop, in_matrix);
  halos.start(always_folds ? reads & ~in_entry_loop : reads, true);
  const auto fetch = [&](int access, Address array, std::size_t size) {
    halos.start(kMaxAccesses + access, elements_at(column_hulls_, array, size), array,
                [&](const Ownership& /*owners*/) { return elements_at(columns_, array, size); });
  };
  if (loop.product.evaluate == nullptr) {
    fetch(0, address_of(loop.product.source), formats::scalar_bytes(scalar_));
  } else {
    for_each_access(source_reads(loop), [&](int id) {
      const Access& access = loop.accesses[id];
      if (access.is_source_element) return fetch(id, access.base, access.width);
      halos.finish();
      make_whole(schedule.hull(loop, id));
    });
  }
  halos.finish();
}

void MeshProduct::multiply(const Loop& dealt) const {
  const LocalProducts& products = *layout_->products();
  const int mesh_columns = products.columns().processors();
  const Team team = dealt.caller.team.at_most(useful_threads(entries_, dealt.caller.team.threads()));
  std::vector<bool> is_aligned(mesh_columns, !products.aligns_source());
  for (const int processor : processors_) {
    const int column = processor % mesh_columns;
    if (is_aligned[column]) continue;
    is_aligned[column] = true;
    team.run([&](int thread, int threads) { products.align_source(dealt.product, column, thread, threads); });
  }
  team.for_each(std::ssize(processors_),
                [&](std::int64_t own) { products.multiply(dealt, processors_[own]); });
}

void MeshProduct::fold() {
  simd::visit_kernel(semiring_, scalar_, [&]<class Ring, class T>() {
    T* const totals = reinterpret_cast<T*>(totals_.data());
    std::fill_n(totals, dealt_rows_.size(), Ring::template empty<T>());
    for (std::size_t own = 0; own < processors_.size(); ++own) {
      const T* const partials =
          reinterpret_cast<const T*>(layout_->products()->partials_of(processors_[own]));
      for (const auto [partial, total] : terms_[own])
        totals[total] = Ring::add(totals[total], partials[partial]);
    }
    fold_.fold(address_of(totals), combine_totals<Ring, T>, sizeof(T), [] {});
  });
}

void MeshProduct::run_statements(const Loop& loop, Range rows) const {
  SliceJob own(loop, rows);
  const Checker* const checker = own.run.checker();
  const std::size_t size = formats::scalar_bytes(scalar_);
  const std::byte* const totals = totals_.data() + (rows.first - dealt_rows_.first) * size;
  const LoopTeam& team = own.run.team;
  const int parts = team.threads();
  team.reset_partials(0, parts);
  team.run_body([&](const LoopTeam::Worker& worker) {
    worker.for_own_parts(parts, [&](int part) {
      const Range share = share_of(rows.size(), part, parts);
      for (long first = share.first; first < share.end; first += kMeshStripRows) {
        worker.run_strip(part, {first, std::min(share.end, first + kMeshStripRows)}, totals + first * size,
                         checker);
      }
    });
  });
}

void MeshProduct::run(const Loop& loop, Schedule& schedule, Halos& halos, AccessSet reads,
                      RunRecord& record) {
  fetch_sources(loop, schedule, halos, reads);
  if (!layout_) return;
  multiply(Subloop(loop, dealt_rows_));
  fold();
  if (schedule.own_rows().size() > 0) run_statements(loop, schedule.own_rows());
  Charge::present()->work += entries_;
  record.packs += std::exchange(is_new_, false) ? 1 : 0;
  record.threads = useful_threads(entries_, loop.caller.team.threads());
  explain_mesh(record, loop, choice_);
  record_mesh(record, loop,
              {.distribution = choice_.distribution, .layout = layout_.get(), .format = format_});
}

}  // namespace quartet::detail::ranks
