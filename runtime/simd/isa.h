// Which instruction set the kernels use.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace quartet::simd {

// In rising order: a processor that runs one runs those before it.
enum class Isa : std::uint8_t { baseline, avx2, avx512 };

// As QUARTET_ISA spells it.
std::string_view name(Isa isa);

// Those that this processor runs, in rising order.
std::vector<Isa> supported_isas();

// The highest that this processor runs and QUARTET_ISA allows. A bad QUARTET_ISA stops the program.
Isa active_isa();

// Replaces active_isa() with one of supported_isas(), in the whole process, while it lives.
class ScopedIsa {
 public:
  explicit ScopedIsa(Isa isa);
  ~ScopedIsa();
  ScopedIsa(const ScopedIsa&) = delete;
  ScopedIsa& operator=(const ScopedIsa&) = delete;

 private:
  Isa previous_;
};

template <class Function>
Function for_active_isa(Function baseline, Function avx2, Function avx512) {
  const Isa isa = active_isa();
  if (isa == Isa::avx512) return avx512;
  return isa == Isa::avx2 ? avx2 : baseline;
}

}  // namespace quartet::simd
