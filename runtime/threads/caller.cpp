#include "runtime/threads/caller.h"

#include <algorithm>

#include "runtime/formats/csr/kernels.h"
#include "runtime/threads/stack.h"

namespace quartet::detail {
namespace {

// An unlimited stack is taken to end here.
constexpr std::size_t kMostStackBytes = std::size_t{1} << 30;
// What the library's frames take from the caller's stack before the body starts.
constexpr std::size_t kLibraryFrameBytes = std::size_t{64} << 10;

// Whether every operation of the entry loop that would trap leaves a NaN or an infinity in the row's result.
// A minimum may pass over one, and packing would run the user's arithmetic on values or sources unseen.
bool results_show_traps(const Loop& loop, simd::FloatModes modes) {
  const ProductForm& product = loop.product;
  return !modes.traps_finite_results() && product.kind == ProductForm::Kind::gather &&
         product.semiring == Semiring::plus_times && product.evaluate == nullptr && loop.csr.given &&
         formats::csr::has_values_of(loop.csr, product.scalar);
}

// Rounding in one direction, (-v) * x is not -(v * x), and -0 is not always neutral. Under traps only
// run_gather() keeps padding from raising one.
bool may_use_product(const Loop& loop, simd::FloatModes modes) {
  return modes.rounds_to_nearest() && results_show_traps(loop, modes) && !loop.ordered &&
         loop.mesh == nullptr && loop.back_end == nullptr;
}

void drop_product(Loop& loop) {
  if (loop.product.kind == ProductForm::Kind::none) return;
  loop.product = {};
  loop.consecutive.kernel = loop.listed.kernel = nullptr;
  loop.mesh = nullptr;  // its enumeration is the product's
}

void adapt_to_modes(Loop& loop, simd::FloatModes modes) {
  loop.float_modes = modes.bits();
  if (modes == simd::FloatModes()) return;
  // What a walk finds, and how its values are coded, depends on the modes.
  if (loop.key_words > 0) loop.key[loop.key_words++] = modes.bits();
  if (!lost_kernels(loop)) return;
  // Vector code may compute what a row skips, and starts its sums from -0.
  loop.wide = nullptr;
  loop.block = {};
  if (!may_use_product(loop, modes)) drop_product(loop);
}

void adapt_to_stack(Loop& loop) {
  // A compiler may keep a second copy of a variable.
  if (loop.stack_bytes > 0) loop.stack_bytes = 2 * loop.stack_bytes + kOrdinaryStackBytes;
  if (!loop.has_opaque_calls && !loop.has_variable_arrays) return;
  const std::size_t callers = std::clamp(stack_left(), kLibraryFrameBytes, kMostStackBytes);
  loop.stack_bytes += callers - kLibraryFrameBytes;
}

}  // namespace

void adapt_to_caller(Loop& loop) {
  adapt_to_modes(loop, simd::FloatModes::current());
  adapt_to_stack(loop);
}

}  // namespace quartet::detail
