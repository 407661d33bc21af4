#include "runtime/device/mirror.h"

#include <algorithm>
#include <cstring>

#include "runtime/support/extents.h"
#include "runtime/support/pages.h"

namespace quartet::detail {
namespace {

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

void require_readable(Extent bytes) {
  if (!is_readable(bytes))
    throw Unserved{
        "which elements it uses cannot be told beforehand, and some that it might use do not exist"};
}

void Mirror::need(Extent bytes, Account account) {
  reader_ = account;
  for (const Extent& missing : difference({&bytes, 1}, present_)) {
    require_readable(missing);
    Device::get().upload(missing.begin + shift(), pointer_to<void>(missing.begin), missing.bytes(), account);
    include(present_, {&missing, 1});
  }
}

void Mirror::may_write(Extent bytes, Account account) {
  need(bytes, account);
  for (const Extent& gap : difference({&bytes, 1}, stale_)) {
    Baseline baseline = {gap, simd::Buffer<std::byte>(gap.bytes()), simd::Buffer<std::byte>(gap.bytes())};
    std::memcpy(baseline.before.data(), pointer_to<void>(gap.begin), gap.bytes());
    baselines_.push_back(std::move(baseline));
    include(stale_, {&gap, 1});
  }
  writer_ = account;
}

void Mirror::has_written(Extent bytes, Account account) {
  for (std::vector<Extent>* runs : {&present_, &written_, &stale_}) include(*runs, {&bytes, 1});
  reader_ = writer_ = account;
}

void Mirror::download(Extent bytes) {
  for (const auto& [where, before, after] : baselines_) {
    const Extent part = common_part(where, bytes);
    if (part.empty()) continue;
    const std::size_t offset = part.begin - where.begin;
    Device::get().download(after.data() + offset, part.begin + shift(), part.bytes(), writer_);
    const Address alignment = part.begin | part.end;
    const auto apply = alignment % 8 == 0   ? apply_changes<std::uint64_t>
                       : alignment % 4 == 0 ? apply_changes<std::uint32_t>
                                            : apply_changes<std::uint8_t>;
    apply(pointer_to<std::byte>(part.begin), before.data() + offset, after.data() + offset, part.bytes());
  }
  for (const Extent& run : intersection(written_, {&bytes, 1}))
    Device::get().download(pointer_to<void>(run.begin), run.begin + shift(), run.bytes(), writer_);
}

void Mirror::renew_baselines(Extent bytes) {
  for (const Baseline& baseline : baselines_) {
    if (const Extent part = common_part(baseline.where, bytes); !part.empty())
      std::memcpy(baseline.before.data() + (part.begin - baseline.where.begin), pointer_to<void>(part.begin),
                  part.bytes());
  }
}

void Mirror::fetch(Extent bytes) {
  download(bytes);
  renew_baselines(bytes);
  stale_ = written_ = difference(written_, {&bytes, 1});
  for (const Baseline& baseline : baselines_) include(stale_, {&baseline.where, 1});
}

void Mirror::take_change(Extent bytes) {
  renew_baselines(bytes);
  for (const Extent& run : intersection(present_, {&bytes, 1}))
    Device::get().upload(run.begin + shift(), pointer_to<void>(run.begin), run.bytes(), reader_);
}

void Mirror::bring_home() {
  download(covered_);
  baselines_.clear();
  written_.clear();
  stale_.clear();
}

}  // namespace quartet::detail
