// A thread's floating-point control modes: rounding, flush-to-zero, denormals-are-zero and traps.
#pragma once

#include <cfenv>
#include <cstdint>

namespace quartet::simd {

class FloatModes {
 public:
  // Those that a program starts with.
  constexpr FloatModes() = default;
  constexpr explicit FloatModes(std::uint32_t bits) : bits_(bits) {}

  // Of the calling thread.
  static FloatModes current();
  void install() const;

  // Zero for the default modes.
  std::uint32_t bits() const { return bits_; }
  bool operator==(const FloatModes&) const = default;

  bool rounds_to_nearest() const { return (bits_ & kRounding) == 0; }
  bool traps() const { return (bits_ & kTraps) != 0; }
  // Whether it traps an operation that leaves no NaN or infinity behind, as an underflow does.
  bool traps_finite_results() const { return (bits_ & kFiniteTraps) != 0; }

  FloatModes without_traps() const { return FloatModes(bits_ & ~kTraps); }
  FloatModes to_nearest() const { return FloatModes(bits_ & ~kRounding); }

 private:
#ifdef __x86_64__
  // The x87 control word lies above MXCSR, and a bit is set where they differ from their defaults.
  static constexpr std::uint32_t kDefaults = 0x037F'1F80, kRounding = 0x0C00'6000;
  static constexpr std::uint32_t kTraps = 0x003F'1F80, kFiniteTraps = 0x0032'1900;
  static constexpr std::uint32_t kSseFlags = 0x3F;
#else
  static_assert(FE_TONEAREST == 0);
  static constexpr std::uint32_t kRounding = FE_UPWARD | FE_DOWNWARD | FE_TOWARDZERO;
  static constexpr std::uint32_t kTraps = FE_ALL_EXCEPT, kFiniteTraps = FE_UNDERFLOW | FE_INEXACT;
  static_assert((kRounding & kTraps) == 0);
#endif

  std::uint32_t bits_ = 0;
};

#ifdef __x86_64__

// <cfenv> knows nothing of flushing, and sees only the x87's rounding and traps.
inline FloatModes FloatModes::current() {
  std::uint32_t sse = 0;
  std::uint16_t x87 = 0;
  __asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(sse), "=m"(x87));
  return FloatModes(((sse & ~kSseFlags) | std::uint32_t{x87} << 16) ^ kDefaults);
}

inline void FloatModes::install() const {
  const std::uint32_t both = bits_ ^ kDefaults;
  const std::uint32_t sse = (both & 0xFFFF) | (__builtin_ia32_stmxcsr() & kSseFlags);
  const auto x87 = static_cast<std::uint16_t>(both >> 16);
  // The x87 would trap on a flag that was raised earlier.
  if (traps()) __asm__ volatile("fnclex");
  __asm__ volatile("ldmxcsr %0; fldcw %1" : : "m"(sse), "m"(x87) : "memory");
}

#else

inline FloatModes FloatModes::current() { return FloatModes(std::fegetround() | fegetexcept()); }

inline void FloatModes::install() const {
  std::fesetround(static_cast<int>(bits_ & kRounding));
  fedisableexcept(static_cast<int>(~bits_ & kTraps));
  feenableexcept(static_cast<int>(bits_ & kTraps));
}

#endif

// Gives the calling thread other modes until the end of the scope.
class ScopedFloatModes {
 public:
  explicit ScopedFloatModes(FloatModes wanted, FloatModes present = FloatModes::current())
      : outer_(present), differ_(wanted != present) {
    if (differ_) wanted.install();
  }
  ScopedFloatModes(const ScopedFloatModes&) = delete;
  ScopedFloatModes& operator=(const ScopedFloatModes&) = delete;
  ~ScopedFloatModes() {
    if (differ_) outer_.install();
  }

 private:
  FloatModes outer_;
  bool differ_;
};

// For the library's own arithmetic, which is no part of the user's loop.
class MaskedTraps : ScopedFloatModes {
 public:
  explicit MaskedTraps(FloatModes present = FloatModes::current())
      : ScopedFloatModes(present.without_traps(), present) {}
};

}  // namespace quartet::simd
