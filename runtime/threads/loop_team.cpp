#include "runtime/threads/loop_team.h"

#include <algorithm>

#include "runtime/simd/buffer.h"
#include "runtime/support/thread_state.h"
#include "runtime/threads/stack.h"

namespace quartet::detail {
namespace {

// The counter moves no further than this within a strip, so that an int can hold the distance.
constexpr unsigned long kLongestStrip = 1UL << 30;

struct Scratch {
  simd::Buffer<std::byte> buffer;
};

}  // namespace

LoopTeam LoopTeam::at_most(int threads) const {
  LoopTeam fewer = *this;
  if (members_.empty() || threads == 1) static_cast<Team&>(fewer) = Team::at_most(threads);
  return fewer;
}

void LoopTeam::reset_partials(int first_part, int parts) const {
  for (const Loop* member : members_.empty() ? std::span(&loop_, 1) : members_)
    for (QuartetPartial* partial : member->all_partials()) partial->reset(partial, first_part, parts);
}

void LoopTeam::run_in_order(long first_row) const {
  if (first_row == 0) reset_partials(0, 1);
  at_most(1).run_body([&](const Worker& worker) { worker.run_rows(0, {first_row, loop().rows.count}); });
}

void LoopTeam::run_like_caller(const Loop& loop, const std::function<void()>& work) {
  const auto with_traps = [&] {
    const simd::ScopedFloatModes callers(loop.caller.modes);
    work();
  };
  loop.caller.stack_bytes == 0 ? with_traps() : with_stack(loop.caller.stack_bytes, with_traps);
}

void LoopTeam::Worker::call(const QuartetBodyCalls& calls, const StripData& strip) const {
  const QuartetBodyCall with_results = strip.checker != nullptr ? calls.check : calls.kernel;
  (strip.results != nullptr ? with_results : calls.in_place)(loop_.body, &strip);
}

void LoopTeam::Worker::run_strip(int part, Range rows, const void* results, const Checker* checker) const {
  call(loop_.consecutive, {loop_.first_ordinal + rows.first, loop_.rows.counter(rows.first),
                           static_cast<int>(rows.size()), part, nullptr, results, checker});
}

void LoopTeam::Worker::run_listed(int part, long first_row, std::span<const std::int32_t> listed,
                                  const void* results, const Checker* checker) const {
  call(loop_.listed, {loop_.first_ordinal + first_row, loop_.rows.counter(first_row),
                      static_cast<int>(listed.size()), part, listed.data(), results, checker});
}

void LoopTeam::Worker::run_rows(int part, Range rows) const {
  const auto step = static_cast<unsigned long>(loop_.rows.step);
  const unsigned long stride = loop_.rows.step < 0 ? 0 - step : step;
  const auto longest = static_cast<long>(stride == 1 ? kLongestStrip : std::max(kLongestStrip / stride, 1UL));
  for (long first = rows.first; first < rows.end; first += longest) {
    run_strip(part, {first, std::min(rows.end, first + longest)}, nullptr, nullptr);
  }
}

std::byte* scratch_memory(std::size_t bytes) { return ThreadState<Scratch>::get().buffer.ensure(bytes); }

}  // namespace quartet::detail
