#include "runtime/device/device.h"

#include <strings.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "runtime/support/fatal.h"
#include "runtime/support/report.h"

namespace quartet::detail {
namespace {

// The widest load. A vector that is aligned to it starts an allocation, so that a warp's loads fill whole
// sectors.
constexpr std::size_t kAlignment = 16;
constexpr std::size_t kGranule = 256;
constexpr std::size_t kLeastResultBytes = std::size_t{1} << 18;
// A launch has this many times the teams that the device holds at once, which evens out their load. One with
// reductions has no more than fit, as the host adds up a result for each.
constexpr long kWaves = 4;
// Freed allocations are kept up to this much, as allocating one takes longer than most kernels.
constexpr std::size_t kMostIdleBytes = std::size_t{1} << 30;
// A kernel's failure comes to light only when something waits for it.
void require_success(const char* error, const Site& site) {
  if (error == nullptr) return;
  fatal("the device failed, in the loop at " + location(site.file, site.line) +
        " or one before it: " + error);
}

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

const char* Device::open(const DeviceTask& task) {
  if (offload_policy_is("disabled")) return "OMP_TARGET_OFFLOAD disables the device";
  if (instance_ != nullptr && instance_->driver_.is_gpu != task.driver->is_gpu)
    return "the process already uses another kind of device";
  device::Driver& driver = instance_ != nullptr ? instance_->driver_ : *task.driver;
  device::Hardware hardware = {};
  if (const char* const lack = driver.open(task.device_number, local_rank_, hardware)) return lack;
  // The device is never destroyed, because the destructors of users' static objects may run foralls.
  if (instance_ == nullptr) instance_ = new Device(driver, hardware);
  return nullptr;
}

void Device::set_local_rank(int rank) { local_rank_ = rank; }

std::mutex& Device::turn() {
  static std::mutex& mutex = *new std::mutex;
  return mutex;
}

void Device::upload(Address to, const void* from, std::size_t bytes, Account account) const {
  const TransferTimer timer(*account.site, account.plan, bytes);
  require_success(driver_.upload(pointer_to<void>(to), from, bytes), *account.site);
}

void Device::download(void* to, Address from, std::size_t bytes, Account account) const {
  const TransferTimer timer(*account.site, account.plan, bytes);
  require_success(driver_.download(to, pointer_to<void>(from), bytes), *account.site);
}

void Device::launch(DeviceTask& task, device::Launch& launch, int host_threads) {
  const auto attempt = [&](long teams) {
    launch.teams = static_cast<int>(teams);
    task.launch(launch);
    if (const char* const refusal = driver_.refusal()) throw Unserved{refusal, Unserved::Lack::device};
  };
  if (launch.grid.continues) return attempt(launch.teams);
  launch.device = hardware_.number;
  launch.team_threads = driver_.is_gpu ? device::kWarpsPerTeam * device::kLanes : 1;
  attempt(0);

  device::Grid& grid = launch.grid;
  const long waves = task.totals > 0 ? 1 : kWaves;
  const long teams = std::min(waves * driver_.resident_teams(),
                              (grid.items + device::kWarpsPerTeam - 1) / device::kWarpsPerTeam);
  grid.warps = teams * device::kWarpsPerTeam;
  grid.results = address_of(results(task.totals * teams * device::kTotalBytes));
  // A loop that starts where the last one ended finds that part of its vectors in the cache. One with
  // reductions always goes the same way, so that its bits do not depend on what ran before.
  went_backward_ = task.totals == 0 ? !went_backward_ : !task.keeps_order && launch.matrix == nullptr;
  grid.is_backward = went_backward_;
  attempt(driver_.is_gpu ? teams : std::min(host_threads, hardware_.processors));
}

std::byte* Device::results(std::size_t bytes) {
  if (results_.empty() || bytes > results_.size()) {
    const std::size_t room = std::bit_ceil(std::max(bytes, kLeastResultBytes));
    void* const memory = driver_.allocate_pinned(room);
    if (memory == nullptr) throw Unserved{"the device gives no pinned memory", Unserved::Lack::memory};
    results_ = {static_cast<std::byte*>(memory), room};
  }
  return results_.data();
}

void Device::wait(const Site& site) const { require_success(driver_.wait(), site); }

int Device::threads_of(const device::Launch& launch) const {
  return driver_.is_gpu ? static_cast<int>(launch.grid.warps * device::kLanes) : launch.teams;
}

void* Device::allocate(std::size_t bytes) {
  if (allocated_bytes_ + bytes > settings().device_bytes) return nullptr;
  void* const allocation = driver_.allocate(bytes);
  if (allocation != nullptr) allocated_bytes_ += bytes;
  return allocation;
}

void Device::release(void* allocation, std::size_t bytes) {
  driver_.release(allocation);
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
                 Unserved::Lack::memory};
}

void Device::give_back(void* allocation, std::size_t bytes) {
  const std::scoped_lock lock(pool_mutex_);
  if (idle_bytes_ + bytes > kMostIdleBytes) return release(allocation, bytes);
  idle_.emplace(bytes, allocation);
  idle_bytes_ += bytes;
}

}  // namespace quartet::detail
