#include "runtime/device/device.h"

#include <strings.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>
#include <vector>

#include "runtime/support/fatal.h"
#include "runtime/support/report.h"

namespace quartet::detail {
namespace {

// The widest load. A vector that is aligned to it starts a block, so that a warp's loads fill whole sectors.
constexpr std::size_t kAlignment = 16;
constexpr std::size_t kBlockGranule = 256;
// Freed blocks are kept up to this much, as allocating one takes longer than most kernels.
constexpr std::size_t kMostIdleBytes = std::size_t{1} << 30;
// A multiple of what a multiprocessor holds at once, for any usual number of registers. More warps even out
// the load better, and each adds a node to the reductions' tree.
constexpr long kWarpsPerMultiprocessor = 192;

}  // namespace

bool offload_policy_is(const char* value) {
  static const char* const policy = std::getenv("OMP_TARGET_OFFLOAD");
  return policy != nullptr && strcasecmp(policy, value) == 0;
}

DeviceMemory::DeviceMemory(std::size_t bytes, Address like)
    : bytes_(bytes), skew_(like % kAlignment), block_bytes_(bytes + skew_) {
  if (bytes > 0) block_ = Device::get().take(block_bytes_);
}

DeviceMemory& DeviceMemory::operator=(DeviceMemory&& other) noexcept {
  DeviceMemory(std::move(other)).swap(*this);
  return *this;
}

DeviceMemory::~DeviceMemory() {
  if (block_ != 0) Device::get().give_back(block_, block_bytes_);
}

void DeviceMemory::swap(DeviceMemory& other) noexcept {
  std::swap(block_, other.block_);
  std::swap(bytes_, other.bytes_);
  std::swap(skew_, other.skew_);
  std::swap(block_bytes_, other.block_bytes_);
}

Address DeviceMemory::ensure(std::size_t wanted) {
  if (wanted > bytes_) {
    *this = DeviceMemory();
    *this = DeviceMemory(wanted);
  }
  return address();
}

Device::Device(const device::Driver& driver, int number) : driver_(driver), number_(number) {
  // A reduction needs an input, so there are no more of them than that.
  results_ =
      static_cast<std::byte*>(driver.allocate_pinned(device::kMaxInputs * device::kTotalBytes, number));
  if (results_ == nullptr) return;
  driver.probe(address_of(results_), number);
  std::memcpy(&hardware_, results_, sizeof hardware_);
}

Device* Device::open(const device::Driver& driver, std::string& why_not) {
  // The device is never destroyed, because the destructors of users' static objects may run foralls.
  static const char* const lack = [&]() -> const char* {
    if (offload_policy_is("disabled")) return "OMP_TARGET_OFFLOAD disables the device";
    const int number = driver.default_device();
    if (number < 0) return "there is no device of the kind that the program was built for";
    instance_ = new Device(driver, number);
    if (instance_->results_ == nullptr) return "the device gives no pinned memory";
    return instance_->hardware_.is_host ? "OpenMP runs target regions on the host" : nullptr;
  }();
  if (lack == nullptr) return instance_;
  why_not = lack;
  return nullptr;
}

void Device::upload(Address to, const void* from, std::size_t bytes, Account account) const {
  const TransferTimer timer(*account.site, account.plan, bytes);
  if (!driver_.upload(pointer_to<void>(to), from, bytes, number_))
    fatal("a transfer to the device failed, for the loop at " +
          location(account.site->file, account.site->line));
}

void Device::download(void* to, Address from, std::size_t bytes, Account account) const {
  const TransferTimer timer(*account.site, account.plan, bytes);
  if (!driver_.download(to, pointer_to<void>(from), bytes, number_))
    fatal("a transfer from the device failed, for the loop at " +
          location(account.site->file, account.site->line));
}

long Device::most_warps() const { return kWarpsPerMultiprocessor * hardware_.multiprocessors; }

device::Launch Device::plan_launch(const DeviceTask& task, long items, int host_threads) {
  device::Grid grid = {};
  grid.warps = most_warps();
  if (task.totals > 0) {
    grid.nodes = nodes_.ensure(task.totals * grid.node_count() * device::kTotalBytes);
    if (arrivals_.bytes() == 0) {
      std::vector<unsigned> zeros(grid.node_count() - grid.warps);
      const std::size_t bytes = zeros.size() * sizeof(unsigned);
      if (!driver_.upload(pointer_to<void>(arrivals_.ensure(bytes)), zeros.data(), bytes, number_))
        fatal("a transfer to the device failed");
    }
    grid.arrivals = arrivals_.address();
  }
  grid.warps = std::min(grid.warps, items);
  grid.items = items;
  grid.results = address_of(results_);
  const long teams = hardware_.is_gpu ? (grid.warps + device::kWarpsPerBlock - 1) / device::kWarpsPerBlock
                                      : std::min(host_threads, driver_.processors());
  const int team_threads = hardware_.is_gpu ? device::kWarpsPerBlock * device::kLanes : 1;
  return {number_, static_cast<int>(teams), team_threads, grid, nullptr, nullptr};
}

int Device::threads_of(const device::Launch& launch) const {
  return hardware_.is_gpu ? static_cast<int>(launch.grid.warps * device::kLanes) : launch.teams;
}

void* Device::allocate(std::size_t bytes) {
  if (allocated_bytes_ + bytes > settings().device_bytes) return nullptr;
  void* const block = driver_.allocate(bytes, number_);
  if (block != nullptr) allocated_bytes_ += bytes;
  return block;
}

void Device::release(Address block, std::size_t bytes) {
  driver_.release(pointer_to<void>(block), number_);
  allocated_bytes_ -= bytes;
}

void Device::release_idle_below(std::size_t bytes) {
  while (!idle_.empty() && idle_.begin()->first < bytes) {
    const auto idle = idle_.extract(idle_.begin());
    release(idle.mapped(), idle.key());
    idle_bytes_ -= idle.key();
  }
}

Address Device::take(std::size_t& bytes) {
  const std::scoped_lock lock(pool_mutex_);
  bytes = (bytes + kBlockGranule - 1) / kBlockGranule * kBlockGranule;
  if (const auto fit = idle_.lower_bound(bytes); fit != idle_.end() && fit->first <= bytes + bytes / 4) {
    bytes = fit->first;
    idle_bytes_ -= bytes;
    return idle_.extract(fit).mapped();
  }
  // Under ever larger requests, smaller blocks would pile up.
  release_idle_below(bytes);
  void* block = allocate(bytes);
  if (block == nullptr && !idle_.empty()) {
    release_idle_below(~std::size_t{0});
    block = allocate(bytes);
  }
  if (block != nullptr) return address_of(block);
  throw Unserved{"the device has too little memory for " + std::to_string(bytes) + " bytes beside the " +
                     std::to_string(allocated_bytes_) + " in use",
                 true};
}

void Device::give_back(Address block, std::size_t bytes) {
  const std::scoped_lock lock(pool_mutex_);
  if (idle_bytes_ + bytes > kMostIdleBytes) return release(block, bytes);
  idle_.emplace(bytes, block);
  idle_bytes_ += bytes;
}

}  // namespace quartet::detail
