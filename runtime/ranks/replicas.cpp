#include "runtime/ranks/replicas.h"

#include <array>

#include "quartet/generated.h"
#include "runtime/formats/csr/kernels.h"
#include "runtime/loop/work.h"
#include "runtime/plans/fingerprint.h"
#include "runtime/ranks/agreement.h"
#include "runtime/ranks/journal.h"
#include "runtime/ranks/placements.h"
#include "runtime/ranks/storage.h"
#include "runtime/residency/residency.h"
#include "runtime/support/extents.h"
#include "runtime/support/fatal.h"
#include "runtime/support/pages.h"
#include "runtime/tracking/pagemap.h"

namespace quartet::detail {
namespace ranks {

// The fingerprints tell how long it stands. A schedule that serves one run takes none.
struct MatrixHash {
  std::uint64_t value = 0;
  std::optional<Fingerprint> pattern, values;
};

namespace {

// A smaller stretch may be a variable or a member, which other code writes unannounced.
constexpr std::size_t kLeastRememberedBytes = 1024;

// Stands for what cannot be compared, as it differs between any two ranks.
std::uint64_t incomparable() { return hash_bytes(&world.rank, sizeof world.rank); }

std::uint64_t mixed(std::uint64_t hash, std::uint64_t more) { return hash_bytes(&more, sizeof more, hash); }

std::uint64_t hash_extent(Extent bytes, std::uint64_t seed = 0) {
  return hash_bytes(pointer_to<void>(bytes.begin), bytes.bytes(), seed);
}

bool all_equal(std::uint64_t own) {
  return std::ranges::all_of(all_gather(own), [&](std::uint64_t each) { return each == own; });
}

// For each page, whether it is in memory or in swap. All are, as far as the system does not tell.
std::vector<std::uint64_t> page_states(Extent pages) {
  constexpr std::uint64_t kPresentOrSwapped = Pagemap::kPresent | Pagemap::kSwapped;
  std::vector<std::uint64_t> states(pages.bytes() / page_bytes());
  Pagemap().read(pages.begin, states, kPresentOrSwapped);
  for (std::uint64_t& state : states) state &= kPresentOrSwapped;
  return states;
}

// A quartet::Vector's untouched pages are zeros, and must stay untouched.
std::uint64_t hash_paged(Extent bytes) {
  static const std::byte* const zeros = new std::byte[page_bytes()]();
  const auto hash_zeros = [](std::size_t count) { return hash_bytes(zeros, count); };
  static const std::uint64_t of_zero_page = hash_zeros(page_bytes());
  std::uint64_t hash = 0;
  Address page = page_start(bytes.begin);
  for (const std::uint64_t state : page_states(pages_around(bytes))) {
    const Extent part = common_part(bytes, {page, page + page_bytes()});
    hash = mixed(hash, state != 0                     ? hash_extent(part)
                       : part.bytes() == page_bytes() ? of_zero_page
                                                      : hash_zeros(part.bytes()));
    page += page_bytes();
  }
  return hash;
}

// The parts of an extent that no rank owns.
std::vector<Extent> replicated_parts(Extent bytes) {
  std::vector<Extent> owned;
  for (const Shards* const shards : placed_shards())
    shards->owners().for_each_in(bytes, [&](Extent part, int /*owner*/) { owned.push_back(part); });
  sort_and_join(owned);
  return difference({&bytes, 1}, owned);
}

// Which spread arrays an extent lies in, and where. The root alone may have swapped two.
std::uint64_t hash_place(Extent bytes, std::uint64_t hash) {
  std::uint64_t number = 0;
  for (const Shards* const shards : placed_shards()) {
    ++number;
    if (shards->bytes().overlaps(bytes))
      hash = mixed(mixed(hash, number), bytes.begin - shards->bytes().begin);
  }
  return hash;
}

// Hashes what the rows of all ranks but the root may read. On a mesh, others read for the root's rows too.
class InputHasher {
 public:
  InputHasher(const Loop& loop, const Inspection& inspection)
      : loop_(loop),
        inspection_(inspection),
        schedule_(*inspection.schedule),
        first_rank_(schedule_.mesh ? 0 : 1),
        rows_(schedule_.is_reversed() ? Range{0, schedule_.rows_of_rank(0).first}
                                      : Range{schedule_.partition()[first_rank_], loop.rows.count}) {}

  std::uint64_t run() const {
    if (loop_.on_ranks.has_unlisted_reads) return incomparable();
    const AccessSet compared = accesses_where(
        loop_, [](const Access& access) { return !access.is_uncompared && access.use != Use::reduce; });
    const AccessSet baseless = compared & accesses_where(loop_, is_baseless);
    const AccessSet matrix = compared & accesses_where(loop_, in_matrix);
    std::uint64_t hash = mixed(hash_matrix(matrix), hash_hulls(compared & ~matrix & ~baseless));
    hash = mixed(hash, hash_inspected(baseless & ~matrix));
    for_each_access(accesses_where(loop_, writes) & ~compared, [&](int id) {
      if (loop_.accesses[id].use != Use::reduce) hash = hash_place(schedule_.hull(loop_, id), hash);
    });
    return mixed(hash, loop_.on_ranks.other_inputs);
  }

 private:
  std::uint64_t hash_matrix(AccessSet matrix) const {
    if (matrix == 0) return 0;
    const AccessSet baseless = matrix & accesses_where(loop_, is_baseless);
    const auto compute = [&](AccessSet inspected) {
      return mixed(hash_inspected(inspected), hash_hulls(matrix & ~inspected));
    };
    bool is_whole = true;
    for_each_access(matrix & ~baseless,
                    [&](int id) { is_whole &= is_on_all_ranks(schedule_.hull(loop_, id)); });
    if (!is_whole) return compute(baseless);

    std::shared_ptr<MatrixHash>& kept = schedule_.matrix_hash;
    if (kept && kept->pattern &&
        Fingerprint::find_change(*kept->pattern, kept->values, loop_.caller.team, inspection_.is_held) ==
            Change::none)
      return kept->value;
    kept = std::make_shared<MatrixHash>();
    if (inspection_.is_kept) {
      const std::array partition = {rows_.first, rows_.end};
      const MatrixCovers covers(loop_, partition, Team(), estimate_work(loop_));
      kept->pattern.emplace(covers.pattern, loop_.caller.team, true);
      kept->values.emplace(covers.values, loop_.caller.team, true);
    }
    // Hulls are quicker, but those of a struct's members would take in its padding.
    const bool is_plain = formats::csr::has_shared_bounds(loop_.csr);
    return kept->value = compute(baseless | (is_plain ? 0 : matrix & ~accesses_where(loop_, is_unsure)));
  }

  static bool is_unsure(const Access& access) { return access.is_unsure; }

  std::uint64_t hash_inspected(AccessSet accesses) const {
    if (accesses == 0) return 0;
    if ((accesses & accesses_where(loop_, is_unsure)) != 0) return incomparable();
    // Where one access's runs end says nothing of when another's do.
    std::array<std::uint64_t, kMaxAccesses> hashes = {};
    for_each_run(loop_, accesses, rows_,
                 [&](int id, Extent run) { hashes[id] = hash_extent(run, hashes[id]); });
    return hash_bytes(hashes.data(), sizeof hashes);
  }

  std::uint64_t hash_hulls(AccessSet accesses) const {
    std::array<Extent, kMaxAccesses> hulls;
    AccessSet unmeasured = 0;
    for_each_access(accesses, [&](int id) {
      const Access& access = loop_.accesses[id];
      if (access.kind == Access::Kind::strided) {
        hulls[id] = described_extent(
            loop_, access, {rows_.first, std::min(rows_.end, loop_.rows.count - access.skipping_rows)});
        return;
      }
      const std::vector<Extent> of_ranks = schedule_.extents(loop_, id);
      for (const Extent of_rank : std::span(of_ranks).subspan(first_rank_)) hulls[id].add(of_rank);
      // A schedule that serves one run measures nothing while all is whole.
      if (hulls[id].bytes() == kAnywhere.bytes()) unmeasured |= only(id);
    });
    std::array<Extent, kMaxAccesses> measured;
    HullFinder(loop_, unmeasured).measure(rows_, measured.data());
    std::uint64_t hash = 0;
    for_each_access(accesses, [&](int id) {
      const Access& access = loop_.accesses[id];
      const Extent hull = (unmeasured & only(id)) != 0 ? measured[id] : hulls[id];
      if (hull.empty()) return;
      hash = hash_place(hull, hash);
      for (const Extent part : replicated_parts(hull)) hash = mixed(hash, hash_part(access, hull, part));
    });
    return hash;
  }

  // Of a strided access, only the elements count, and not what lies between them.
  std::uint64_t hash_part(const Access& access, Extent hull, Extent part) const {
    const Address step = access.kind == Access::Kind::strided ? std::abs(stride_of(loop_, access)) : 0;
    const bool has_gaps = step > access.width;
    const auto compute = [&] {
      if (is_unsure(access) && !is_readable(part)) return incomparable();
      if (!has_gaps) return Storage::at(part.begin) ? hash_paged(part) : hash_extent(part);
      std::uint64_t hash = 0;
      for (Address first = part.begin - (part.begin - hull.begin) % step; first < part.end; first += step)
        hash = hash_extent(common_part(part, {first, first + access.width}), hash);
      return hash;
    };
    if (part.bytes() < kLeastRememberedBytes) return compute();
    const std::uint64_t layout = has_gaps ? mixed(mixed(hull.begin, step), access.width) : 0;
    return Residency::present()->on_ranks.remembered(part, layout, compute);
  }

  const Loop& loop_;
  const Inspection& inspection_;
  Schedule& schedule_;
  int first_rank_;
  Range rows_;
};

}  // namespace

bool replicas_agree(const Loop& loop, const Inspection& inspection, RunRecord& record) {
  if (!root_may_differ() || all_equal(InputHasher(loop, inspection).run())) return true;
  record.explain("the root may have written alone what it reads");
  return false;
}

bool fills_agree(std::span<const std::byte> value, bool is_untouched) {
  if (!root_may_differ()) return true;
  note(nullptr, "the first use of a quartet::Vector");
  return all_equal(is_untouched ? hash_bytes(value.data(), value.size()) : incomparable());
}

void require_root_agrees(const char* what, std::uint64_t own,
                         const std::function<std::uint64_t(int rank)>& find) {
  const std::vector<std::uint64_t> hashes = all_gather(own);
  for (int rank = 1; world.rank == 0 && rank < world.size; ++rank) {
    if (find(rank) != hashes[rank])
      end_job("the ranks have diverged: ranks 0 and " + std::to_string(rank) + " differ in " + what);
  }
}

void require_arrays(const Loop& loop) {
  for (const Access& access : std::span(loop.accesses, root_may_differ() ? loop.access_count : 0)) {
    if (access.kind == Access::Kind::strided && !access.is_unsure && access.width > 0 &&
        access.base < page_bytes()) {
      end_job("the ranks have diverged: at the loop at " + location(loop.site->file, loop.site->line) +
              ", rank " + std::to_string(world.rank) + " has no '" + access.name + "'");
    }
  }
}

}  // namespace ranks

bool root_may_differ() { return ranks::world.root_may_differ && ranks::world.size > 1; }

}  // namespace quartet::detail

void quartet::may_read(QuartetLoop& loop, Extent bytes) {
  using namespace detail::ranks;
  if (!detail::root_may_differ()) return;
  std::uint64_t& hash = loop.on_ranks.other_inputs;
  hash = bytes.bytes() == kAnywhere.bytes() ? incomparable() : hash_extent(bytes, hash);
}
