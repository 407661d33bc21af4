#include "runtime/simd/isa.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>

#include "runtime/support/fatal.h"

namespace quartet::simd {
namespace {

constexpr std::array kIsas = {Isa::baseline, Isa::avx2, Isa::avx512};
constexpr std::array<std::string_view, kIsas.size()> kNames = {"baseline", "avx2", "avx512"};

// Asks the compiler rather than Highway, so that users' programs need only Highway's headers.
Isa highest_supported() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("x86-64-v4")) return Isa::avx512;
  if (__builtin_cpu_supports("x86-64-v3")) return Isa::avx2;
#endif
  return Isa::baseline;
}

Isa highest_allowed() {
  const char* wanted = std::getenv("QUARTET_ISA");
  if (wanted == nullptr || *wanted == '\0') return kIsas.back();
  for (const Isa isa : kIsas) {
    if (name(isa) == wanted) return isa;
  }
  detail::fatal(std::string("QUARTET_ISA is '") + wanted + "'; expected avx512, avx2 or baseline");
}

std::atomic<Isa>& active() {
  static std::atomic<Isa> isa = std::min(highest_supported(), highest_allowed());
  return isa;
}

}  // namespace

std::string_view name(Isa isa) { return kNames[static_cast<std::size_t>(isa)]; }

std::vector<Isa> supported_isas() {
  return {kIsas.begin(), std::ranges::upper_bound(kIsas, highest_supported())};
}

Isa active_isa() { return active().load(std::memory_order_relaxed); }

ScopedIsa::ScopedIsa(Isa isa) : previous_(active().exchange(isa)) {}

ScopedIsa::~ScopedIsa() { active().store(previous_); }

}  // namespace quartet::simd
