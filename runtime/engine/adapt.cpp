#include "runtime/engine/adapt.h"

#include <algorithm>

#include "runtime/dependence/hazards.h"
#include "runtime/formats/csr/kernels.h"
#include "runtime/simd/hash.h"
#include "runtime/simd/isa.h"
#include "runtime/threads/stack.h"

namespace quartet::detail {
namespace {

// An unlimited stack is taken to end here.
constexpr std::size_t kMostStackBytes = std::size_t{1} << 30;
// What the library's frames take from the caller's stack before the body starts.
constexpr std::size_t kLibraryFrameBytes = std::size_t{64} << 10;

#ifdef __x86_64__
constexpr simd::Isa kVectorisedIsa = simd::Isa::avx2;
#else
constexpr simd::Isa kVectorisedIsa = simd::Isa::baseline;
#endif

// Whether every operation of the entry loop that would trap leaves a NaN or an infinity in the row's result.
// A minimum may pass over one, and packing would run the user's arithmetic on values or sources unseen.
bool results_show_traps(const Loop& loop, simd::FloatModes modes) {
  const ProductForm& product = loop.product;
  return !modes.traps_finite_results() && product.kind == ProductForm::Kind::gather &&
         product.semiring == Semiring::plus_times && product.evaluate == nullptr && loop.csr.is_given &&
         formats::csr::has_values_of(loop.csr, product.scalar);
}

// Rounding in one direction, (-v) * x is not -(v * x), and -0 is not always neutral. Under traps only
// run_gather() keeps padding from raising one.
bool may_use_product(const Loop& loop, simd::FloatModes modes) {
  return modes.rounds_to_nearest() && results_show_traps(loop, modes) && !loop.is_ordered &&
         loop.mesh == nullptr && loop.executor == nullptr;
}

void drop_product(Loop& loop) {
  if (loop.product.kind == ProductForm::Kind::none) return;
  loop.product = {};
  loop.consecutive.kernel = loop.listed.kernel = nullptr;
  loop.mesh = nullptr;  // its enumeration is the product's
}

void adapt_to_modes(Loop& loop, simd::FloatModes modes) {
  if (modes == simd::FloatModes()) return;
  // What an inspector finds, and how its values are coded, depends on the modes.
  loop.key.form = hash_bytes(&modes, sizeof modes, loop.key.form);
  if (!rules_out_kernels(modes)) return;
  // Vector code may compute what a row skips, and starts its sums from -0.
  loop.vectorised = loop.wide = nullptr;
  loop.dense = {};
  if (!may_use_product(loop, modes)) drop_product(loop);
}

std::size_t stack_needed(const QuartetLoop& loop) {
  // A compiler may keep a second copy of a variable.
  const std::size_t own = loop.stack_bytes > 0 ? 2 * loop.stack_bytes + kOrdinaryStackBytes : 0;
  if (!loop.has_opaque_calls && !loop.has_variable_arrays) return own;
  return own + std::clamp(stack_left(), kLibraryFrameBytes, kMostStackBytes) - kLibraryFrameBytes;
}

void vectorise(Loop& loop) {
  if (loop.wide != nullptr && (loop.features == 0 || loop.features >= kQuartetLeastFeatures) &&
      simd::active_isa() >= kVectorisedIsa)
    loop.consecutive.in_place = loop.wide;
  if (loop.vectorised != nullptr && loop.rows.count >= kQuartetLeastVectorisedRows &&
      simd::active_isa() >= kVectorisedIsa && rows_are_independent(loop)) {
    (loop.consecutive.kernel != nullptr ? loop.consecutive.kernel : loop.consecutive.in_place) =
        loop.vectorised;
  } else {
    loop.vectorised = nullptr;
  }
}

}  // namespace

Loop adapt_to_caller(const QuartetLoop& description, const QuartetThreads& threads) {
  Loop loop(description, {Team(std::max(threads.count, 1), threads.launch), threads.barrier,
                          simd::FloatModes::current(), stack_needed(description), threads.is_in_team,
                          threads.workshare == nullptr ? threads.thread_number : 0});
  adapt_to_modes(loop, loop.caller.modes);
  if (loop.product.term != nullptr && simd::active_isa() < kVectorisedIsa) {
    drop_product(loop);
    loop.vectorised = nullptr;
  }
  vectorise(loop);
  return loop;
}

}  // namespace quartet::detail
