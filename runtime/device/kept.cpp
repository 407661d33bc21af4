#include "runtime/device/kept.h"

#include <algorithm>
#include <utility>

#include "runtime/device/mirror.h"
#include "runtime/device/slice_values.h"
#include "runtime/formats/survey.h"
#include "runtime/plans/inspected_matrix.h"
#include "runtime/simd/hash.h"

namespace quartet::detail {
namespace {

constexpr std::size_t kBlockBytes = 4096;
// Sending this many unchanged blocks takes less time than starting another transfer.
constexpr std::size_t kBridgedBlocks = 16;

template <class T>
std::span<const std::byte> bytes_of(const std::vector<T>& array) {
  return std::as_bytes(std::span(array));
}

}  // namespace

void KeptArray::update(std::span<const std::byte> bytes, const Job& job) {
  std::vector<std::uint64_t> hashes((bytes.size() + kBlockBytes - 1) / kBlockBytes);
  const auto end_of = [&](std::size_t block) { return std::min(bytes.size(), (block + 1) * kBlockBytes); };
  for_each_share(job.team, std::ssize(hashes), [&](Range blocks) {
    for (long block = blocks.first; block < blocks.end; ++block)
      hashes[block] = hash_bytes(&bytes[block * kBlockBytes], end_of(block) - block * kBlockBytes);
  });
  if (bytes.size() != memory_.bytes()) {
    hashes_.clear();
    memory_ = DeviceMemory();
    memory_ = DeviceMemory(bytes.size(), address_of(bytes.data()));
  }

  const auto differs = [&](std::size_t block) { return hashes_.empty() || hashes[block] != hashes_[block]; };
  for (std::size_t first = 0; first < hashes.size(); ++first) {
    if (!differs(first)) continue;
    std::size_t last = first;
    for (std::size_t next = first + 1; next < hashes.size() && next - last <= kBridgedBlocks; ++next) {
      if (differs(next)) last = next;
    }
    const std::size_t offset = first * kBlockBytes;
    Device::get().upload(memory_.address() + offset, &bytes[offset], end_of(last) - offset,
                         {job.loop.site, job.record.plan});
    first = last;
  }
  hashes_ = std::move(hashes);
}

const char* SlicedCopy::update(const Job& job) {
  const InspectedMatrix inspected(job.loop, job.partition, job.team);
  if (inspected.obstacle() != nullptr) return inspected.obstacle();
  const formats::MatrixView& view = inspected.view();
  if (view.rows > UINT32_MAX) return "its rows cannot be numbered in 32 bits";

  const std::uint64_t hash = inspected.pattern_hash(job.team);
  if (pattern_hash_ == hash) {
    ++job.record.refreshes;
  } else {
    pattern_hash_.reset();
    slicing_ = device::cut_slices(view, job.team);
    // New values need none of these again.
    columns_.update(bytes_of(std::exchange(slicing_.columns, {})), job);
    diagonals_.update(bytes_of(std::exchange(slicing_.diagonals, {})), job);
    piece_sums_.ensure(slicing_.pieces * formats::scalar_bytes(view.scalar));
    rows_ = view.rows;
    pattern_hash_ = hash;
    ++job.record.packs;
  }

  const device::SliceValues laid = device::lay_values(view, slicing_, job.team);
  slices_.update(bytes_of(laid.slices), job);
  values_.update(laid.values, job);
  scalars_.update(laid.scalars, job);
  table_.update(laid.table, job);
  matrix_ = {.task = device::SlicedMatrix::Task::run,
             .slices = slices_.memory().address(),
             .columns = columns_.memory().address(),
             .values = values_.memory().address(),
             .diagonals = diagonals_.memory().address(),
             .scalars = scalars_.memory().address(),
             .table = table_.memory().address(),
             .pieces = piece_sums_.address(),
             .sums = piece_sums_.address(),
             .coding = static_cast<device::Word>(laid.coding),
             .column_base = inspected.column_base(),
             .target_base = inspected.target_base()};
  return nullptr;
}

std::size_t SlicedCopy::bytes() const {
  std::size_t bytes = piece_sums_.bytes();
  for (const KeptArray* array : {&slices_, &columns_, &diagonals_, &values_, &scalars_, &table_})
    bytes += array->memory().bytes();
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

const SlicedCopy* KeptOnDevice::slices(const Job& job) {
  if (!has_current_slices()) {
    const PackTimer timer(job.record);
    obstacle_ = slices_.update(job);
    sliced_at_ = version_;
  }
  return obstacle_ == nullptr ? &slices_ : nullptr;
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
  slices_ = SlicedCopy();
  sliced_at_ = -1;
  arrays_.clear();
  failure_ = failure;
}

}  // namespace quartet::detail
