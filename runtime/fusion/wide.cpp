#include "runtime/fusion/wide.h"

#include "runtime/overlap/hazards.h"
#include "runtime/simd/isa.h"

namespace quartet::detail {
namespace {

// On fewer rows, vectors gain less than the test and the lanes cost.
constexpr long kLeastWideRows = 128;

#ifdef __x86_64__
constexpr simd::Isa kWideIsa = simd::Isa::avx2;
#else
constexpr simd::Isa kWideIsa = simd::Isa::baseline;
#endif

}  // namespace

void widen_body(Loop& loop) {
  if (loop.wide == nullptr || loop.rows.count() < kLeastWideRows || simd::active_isa() < kWideIsa) return;
  if (!rows_are_independent(loop)) return;
  (loop.consecutive.kernel != nullptr ? loop.consecutive.kernel : loop.consecutive.in_place) = loop.wide;
}

}  // namespace quartet::detail
