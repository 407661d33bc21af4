// The process's device: its memory, transfers and launches.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "quartet/device/task.h"
#include "quartet/extent.h"

namespace quartet::detail {

// Thrown where a run cannot go on, and the host must take it over.
struct Unserved {
  std::string reason;
  enum class Lack : std::uint8_t { none, memory, device } lack = Lack::none;
};

// The line of the report that a transfer is booked on.
struct Account {
  const Site* site = nullptr;
  std::uint64_t plan = 0;
};

// Uninitialised memory on the device.
class DeviceMemory {
 public:
  DeviceMemory() = default;
  // Aligned as `like` is on the host, as far as any load cares. Throws Unserved.
  explicit DeviceMemory(std::size_t bytes, Address like = 0);

  Address address() const { return address_of(allocation_.get()) + skew_; }
  std::size_t bytes() const { return allocation_ ? bytes_ : 0; }

  // Room for at least this much. The contents may be lost.
  Address ensure(std::size_t wanted);

 private:
  struct GiveBack {
    void operator()(void* allocation) const;
    std::size_t bytes;
  };

  std::unique_ptr<void, GiveBack> allocation_;
  std::size_t bytes_ = 0, skew_ = 0;
};

class Device {
 public:
  // Returns why the task's device cannot be used, or null.
  static const char* open(const DeviceTask& task);
  // The ranks of one machine take its devices in turn.
  static void set_local_rank(int rank);
  // Once open() has succeeded.
  static Device& get() { return *instance_; }

  // Held for a whole run, as its scratch memory is shared.
  static std::mutex& turn();

  void upload(Address to, const void* from, std::size_t bytes, Account account) const;
  void download(void* to, Address from, std::size_t bytes, Account account) const;

  // Chooses the warps for `launch.grid.items`, and queues the kernel. Throws Unserved, with nothing queued.
  void launch(DeviceTask& task, device::Launch& launch, int host_threads);
  void wait(const Site& site) const;
  int threads_of(const device::Launch& launch) const;
  // Pinned memory, which is never given back. Throws Unserved.
  std::byte* results(std::size_t bytes);
  DeviceMemory& tables() { return tables_; }

 private:
  friend class DeviceMemory;

  Device(device::Driver& driver, device::Hardware hardware) : driver_(driver), hardware_(hardware) {}
  // Updates `bytes` to the size of the allocation.
  void* take(std::size_t& bytes);
  void give_back(void* allocation, std::size_t bytes);
  void* allocate(std::size_t bytes);
  void release(void* allocation, std::size_t bytes);
  void release_idle_below(std::size_t bytes);

  static inline Device* instance_ = nullptr;
  static inline int local_rank_ = 0;

  device::Driver& driver_;
  device::Hardware hardware_;
  std::span<std::byte> results_;
  DeviceMemory tables_;
  bool went_backward_ = false;

  std::mutex pool_mutex_;
  std::multimap<std::size_t, void*> idle_;  // by size
  std::size_t idle_bytes_ = 0, allocated_bytes_ = 0;
};

// Whether OMP_TARGET_OFFLOAD has this value.
bool offload_policy_is(const char* value);

}  // namespace quartet::detail
