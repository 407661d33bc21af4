#include "runtime/device/device.h"

#include <strings.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "runtime/support/fatal.h"
#include "runtime/support/report.h"

namespace quartet::detail {
namespace {

// The widest load. A vector that is aligned to it starts an allocation, so that a warp's loads fill whole
// sectors.
constexpr std::size_t kAlignment = 16;
constexpr std::size_t kGranule = 256;
// Freed allocations are kept up to this much, as allocating one takes longer than most kernels.
constexpr std::size_t kMostIdleBytes = std::size_t{1} << 30;
// A multiple of what a multiprocessor holds at once, for any usual number of registers. More warps even out
// the load better, and each adds a node to the reductions' tree.
constexpr long kWarpsPerMultiprocessor = 192;

}  // namespace

bool offload_policy_is(const char* value) {
  static const char* const policy = std::getenv("OMP_TARGET_OFFLOAD");
  return policy != nullptr && strcasecmp(policy, value) == 0;
}

DeviceMemory::DeviceMemory(std::size_t bytes, Address like) : bytes_(bytes), skew_(like % kAlignment) {
  if (bytes == 0) return;
  std::size_t taken = bytes + skew_;
  void* const allocation = Device::get().take(taken);
  allocation_ = {allocation, GiveBack{taken}};
}

void DeviceMemory::GiveBack::operator()(void* allocation) const {
  Device::get().give_back(allocation, bytes);
}

Address DeviceMemory::ensure(std::size_t wanted) {
  if (wanted > bytes()) {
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

device::Launch Device::plan_launch(const DeviceTask& task, long items, int host_threads) {
  device::Grid grid = {};
  grid.warps = kWarpsPerMultiprocessor * hardware_.multiprocessors;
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
  const long teams = hardware_.is_gpu ? (grid.warps + device::kWarpsPerTeam - 1) / device::kWarpsPerTeam
                                      : std::min(host_threads, driver_.processors());
  const int team_threads = hardware_.is_gpu ? device::kWarpsPerTeam * device::kLanes : 1;
  return {number_, static_cast<int>(teams), team_threads, grid, nullptr, nullptr};
}

int Device::threads_of(const device::Launch& launch) const {
  return hardware_.is_gpu ? static_cast<int>(launch.grid.warps * device::kLanes) : launch.teams;
}

void* Device::allocate(std::size_t bytes) {
  if (allocated_bytes_ + bytes > settings().device_bytes) return nullptr;
  void* const allocation = driver_.allocate(bytes, number_);
  if (allocation != nullptr) allocated_bytes_ += bytes;
  return allocation;
}

void Device::release(void* allocation, std::size_t bytes) {
  driver_.release(allocation, number_);
  allocated_bytes_ -= bytes;
}

void Device::release_idle_below(std::size_t bytes) {
  while (!idle_.empty() && idle_.begin()->first < bytes) {
    const auto idle = idle_.extract(idle_.begin());
    release(idle.mapped(), idle.key());
    idle_bytes_ -= idle.key();
  }
}

void* Device::take(std::size_t& bytes) {
  const std::scoped_lock lock(pool_mutex_);
  bytes = (bytes + kGranule - 1) / kGranule * kGranule;
  if (const auto fit = idle_.lower_bound(bytes); fit != idle_.end() && fit->first <= bytes + bytes / 4) {
    bytes = fit->first;
    idle_bytes_ -= bytes;
    return idle_.extract(fit).mapped();
  }
  // Under ever larger requests, smaller allocations would pile up.
  release_idle_below(bytes);
  void* allocation = allocate(bytes);
  if (allocation == nullptr && !idle_.empty()) {
    release_idle_below(~std::size_t{0});
    allocation = allocate(bytes);
  }
  if (allocation != nullptr) return allocation;
  throw Unserved{"the device has too little memory for " + std::to_string(bytes) + " bytes beside the " +
                     std::to_string(allocated_bytes_) + " in use",
                 true};
}

void Device::give_back(void* allocation, std::size_t bytes) {
  const std::scoped_lock lock(pool_mutex_);
  if (idle_bytes_ + bytes > kMostIdleBytes) return release(allocation, bytes);
  idle_.emplace(bytes, allocation);
  idle_bytes_ += bytes;
}

}  // namespace quartet::detail
