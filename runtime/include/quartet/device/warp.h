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

// Calls `work(warp)` for this thread's share of the warps.
template <class Work>
QUARTET_DEVICE_INLINE void each_warp(long /*warps*/, const Work& work) {
  work(long{__nvvm_read_ptx_sreg_ctaid_x()} * kWarpsPerTeam +
       static_cast<unsigned>(__nvvm_read_ptx_sreg_tid_x()) / kLanes);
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

using TeamScratch __attribute__((aligned(16))) = unsigned char[kWarpsPerTeam * kTotalBytes];
#pragma omp begin declare target device_type(nohost)
[[clang::loader_uninitialized]] static __attribute__((address_space(3))) TeamScratch team_scratch;
#pragma omp end declare target

// Stores what the first lanes of a team's warps have, joined in their order by `then`, after what is there if
// the launch continues another.
template <class Result>
QUARTET_DEVICE_INLINE void combine_team(long warp, bool continues, const Result& own, Result* whole) {
  Result* const parts = (Result*)team_scratch;
  const int thread = __nvvm_read_ptx_sreg_tid_x();
  if (thread % kLanes == 0) parts[warp % kWarpsPerTeam] = own;
  __syncthreads();
  if (thread == 0) {
    Result total = continues ? *whole : Result();
#pragma unroll
    for (int part = 0; part < kWarpsPerTeam; ++part) total.then(parts[part]);
    *whole = total;
  }
  __syncthreads();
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

template <class Result>
void combine_team(long warp, bool continues, const Result& own, Result* whole) {
  if (warp % kWarpsPerTeam == 0 && !continues) *whole = Result();
  whole->then(own);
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
  const auto start = [&](long thread) {
    return warps / kWarpsPerTeam * thread / omp_get_num_teams() * kWarpsPerTeam;
  };
  for (long warp = start(omp_get_team_num()), end = start(omp_get_team_num() + 1); warp < end; ++warp)
    work(warp);
}
#endif

#endif

}  // namespace quartet::device
