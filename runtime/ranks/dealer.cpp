#include "runtime/ranks/dealer.h"

#include "runtime/ranks/forecast.h"
#include "runtime/ranks/placements.h"

namespace quartet::detail::ranks {
namespace {

// Dealing out the entries costs about as much as this many runs.
constexpr long kRunsWorthAMesh = 32;
// Where a rank's reads span less of the source than this, on average, the matrix is a band and wants whole
// rows.
constexpr double kWideHull = 0.75;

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
          Transfer::of_known_needs(shards->owners(), needs, origin).run(origin, shards->grain());
        }
      });
}

bool has_small_halos(const Loop& loop, const Schedule& schedule) {
  bool are_small = true;
  for_each_access(accesses_where(loop, is_in_source), [&](int access) {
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
    const Subloop some(loop, rows);
    const InspectedMatrix inspected(some, equal_partition(some.all_rows(), loop.caller.team.threads()),
                                    loop.caller.team);
    const SomeRows matrix = {inspected.view(), rows.first, inspected.column_base() - loop.rows.first};
    if (inspected.obstacle() == nullptr) {
      as_rows = forecast(matrix, schedule.partition(), Mesh::of(world.size, 1), world.rank);
      as_mesh = forecast(matrix, schedule.partition(), mesh, world.rank);
    }
  }
  const std::vector<Forecast> by_rows = all_gather(as_rows);
  return is_clearly_faster(all_gather(as_mesh), by_rows);
}

}  // namespace

std::optional<MeshChoice> RankDealer::choose(const Loop& loop, const Schedule& schedule, const Hints& hints,
                                             bool stays) {
  if (!hints.wants_mesh && !(stays && loop.is_gather() && square_mesh_pays(loop, schedule, hints)))
    return std::nullopt;
  const int threads = std::ranges::min(all_gather(loop.caller.team.threads()));
  aligns_source = true;
  if (!hints.wants_mesh) return take_square_mesh(loop, schedule.partition(), threads);

  const MeshChoice choice = asked_mesh(loop, hints, world.size * threads);
  const Mesh mesh = choice.distribution.mesh;
  if (mesh.rows > distributions::kMostProcessors / mesh.columns) return std::nullopt;
  for (int rank = 0; rank < world.size; ++rank)
    rank_of_.resize(share_of(mesh.rows * mesh.columns, rank, world.size).end, rank);
  fetch_matrix(loop, schedule, 1);
  return choice;
}

// Each rank's threads get one block each, in the rank's place on the mesh of forecast.h.
MeshChoice RankDealer::take_square_mesh(const Loop& loop, Partition partition, int threads) {
  const Mesh mesh = square_mesh(world.size);
  for (int first = 0; first < world.size; first += static_cast<int>(mesh.columns)) {
    for (long processor = 0; processor < threads * mesh.columns; ++processor)
      rank_of_.push_back(first + static_cast<int>(processor % mesh.columns));
  }
  // A rank has the offsets of its own mesh row only.
  const Range rows = rows_of_mesh_row(partition, mesh, world.rank);
  std::pmr::vector<long> parts(threads + 1);
  if (rows.size() > 0) parts = partition_rows(Subloop(loop, rows), threads, std::pmr::new_delete_resource());
  for (long& row : parts) row = loop.rows.counter(rows.first + row);
  const std::vector<long> all = all_gather_arrays<long>(std::span(parts).first(threads));
  for (long first = 0; first < world.size; first += mesh.columns)
    row_partition.insert(row_partition.end(), all.begin() + first * threads,
                         all.begin() + (first + 1) * threads);
  row_partition.push_back(loop.rows.end());
  for (long column = 0; column <= mesh.columns; ++column)
    column_partition.push_back(loop.rows.counter(partition[column * mesh.rows]));
  return {{Spread::balanced(), Spread::balanced(), Mesh::of(mesh.rows * threads, mesh.columns)},
          "whole rows would send more, or be worse balanced"};
}

void RankDealer::join(Census& census) {
  of_ranks = all_gather(std::exchange(census, {}));
  for (const Census& each : of_ranks) census.add(each);
}

void RankDealer::sum(std::vector<std::int64_t>& weights) {
  const std::vector<std::int64_t> all = all_gather_arrays<std::int64_t>(weights);
  std::ranges::fill(weights, 0);
  for (std::size_t k = 0; k < all.size(); ++k) weights[k % weights.size()] += all[k];
}

void RankDealer::deliver(distributions::Entries& batch, const distributions::LocalMatrices& to) {
  const bool tells_mesh_row = to.form().descriptor == distributions::Descriptor::quartet;
  const int width = to.columns().processors();
  std::vector<std::vector<std::uint32_t>> picks(world.size);
  for (std::uint32_t entry = 0; entry < batch.row.size(); ++entry) {
    const int first = to.rows().owner(to.rows().lowest() + batch.row[entry]) * width;
    const int owner = first + to.columns().owner(to.columns().lowest() + batch.column[entry]);
    const int last_rank = rank_of_[tells_mesh_row ? first + width - 1 : owner];
    for (int rank = rank_of_[tells_mesh_row ? first : owner]; rank <= last_rank; ++rank)
      picks[rank].push_back(entry);
  }
  batch.row = all_to_all(batch.row, 1, picks);
  batch.column = all_to_all(batch.column, 1, picks);
  batch.data = all_to_all(batch.data, to.form().datum_bytes, picks);
}

}  // namespace quartet::detail::ranks
