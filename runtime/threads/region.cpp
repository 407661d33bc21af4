// What a thread of OpenMP's pool needs before it can work for the caller.
#include "quartet/pool.h"
#include "runtime/simd/float_modes.h"
#include "runtime/threads/stack.h"

namespace quartet::detail {
namespace {

// A thread that the region starts inherits the caller's modes, and keeps them in the program's own regions. A
// rounding mode or a trap may be meant for one loop, whereas flushing is usually set once and for all.
simd::FloatModes for_new_threads(simd::FloatModes callers) { return callers.without_traps().to_nearest(); }

}  // namespace

extern "C" std::uint32_t quartet_fork() {
  const auto callers = simd::FloatModes::current();
  if (for_new_threads(callers) != callers) for_new_threads(callers).install();
  return callers.bits();
}

extern "C" void quartet_run_task(std::uint32_t float_modes, Team::Task task, const void* context,
                                 int processor, int count) {
  const simd::ScopedFloatModes callers{simd::FloatModes(float_modes)};
  if (processor == 0) return task(context, processor, count);
  with_stack(kOrdinaryStackBytes, [&] { task(context, processor, count); });
}

extern "C" void quartet_join(std::uint32_t float_modes) {
  const simd::FloatModes callers(float_modes);
  if (for_new_threads(callers) != callers) callers.install();
}

}  // namespace quartet::detail
