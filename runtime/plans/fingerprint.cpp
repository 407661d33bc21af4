#include "runtime/plans/fingerprint.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <tuple>

#include "quartet/layouts/banks.h"
#include "runtime/formats/cost_model.h"
#include "runtime/simd/hash.h"
#include "runtime/support/pages.h"
#include "runtime/support/settings.h"
#include "runtime/tracking/write_log.h"

namespace quartet::detail {
namespace {

// Larger blocks hash faster. Smaller ones leave less to compare where an array shares a page with other data.
constexpr std::size_t kBlockBytes = 1024;
// Up to this much is compared in less time than asking the kernel takes.
constexpr std::size_t kMostUnwatchedBytes = std::size_t{16} << 10;
// Fewer blocks than this are not worth waking a team for.
constexpr long kManyBlocks = 256;

// In nanoseconds: hashing in cache and from memory; asking the kernel, and comparing the pages at the ends.
constexpr double kPerCachedByte = 0.025, kPerStreamedByte = 0.05, kPerScan = 750;
// Reading a word of a page that is in no cache.
constexpr double kPerPageSample = 10;

// Sampling fewer rows than this would cost a share of the run.
constexpr long kLeastSampledRows = 64;
constexpr std::size_t kMostSampledBytes = 128;

// Calls `visit(block)` for each, taking turns between a few stretches, which are read faster than one. Stops
// when that gives false.
template <class Visit>
bool all_blocks(Range blocks, const Visit& visit) {
  constexpr long kStretches = formats::kBanks;
  const long stretch = (blocks.size() + kStretches - 1) / kStretches;
  for (long first = blocks.first; first < blocks.first + stretch; ++first) {
    for (long block = first; block < blocks.end; block += stretch) {
      if (!visit(block)) return false;
    }
  }
  return true;
}

Team team_for(long blocks, const Team& team) { return blocks >= kManyBlocks ? team : Team(); }

long blocks_in(std::size_t bytes) { return static_cast<long>((bytes + kBlockBytes - 1) / kBlockBytes); }

bool has_role(const Access& access) { return access.role != Role::none; }

}  // namespace

MatrixCovers::MatrixCovers(const Loop& loop, Partition partition, const Team& team, long work) {
  const AccessSet wanted = accesses_where(loop, has_role);
  std::vector<Cover> found = find_covers(loop, wanted, partition, team, work);
  std::vector<int> order;
  for_each_access(wanted, [&](int id) { order.push_back(id); });
  // What leads to an array comes before it: row lists, then bounds and pointers, then entries.
  const Address bounds = address_of(loop.csr.starts.data);
  std::ranges::sort(order, {}, [&](int id) {
    const Access& access = loop.accesses[id];
    return std::tuple(access.base == 0, access.role != Role::selection,
                      !found[id].overlaps({bounds, bounds + 1}), found[id].size(), id);
  });
  for (const int id : order) {
    CoveredArrays& arrays = loop.accesses[id].role == Role::values ? values : pattern;
    arrays.covers.push_back(std::make_shared<const Cover>(std::move(found[id])));
  }
  pattern.are_read = has_plain_rows(loop);
}

Fingerprint::Fingerprint(CoveredArrays arrays, const Team& team, bool lasts) : arrays_(std::move(arrays)) {
  for (const auto& cover : arrays_.covers) {
    first_blocks_.push_back(first_blocks_.back() + blocks_in(cover->size()));
    cover->list_pages(pages_);
    find_witnesses(*cover);
  }
  sort_and_join(pages_);
  hashes_.resize(first_blocks_.back());
  for (std::size_t array = 0; array < arrays_.covers.size(); ++array) {
    const auto [first, end] = blocks_of(array);
    for_each_share(team_for(end - first, team), end - first, [&](Range own) {
      all_blocks({first + own.first, first + own.end}, [&](long block) {
        hashes_[block] = hash_of(array, block);
        return true;
      });
    });
  }
  if (hashes_.size() * kBlockBytes <= kMostUnwatchedBytes) return;
  watch_.emplace(pages_, lasts);
  if (watch_->may_be_pinned()) page_samples_ = hash_page_samples(team);
}

Change Fingerprint::find_change(Fingerprint& pattern, std::optional<Fingerprint>& values, const Team& team,
                                bool is_held) {
  std::array<PageWatch*, 2> watches = {};
  std::size_t count = 0;
  if (pattern.watch_) watches[count++] = &*pattern.watch_;
  if (values && values->watch_) watches[count++] = &*values->watch_;
  const std::vector<Extent> suspects = PageWatch::take_suspects({watches.data(), count}, team, is_held);
  if (!pattern.matches(suspects, team, is_held)) return Change::pattern;
  return values && !values->matches(suspects, team, is_held) ? Change::values : Change::none;
}

bool Fingerprint::matches(std::span<const Extent> suspects, const Team& team, bool is_held) {
  if (!watch_) return pages_match(pages_, team);
  const bool needs_samples = is_held && watch_->may_be_pinned();
  // The first samples must be of bytes that are known to be right.
  const bool compares_all = settings().check || (needs_samples && !page_samples_);
  if (!pages_match(compares_all ? std::span<const Extent>(pages_) : suspects, team)) return false;
  if (needs_samples) {
    const std::uint64_t samples = hash_page_samples(team);
    if (std::exchange(page_samples_, samples).value_or(samples) != samples) return false;
  }
  watch_->arm_if_repaid();
  return true;
}

void Fingerprint::expect_change() {
  if (watch_) watch_->disarm();
}

bool Fingerprint::pages_match(std::span<const Extent> pages, const Team& team) const {
  if (!arrays_.are_read && (!std::ranges::all_of(intersection(pages, pages_), is_readable) || is_unmapped()))
    return false;
  std::vector<Range> blocks;
  for (std::size_t array = 0; array < arrays_.covers.size(); ++array) {
    const Cover& cover = *arrays_.covers[array];
    blocks.clear();
    for (const Extent& range : pages) {
      const std::size_t first = cover.offset_of(range.begin), end = cover.offset_of(range.end);
      if (first < end) blocks.push_back({static_cast<long>(first / kBlockBytes), blocks_in(end)});
    }
    if (!blocks.empty() && !blocks_match(array, blocks, team)) return false;
  }
  // Only now is the loop known to read them.
  return std::ranges::all_of(witnesses_, [](const Witness& witness) {
    return *pointer_to<const std::byte>(witness.address) == witness.value;
  });
}

void Fingerprint::find_witnesses(const Cover& cover) {
  for (std::size_t offset = 0; offset < cover.size();) {
    const Extent piece = cover.piece_from(offset);
    const auto* const end = pointer_to<const std::byte>(piece.end);
    const auto* const byte = std::find_if(pointer_to<const std::byte>(piece.begin), end,
                                          [](std::byte each) { return each != std::byte{0}; });
    if (byte != end) witnesses_.push_back({address_of(byte), *byte});
    offset = cover.offset_of(byte != end ? (address_of(byte) + kTableBytes) & -kTableBytes : piece.end);
  }
}

// The blocks count from the array's first. Each thread takes a share of all of them.
bool Fingerprint::blocks_match(std::size_t array, std::span<const Range> blocks, const Team& team) const {
  long count = 0;
  for (const Range& range : blocks) count += range.size();
  std::atomic<bool> same = true;
  for_each_share(team_for(count, team), count, [&](Range own) {
    for (const Range& range : blocks) {
      const long first = first_blocks_[array] + range.first;
      if (!all_blocks({first + std::max(own.first, 0L), first + std::min(own.end, range.size())},
                      [&](long block) { return same && hash_of(array, block) == hashes_[block]; }))
        same = false;
      own = {own.first - range.size(), own.end - range.size()};
    }
  });
  return same;
}

std::uint64_t Fingerprint::hash_of(std::size_t array, long block) const {
  const Cover& cover = *arrays_.covers[array];
  const std::size_t offset = (block - first_blocks_[array]) * kBlockBytes;
  const std::size_t size = std::min(kBlockBytes, cover.size() - offset);
  std::array<std::byte, kBlockBytes> buffer;
  return hash_bytes(cover.read(offset, size, buffer.data()), size);
}

// The first covered word of each page.
std::uint64_t Fingerprint::hash_page_samples(const Team& team) const {
  std::atomic<std::uint64_t> total = 0;
  for (const Extent& range : pages_) {
    const auto pages = static_cast<long>(range.bytes() / page_bytes());
    for_each_share(team_for(pages, team), pages, [&](Range own) {
      std::uint64_t sum = 0;
      for (long page = own.first; page < own.end; ++page) {
        const Address begin = range.begin + page * page_bytes();
        for (const auto& cover : arrays_.covers) {
          std::array<std::byte, sizeof sum> buffer;
          const std::size_t offset = cover->offset_of(begin);
          const std::size_t size = std::min(buffer.size(), cover->offset_of(begin + page_bytes()) - offset);
          if (size > 0) sum += hash_bytes(cover->read(offset, size, buffer.data()), size, offset);
        }
      }
      total += sum;
    });
  }
  return total;
}

std::uint64_t Fingerprint::digest() const {
  return hash_bytes(hashes_.data(), hashes_.size() * sizeof(hashes_[0]));
}

const char* Fingerprint::tracking(bool is_held) const {
  return watch_ && blindness(is_held) == nullptr ? watch_->source() : "comparison";
}

double Fingerprint::time(int threads, bool is_held) const {
  const auto bytes = static_cast<double>(hashes_.size() * kBlockBytes);
  if (!watch_ || blindness(is_held) != nullptr) {
    const double serial = std::ssize(hashes_) < kManyBlocks ? threads : 1;
    return serial * bytes * (bytes > 0.5 * formats::kLastCacheBytes ? kPerStreamedByte : kPerCachedByte);
  }
  const double per_page = watch_->time_per_page() + (watch_->may_be_pinned() ? kPerPageSample : 0);
  return kPerScan * threads + per_page * bytes / static_cast<double>(page_bytes());
}

std::size_t Fingerprint::bytes() const {
  std::size_t bytes = hashes_.size() * sizeof(hashes_[0]);
  for (const auto& cover : arrays_.covers) bytes += cover->bytes();
  return bytes;
}

RowSample::RowSample(const Loop& loop) {
  const long rows = loop.rows.count;
  if (rows < kLeastSampledRows) return;
  const AccessSet wanted = accesses_where(loop, [&](const Access& access) {
    return has_role(access) && (access.kind == Access::Kind::strided || needs_inspector(loop, access));
  });
  // Round fractions would often land on a grid's boundary, whose rows tend to stay the same.
  for (const long row : {rows / 23 * 9 + 1, rows / 29 * 21 + 2}) {
    for_each_run(loop, wanted, {row, row + 1}, [&](int id, Extent run) {
      std::uint64_t& hash = loop.accesses[id].role == Role::values ? values : pattern;
      hash = hash_bytes(pointer_to<void>(run.begin), std::min(run.bytes(), kMostSampledBytes), hash);
    });
  }
}

}  // namespace quartet::detail
