#include "runtime/device/kept.h"

#include <algorithm>
#include <utility>

#include "runtime/device/mirror.h"
#include "runtime/formats/cost_model.h"
#include "runtime/plans/inspected_matrix.h"
#include "runtime/simd/hash.h"

namespace quartet::detail {
namespace {

constexpr std::size_t kPageBytes = 4096;
// Sending this many unchanged pages takes less time than starting another transfer.
constexpr std::size_t kBridgedPages = 16;

}  // namespace

void KeptArray::update(std::span<const std::byte> bytes, const Job& job) {
  std::vector<std::uint64_t> hashes((bytes.size() + kPageBytes - 1) / kPageBytes);
  const auto end_of = [&](std::size_t page) { return std::min(bytes.size(), (page + 1) * kPageBytes); };
  for_each_share(job.team, std::ssize(hashes), [&](Range pages) {
    for (long page = pages.first; page < pages.end; ++page)
      hashes[page] = hash_bytes(&bytes[page * kPageBytes], end_of(page) - page * kPageBytes);
  });
  if (bytes.size() != memory_.bytes()) {
    hashes_.clear();
    memory_ = DeviceMemory();
    memory_ = DeviceMemory(bytes.size(), address_of(bytes.data()));
  }

  const auto differs = [&](std::size_t page) { return hashes_.empty() || hashes[page] != hashes_[page]; };
  for (std::size_t first = 0; first < hashes.size(); ++first) {
    if (!differs(first)) continue;
    std::size_t last = first;
    for (std::size_t next = first + 1; next < hashes.size() && next - last <= kBridgedPages; ++next) {
      if (differs(next)) last = next;
    }
    const std::size_t offset = first * kPageBytes;
    Device::get().upload(memory_.address() + offset, &bytes[offset], end_of(last) - offset,
                         {job.loop.site, job.record.plan});
    first = last;
  }
  hashes_ = std::move(hashes);
}

const char* DeviceCopy::update(const Job& job, const formats::Format* asked) {
  const InspectedMatrix inspected(job.loop, job.partition, job.team);
  if (inspected.obstacle() != nullptr) return inspected.obstacle();
  formats::MatrixView view = inspected.view();
  view.is_for_flattening = true;
  if (view.rows > UINT32_MAX) return "its rows cannot be numbered in 32 bits";

  const std::uint64_t hash = inspected.pattern_hash(job.team);
  if (std::exchange(pattern_hash_, hash) == hash && packed_ && packed_->refresh(view, job.team)) {
    ++job.record.refreshes;
  } else {
    packed_.reset();
    format_ =
        asked != nullptr ? asked : formats::cheapest_format(view, job.team.threads(), Target::device).format;
    packed_ = format_->pack(view, job.team);
    ++job.record.packs;
  }

  std::size_t moved = 0;
  flat_.emplace(*packed_, view.values != nullptr, [&](std::span<const std::byte> bytes) {
    KeptArray& array = moved++ < arrays_.size() ? arrays_[moved - 1] : arrays_.emplace_back();
    array.update(bytes, job);
    return array.memory().address();
  });
  arrays_.resize(moved);
  formats::FlatMatrix& matrix = flat_->matrix;
  matrix.sums = matrix.pieces = sums_.ensure(flat_->sums * formats::scalar_bytes(view.scalar));
  if (flat_->sources > 0)
    matrix.sources = sources_.ensure(flat_->sources * formats::scalar_bytes(view.scalar));
  matrix.column_base = inspected.column_base();
  matrix.target_base = inspected.target_base();
  return nullptr;
}

std::size_t DeviceCopy::bytes() const {
  std::size_t bytes = sums_.bytes() + sources_.bytes();
  for (const KeptArray& array : arrays_) bytes += array.memory().bytes();
  return bytes;
}

void KeptOnDevice::begin_run(long version) {
  if (version != version_) {
    // An array that no run has used since the change before this one has moved, or shrunk.
    std::erase_if(arrays_, [&](const auto& entry) { return entry.second.sent_at != version_; });
    version_ = version;
    failure_.reset();
  }
  if (failure_) throw Unserved(*failure_);
}

const DeviceCopy* KeptOnDevice::copy(const Job& job, const formats::Format* asked) {
  if (!has_current_copy()) {
    const PackTimer timer(job.record);
    obstacle_ = copy_.update(job, asked);
    packed_at_ = version_;
  }
  return obstacle_ == nullptr ? &copy_ : nullptr;
}

const DeviceMemory& KeptOnDevice::array(Extent bytes, const Job& job) {
  Array& array = arrays_[{bytes.begin, bytes.end}];
  if (array.sent_at != version_) {
    const PackTimer timer(job.record);
    require_readable(bytes);
    array.copy.update({pointer_to<const std::byte>(bytes.begin), bytes.bytes()}, job);
    array.sent_at = version_;
  }
  return array.copy.memory();
}

void KeptOnDevice::give_up(const Unserved& failure) {
  copy_ = DeviceCopy();
  packed_at_ = -1;
  arrays_.clear();
  failure_ = failure;
}

}  // namespace quartet::detail
