// All that differs between an NVIDIA GPU and LLVM's x86-64 device. There one thread plays a whole warp, a
// lane at a time, so the kernels above this layer are the same code on both.
#pragma once

#ifdef _OPENMP
#include <omp.h>
#endif

#include <cstdint>
#include <type_traits>

#include "quartet/device/task.h"
#include "quartet/extent.h"

namespace quartet::device {

// A value for each lane.
template <class T>
struct PerLane;

#ifdef __NVPTX__

inline constexpr unsigned kWholeWarp = ~0U;

template <class T>
struct PerLane {
  QUARTET_DEVICE_INLINE T& operator[](int /*lane*/) { return own; }

  T own;
};

// Calls `work(warp)` for this thread's share of the warps. OMP_NUM_TEAMS may leave fewer teams than were
// asked for.
template <class Work>
QUARTET_DEVICE_INLINE void each_warp(long warps, const Work& work) {
  const long first = long{__nvvm_read_ptx_sreg_ctaid_x()} * kWarpsPerTeam +
                     static_cast<unsigned>(__nvvm_read_ptx_sreg_tid_x()) / kLanes;
#pragma nounroll
  for (long warp = first; warp < warps; warp += long{__nvvm_read_ptx_sreg_nctaid_x()} * kWarpsPerTeam)
    work(warp);
}

// Calls `work(lane)` for each lane. No lane may use what another writes meanwhile.
template <class Work>
QUARTET_DEVICE_INLINE void each_lane(const Work& work) {
  work(__nvvm_read_ptx_sreg_tid_x() & (kLanes - 1));
}

// Lets each lane see what the others have written.
QUARTET_DEVICE_INLINE void sync_lanes() { __nvvm_bar_warp_sync(kWholeWarp); }

// Gives each lane the value of the one `distance` above it, or its own if there is none.
template <class T>
QUARTET_DEVICE_INLINE PerLane<T> from_above(const PerLane<T>& values, int distance) {
  int words[(sizeof(T) + sizeof(int) - 1) / sizeof(int)] = {};
  __builtin_memcpy(words, &values.own, sizeof(T));
#pragma unroll
  for (int& word : words) word = __nvvm_shfl_sync_down_i32(kWholeWarp, word, distance, kLanes - 1);
  PerLane<T> moved;
  __builtin_memcpy(static_cast<void*>(&moved.own), words, sizeof(T));
  return moved;
}

// Whether this warp is the last of `members` to arrive. It then sees what the first lanes of the others wrote
// before they arrived, and the counter is zero again.
QUARTET_DEVICE_INLINE bool arrives_last(unsigned* counter, unsigned members) {
  int earlier = 0;
  each_lane([&](int lane) {
    if (lane != 0) return;
    __nvvm_membar_gl();
    earlier = static_cast<int>(__nvvm_atom_inc_gen_ui(counter, members - 1));
  });
  const bool is_last =
      static_cast<unsigned>(__nvvm_shfl_sync_idx_i32(kWholeWarp, earlier, 0, kLanes - 1)) == members - 1;
  if (is_last) __nvvm_membar_gl();
  return is_last;
}

// Knowing that a pointer is to global memory makes its loads cheaper.
template <class T>
QUARTET_DEVICE_INLINE T* global(Word address) {
  return (T*)(__attribute__((address_space(1))) T*)address;
}

// Loads what is read only once, so that it does not push the vectors out of the caches. An integer comes as
// 32 bits: widening it afterwards would wait for the load.
template <class T>
QUARTET_DEVICE_INLINE auto stream(const T* address) {
  std::conditional_t<std::is_integral_v<T>, std::uint32_t, T> value;
  if constexpr (std::is_same_v<T, std::uint8_t>) {
    asm("ld.global.cs.u8 %0, [%1];" : "=r"(value) : "l"(address));
  } else if constexpr (std::is_same_v<T, std::uint16_t>) {
    asm("ld.global.cs.u16 %0, [%1];" : "=r"(value) : "l"(address));
  } else if constexpr (std::is_same_v<T, std::uint32_t>) {
    asm("ld.global.cs.u32 %0, [%1];" : "=r"(value) : "l"(address));
  } else if constexpr (std::is_same_v<T, float>) {
    asm("ld.global.cs.f32 %0, [%1];" : "=f"(value) : "l"(address));
  } else if constexpr (std::is_same_v<T, double>) {
    asm("ld.global.cs.f64 %0, [%1];" : "=d"(value) : "l"(address));
  } else {
    value = *address;
  }
  return value;
}

QUARTET_DEVICE_INLINE void prefetch(const void* address) {
  asm volatile("prefetch.global.L1 [%0];" : : "l"(address));
}

inline Hardware describe_hardware() {
  int multiprocessors = 0;
  asm volatile("mov.u32 %0, %%nsmid;" : "=r"(multiprocessors));
  return {true, false, multiprocessors};
}

#else

template <class T>
struct PerLane {
  T& operator[](int lane) { return lanes[lane]; }

  T lanes[kLanes];
};

template <class Work>
QUARTET_DEVICE_INLINE void each_lane(const Work& work) {
#pragma clang loop unroll(disable)
  for (int lane = 0; lane < kLanes; ++lane) work(lane);
}

inline void sync_lanes() {}

template <class T>
PerLane<T> from_above(const PerLane<T>& values, int distance) {
  PerLane<T> moved = values;
  each_lane([&](int lane) {
    if (lane + distance < kLanes) moved[lane] = values.lanes[lane + distance];
  });
  return moved;
}

inline bool arrives_last(unsigned* counter, unsigned members) {
  if (__atomic_add_fetch(counter, 1, __ATOMIC_ACQ_REL) < members) return false;
  *counter = 0;
  return true;
}

template <class T>
T* global(Word address) {
  return detail::pointer_to<T>(address);
}

template <class T>
T stream(const T* address) {
  return *address;
}

inline void prefetch(const void* address) { __builtin_prefetch(address); }

// The library plays warps too, and makes no OpenMP call.
#ifdef _OPENMP
template <class Work>
void each_warp(long warps, const Work& work) {
  const long team = omp_get_team_num(), teams = omp_get_num_teams();
  for (long warp = warps * team / teams; warp < warps * (team + 1) / teams; ++warp) work(warp);
}

inline Hardware describe_hardware() { return {false, omp_is_initial_device() != 0, 1}; }
#endif

#endif

// Loads what another warp of this launch has written, past any cache that may be stale.
template <class T>
QUARTET_DEVICE_INLINE T fresh(const T* address) {
  using Piece = unsigned __attribute__((may_alias));
  unsigned pieces[sizeof(T) / sizeof(Piece)];
  static_assert(sizeof pieces == sizeof(T));
#pragma unroll
  for (std::size_t k = 0; k < sizeof(T) / sizeof(Piece); ++k)
    pieces[k] = reinterpret_cast<const volatile Piece*>(address)[k];
  T value;
  __builtin_memcpy(static_cast<void*>(&value), pieces, sizeof(T));
  return value;
}

}  // namespace quartet::device
