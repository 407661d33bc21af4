#include "runtime/device/mirror.h"

#include <algorithm>
#include <cstring>

#include "runtime/overlap/touches.h"
#include "runtime/support/pages.h"

namespace quartet::detail {
namespace {

// The parts of `bytes` that are in none of the runs, which are in rising order.
std::vector<Extent> gaps_in(const std::vector<Extent>& runs, Extent bytes) {
  std::vector<Extent> gaps;
  for (const Extent& run : runs) {
    if (!run.overlaps(bytes)) continue;
    if (run.begin > bytes.begin) gaps.emplace_back(bytes.begin, run.begin);
    bytes.begin = run.end;
  }
  if (!bytes.empty()) gaps.push_back(bytes);
  return gaps;
}

void include(std::vector<Extent>& runs, Extent bytes) {
  if (bytes.empty()) return;
  runs.push_back(bytes);
  sort_and_join(runs);
}

// Flips the bits that the device flipped, and writes no unit in which it flipped none.
template <class Unit>
void apply_changes(std::byte* home, const std::byte* before, const std::byte* after, std::size_t bytes) {
  const auto load = [](const std::byte* from) {
    Unit unit;
    std::memcpy(&unit, from, sizeof unit);
    return unit;
  };
  for (std::size_t at = 0; at < bytes; at += sizeof(Unit)) {
    if (const Unit flipped = load(before + at) ^ load(after + at)) {
      const Unit changed = load(home + at) ^ flipped;
      std::memcpy(home + at, &changed, sizeof changed);
    }
  }
}

}  // namespace

bool is_readable(Extent bytes) {
  // Being mapped is not enough: guard pages are, and so is what an allocator holds in reserve. Only since
  // Linux 5.14 can they be told apart.
  static const bool can_populate = madvise(nullptr, 0, MADV_POPULATE_READ) == 0;
  const Extent pages = pages_around(bytes);
  return can_populate ? advise(pages, MADV_POPULATE_READ) : are_mapped(pages);
}

void require_readable(Extent bytes) {
  if (!is_readable(bytes))
    throw Unserved{
        "which elements it uses cannot be told beforehand, and some that it might use do not exist"};
}

void Mirror::need(Extent bytes, Account account) {
  for (const Extent& missing : gaps_in(present_, bytes)) {
    require_readable(missing);
    Device::get().upload(missing.begin + shift(), pointer_to<void>(missing.begin), missing.bytes(), account);
    include(present_, missing);
  }
}

void Mirror::may_write(Extent bytes, Account account) {
  need(bytes, account);
  for (const Extent& gap : gaps_in(stale_, bytes)) {
    Baseline baseline = {gap, simd::Buffer<std::byte>(gap.bytes()), simd::Buffer<std::byte>(gap.bytes())};
    std::memcpy(baseline.before.data(), pointer_to<void>(gap.begin), gap.bytes());
    baselines_.push_back(std::move(baseline));
    include(stale_, gap);
  }
  writer_ = account;
}

void Mirror::has_written(Extent bytes, Account account) {
  for (std::vector<Extent>* runs : {&present_, &written_, &stale_}) include(*runs, bytes);
  writer_ = account;
}

void Mirror::bring_home() {
  for (const auto& [where, before, after] : baselines_) {
    Device::get().download(after.data(), where.begin + shift(), where.bytes(), writer_);
    const Address alignment = where.begin | where.end;
    const auto apply = alignment % 8 == 0   ? apply_changes<std::uint64_t>
                       : alignment % 4 == 0 ? apply_changes<std::uint32_t>
                                            : apply_changes<std::uint8_t>;
    apply(pointer_to<std::byte>(where.begin), before.data(), after.data(), where.bytes());
  }
  for (const Extent& run : written_)
    Device::get().download(pointer_to<void>(run.begin), run.begin + shift(), run.bytes(), writer_);
  baselines_.clear();
  written_.clear();
  stale_.clear();
}

}  // namespace quartet::detail
