#include "runtime/ranks/mesh_exchange.h"

#include "quartet/mesh.h"
#include "runtime/device/executor.h"
#include "runtime/engine/run.h"
#include "runtime/formats/survey.h"
#include "runtime/mesh/mesh_run.h"
#include "runtime/ranks/forecast.h"
#include "runtime/ranks/partition.h"
#include "runtime/ranks/placements.h"
#include "runtime/threads/packed_run.h"

namespace quartet::detail::ranks {

namespace {

// The elements of an aligned vector are named to other ranks by their distances from here.
constexpr Address kOrigin = Address{1} << 40;

// Whether the library's own kernel can stand in for all of a product with a dense matrix.
bool is_dense_product(const Loop& loop) {
  const OnMesh* const mesh = loop.mesh;
  return loop.dense.width > 0 && loop.dense.width <= MeshProduct::kStripScalars && !loop.is_product() &&
         std::labs(loop.dense.output.spacing) >= loop.dense.width &&
         formats::csr::has_wide_indices(loop.csr) && mesh != nullptr && mesh->entries.context != nullptr &&
         !mesh->numbers_iterations && mesh->enumeration >= Enumeration::full;
}

// From the lowest of their counters to the highest.
Range indices_of(const QuartetRows& all, Range rows) {
  if (rows.size() == 0) return {};
  const auto [low, high] = std::minmax({all.counter(rows.first), all.counter(rows.end - 1)});
  return {low, high + 1};
}

std::vector<Range> ranges_of(Partition partition) {
  std::vector<Range> ranges;
  for (int rank = 0; rank < world.size; ++rank) ranges.push_back(rows_of(partition, rank));
  return ranges;
}

// The elements lie `spacing` bytes apart.
std::vector<Extent> extents_at(std::span<const Range> indices, Address array, std::size_t size,
                               long spacing) {
  std::vector<Extent> extents(indices.size());
  for (std::size_t k = 0; k < indices.size(); ++k) {
    if (indices[k].size() == 0) continue;
    for (const long index : {indices[k].first, indices[k].end - 1})
      extents[k].add({array + index * spacing, array + index * spacing + size});
  }
  return extents;
}

// A transfer that brings a rank some elements of an aligned vector from their homes.
class AlignedNeeds {
 public:
  explicit AlignedNeeds(std::size_t element_bytes) : size_(element_bytes) {}

  // The part of a processor of the axis starts at element `first`.
  void add_part(const distributions::Axis& axis, int processor, long first, std::span<const Range> homes) {
    for (int rank = 0; rank < world.size; ++rank) {
      const Range places = axis.places(processor, homes[rank]);
      const long shift = first - axis.start(processor);
      if (places.size() > 0) homes_.push_back({bytes_of({places.first + shift, places.end + shift}), rank});
    }
  }

  void need(long element) {
    const Extent bytes = bytes_of({element, element + 1});
    !needs_.empty() && needs_.back().end == bytes.begin ? needs_.back().add(bytes) : needs_.push_back(bytes);
  }

  Transfer transfer() && {
    sort_and_join(needs_);
    return Transfer::of_own_needs(Ownership(std::move(homes_)), needs_, all_gather(hull_of(needs_)), kOrigin);
  }

 private:
  Extent bytes_of(Range elements) const {
    return {kOrigin + elements.first * size_, kOrigin + elements.end * size_};
  }

  std::size_t size_;
  std::vector<Ownership::Segment> homes_;
  Runs needs_;
};

// What the user's statements would make of a row's sums.
template <class T>
void store_dense_rows(const Loop& loop, Range rows, const T* sums) {
  const QuartetDenseProduct& form = loop.dense;
  const T alpha = static_cast<T>(form.options.alpha), beta = static_cast<T>(form.beta);
  const T start = form.options.starts_at_zero ? T() : -T();
  for (long row = rows.first; row < rows.end; ++row, sums += form.width) {
    if (form.options.skips_empty_rows &&
        formats::csr::bound_of(loop.csr, row) >= formats::csr::bound_of(loop.csr, row + 1))
      continue;
    const auto in = [&](QuartetDenseMatrix matrix) {
      return const_cast<T*>(at(static_cast<const T*>(matrix.first), loop.rows.counter(row) * matrix.spacing));
    };
    T *const output = in(form.output), *const addend = in(form.addend);
    for (long k = 0; k < form.width; ++k) {
      const T total = alpha * (start + sums[k]);
      output[k] = form.has_addend ? beta * addend[k] + total : total;
    }
  }
}

}  // namespace

std::shared_ptr<MeshExchange> MeshExchange::choose(const Loop& loop, const Schedule& schedule,
                                                   const Hints& hints, bool stays, RunRecord& record) {
  if (loop.is_ordered || asks_for_device(loop)) return nullptr;
  // Only a gather's statements can check the results that come home.
  const bool can_run = loop.is_gather() ? loop.scatter_count == 0
                                        : !settings().check && (loop.is_scatter() || is_dense_product(loop));
  RankDealer dealer(schedule.own_rows());
  const std::optional<MeshChoice> choice =
      can_run ? dealer.choose(loop, schedule, hints, stays) : std::nullopt;
  if (!choice) return nullptr;
  auto made = std::make_shared<MeshExchange>();
  made->choice_ = *choice;
  const Team team = loop.caller.team.at_most(
      useful_threads(work_of(loop, schedule.own_rows()), loop.caller.team.threads()));
  Layout& layout = made->layout_.emplace(Job{loop, schedule.partition(), team, 0, record},
                                         choice->distribution, settings().plan_bytes, dealer);
  if (layout.obstacle != nullptr ||
      (!loop.is_product() && layout.matrices->form().datum_bytes != loop.csr.value_size))
    return nullptr;
  made->find_homes(loop, schedule, dealer);
  made->plan_transfers();

  const formats::Format* const format = hints.packed_format();
  if (loop.is_product() && (format != nullptr ? format->supports(loop.product.semiring, loop.product.scalar)
                                              : !hints.wants_mesh && !hints.wants_no_copy()))
    layout.product->pack(format, team);
  if (!hints.wants_mesh) made->choice_.distribution.mesh = square_mesh(world.size);
  return made;
}

void MeshExchange::find_homes(const Loop& loop, const Schedule& schedule, const RankDealer& dealer) {
  distributions::LocalMatrices& matrices = *layout_->matrices;
  for (const int processor : matrices.own_processors())
    entries_ += std::ssize(matrices.matrix(processor).column);

  // As in a scatter whose source is indexed by the counter.
  for (const Census& census : dealer.of_ranks) {
    const Range columns = census.entries > 0 ? Range{census.columns.low, census.columns.high + 1} : Range();
    for (const Range other : home_columns_)
      reads_own_columns_ &= std::max(other.first, columns.first) >= std::min(other.end, columns.end);
    home_columns_.push_back(columns);
  }
  if (!reads_own_columns_) home_columns_ = ranges_of(partition_for(matrices.columns().indices()));

  QuartetRows own = {loop.rows.counter(schedule.own_rows().first), loop.rows.step,
                     schedule.own_rows().size()};
  if (loop.is_scatter()) {
    home_rows_ = ranges_of(partition_for(matrices.rows().indices()));
    own = {home_rows_[world.rank].first, 1, home_rows_[world.rank].size()};
  } else {
    for (const Range rows : ranges_of(schedule.partition()))
      home_rows_.push_back(indices_of(loop.rows, rows));
  }
  const int parts =
      useful_threads(own.count * matrices.columns().processors() + entries_, loop.caller.team.threads());
  layout_->product.emplace(loop, matrices, own, equal_partition({0, own.count}, parts)).vote =
      [](bool is_so) { return on_any_rank(is_so ? 0 : 1) == 0; };
}

void MeshExchange::plan_transfers() {
  const distributions::LocalMatrices& matrices = *layout_->matrices;
  const distributions::Axis &rows = matrices.rows(), &columns = matrices.columns();
  MeshProduct& product = *layout_->product;
  const std::size_t size = product.element_bytes();

  AlignedNeeds source(size), partials(size);
  std::vector<bool> is_read = product.read_elements();
  for (int column = 0; column < columns.processors(); ++column)
    source.add_part(columns, column, columns.start(column), home_columns_);
  for (long element = 0; element < columns.size(); ++element) {
    if (is_read[element]) source.need(element);
  }
  source_ = std::move(source).transfer();
  Transfer(source_).reversed().for_each_received(0, [&](Extent run) {
    std::fill_n(is_read.begin() + static_cast<long>(run.begin / size), run.bytes() / size, true);
  });
  product.plan_alignment(is_read, home_columns_[world.rank]);

  for (int processor = 0; processor < rows.processors() * columns.processors(); ++processor)
    partials.add_part(rows, matrices.mesh_row(processor), product.first_partial(processor), home_rows_);
  for (const int processor : matrices.own_processors()) {
    const std::vector<std::int64_t>& bounds = matrices.matrix(processor).row;
    for (long row = 0, first = product.first_partial(processor); row + 1 < std::ssize(bounds); ++row) {
      if (bounds[row] < bounds[row + 1]) partials.need(first + row);
    }
  }
  partials_ = std::move(partials).transfer().reversed();
}

void MeshExchange::fetch_source(const Loop& loop, const Schedule& schedule, Halos& halos,
                                AccessSet reads) const {
  const ProductForm& form = loop.product;
  // Only a gather sends a row back to the user's own entry loop, and never for a real sum.
  const bool always_folds =
      !loop.is_gather() || (form.semiring == Semiring::plus_times && !settings().check &&
                            (form.scalar == Scalar::float32 || form.scalar == Scalar::float64));
  const AccessSet source = loop.is_product() ? accesses_where(loop, is_in_source)
                                             : accesses_where(loop, [&](const Access& access) {
                                                 return access.base == address_of(loop.dense.source.first) &&
                                                        access.base != address_of(loop.dense.addend.first) &&
                                                        access.kind != Access::Kind::strided;
                                               });
  const AccessSet in_entry_loop = (reads_own_columns_ ? 0 : source) | accesses_where(loop, in_matrix);
  halos.start(always_folds ? reads & ~in_entry_loop : reads, true);

  const auto fetch = [&](int access, Address array, std::size_t size, long spacing) {
    const std::vector<Extent> homes = extents_at(home_columns_, array, size, spacing);
    halos.start(kMaxAccesses + access, homes, array,
                [&](const Ownership& /*owners*/) { return Runs{homes[world.rank]}; });
  };
  const std::size_t size = layout_->product->element_bytes();
  if (!loop.is_product()) {
    fetch(0, address_of(loop.dense.source.first), size,
          loop.dense.source.spacing * (size / loop.dense.width));
  } else if (form.evaluate == nullptr) {
    fetch(0, address_of(form.source), size, static_cast<long>(size));
  } else if (!reads_own_columns_) {
    for_each_access(source, [&](int id) {
      const Access& access = loop.accesses[id];
      if (access.is_source_element)
        return fetch(id, access.base, access.width, static_cast<long>(access.width));
      halos.finish();
      make_whole(schedule.hull(loop, id));
    });
  }
  halos.finish();
}

bool MeshExchange::use_results(const Loop& loop, Range own_rows) const {
  const MeshProduct& product = *layout_->product;
  const int parts = part_count(product.partition());
  if (loop.is_scatter()) {
    const std::size_t size = product.element_bytes();
    const std::vector<Extent> targets =
        extents_at(home_rows_, loop.product.target, size, static_cast<long>(size));
    Extent all;
    for (const Extent extent : targets) all.add(extent);
    place(all).take_over(targets, true, size);
    return run_scatter(LoopTeam(loop).at_most(parts), product, nullptr);
  }
  if (own_rows.size() == 0) return true;
  const Subloop own(loop, own_rows);
  if (loop.is_gather()) {
    RunRecord unused;
    Run run(LoopTeam(own), unused, Run::Plans::none);
    run_gather(LoopTeam(own).at_most(parts), product, run.checker());
    return true;
  }
  loop.caller.team.at_most(parts).for_each(parts, [&](long part) {
    product.multiply({}, static_cast<int>(part), [&](Range rows, const void* sums) {
      loop.dense.scalar == Scalar::float32 ? store_dense_rows(own, rows, static_cast<const float*>(sums))
                                           : store_dense_rows(own, rows, static_cast<const double*>(sums));
    });
  });
  return true;
}

bool MeshExchange::run(const Loop& loop, const Schedule& schedule, Halos& halos, AccessSet reads,
                       RunRecord& record) {
  const MeshProduct& product = *layout_->product;
  if (!loop.is_product() &&
      (!is_dense_product(loop) ||
       product.element_bytes() != loop.dense.width * formats::scalar_bytes(loop.dense.scalar)))
    return false;
  fetch_source(loop, schedule, halos, reads);
  const Team team = loop.caller.team.at_most(useful_threads(entries_, loop.caller.team.threads()));
  team.run([&](int thread, int threads) { product.align_source(loop, thread, threads); });
  source_.run(address_of(product.source()));
  team.run([&](int thread, int threads) { product.multiply_blocks(loop, thread, threads); });
  partials_.run(address_of(product.partials()));
  if (!use_results(loop, schedule.own_rows())) return false;

  Charge::present()->work += entries_;
  record.packs += std::exchange(is_new_, false) ? 1 : 0;
  record.threads = team.threads();
  explain_mesh(record, loop, choice_);
  record_mesh(record, loop, *layout_);
  return true;
}

}  // namespace quartet::detail::ranks
