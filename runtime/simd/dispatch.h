// Has Highway compile a quartet_kernel_source() once for each Isa. Include it before any header of Highway's:
//
//   #include "runtime/simd/dispatch.h"
//   #undef HWY_TARGET_INCLUDE
//   #define HWY_TARGET_INCLUDE "runtime/this/file.cpp"
//   #include <hwy/foreach_target.h>
//   #include "runtime/simd/semiring-inl.h"
//
//   HWY_BEFORE_NAMESPACE();
//   namespace quartet::area::HWY_NAMESPACE { void kernel(int n) { ... } }
//   HWY_AFTER_NAMESPACE();
//
//   #if HWY_ONCE
//   namespace quartet::area { void kernel(int n) { QUARTET_DISPATCH(kernel)(n); } }
//   #endif
#pragma once

#include "runtime/simd/isa.h"

// The same three targets under every compiler and -march. The baseline has one lane.
#define HWY_BROKEN_EMU128 1
#define HWY_BASELINE_TARGETS HWY_SCALAR
#define HWY_DISABLED_TARGETS (~(HWY_SCALAR | HWY_AVX2 | HWY_AVX3))
// Not part of the x86-64 levels that active_isa() tests for.
#define HWY_DISABLE_PCLMUL_AES
// Highway's assertions would need its library.
#define HWY_IS_DEBUG_BUILD 0

// The address of `function` as compiled for active_isa().
#ifdef __x86_64__
#define QUARTET_DISPATCH(...) \
  ::quartet::simd::for_active_isa(&N_SCALAR::__VA_ARGS__, &N_AVX2::__VA_ARGS__, &N_AVX3::__VA_ARGS__)
#else
#define QUARTET_DISPATCH(...) (&N_SCALAR::__VA_ARGS__)
#endif

// Before a loop over a few vectors, so that an array of them stays in registers.
#define QUARTET_UNROLL _Pragma("GCC unroll 16")

// Forced inlining makes an unoptimised or sanitized kernel take minutes to compile.
#ifndef __OPTIMIZE__
#include <hwy/base.h>
#undef HWY_INLINE
#define HWY_INLINE inline
#endif
