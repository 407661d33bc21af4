#include "runtime/threads/crew.h"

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

Crew Crew::at_most(int threads) const {
  return {members_, members_.size() > 1 && threads > 1 ? team_ : team_.at_most(threads)};
}

void Crew::reset_partials(int first_part, int parts) const {
  for (const Loop* member : members_) {
    for (Partial* partial = member->partials; partial != nullptr; partial = partial->next) {
      partial->reset(first_part, parts);
    }
  }
}

void Crew::run_like_caller(const Loop& loop, const std::function<void()>& work) {
  const auto with_traps = [&] {
    const simd::ScopedFloatModes callers(modes_of(loop));
    work();
  };
  loop.stack_bytes == 0 ? with_traps() : with_stack(loop.stack_bytes, with_traps);
}

void Crew::Worker::call(const BodyCalls& calls, const StripData& strip) const {
  const BodyCall with_results = strip.checker != nullptr ? calls.check : calls.kernel;
  (strip.results != nullptr ? with_results : calls.in_place)(loop_.body, strip);
}

void Crew::Worker::run_strip(int part, Range rows, const void* results, const Checker* checker) const {
  call(loop_.consecutive, {loop_.first_ordinal + rows.first, loop_.rows.counter(rows.first),
                           static_cast<int>(rows.size()), part, nullptr, results, checker});
}

void Crew::Worker::run_listed(int part, long first_row, std::span<const std::int32_t> listed,
                              const void* results, const Checker* checker) const {
  call(loop_.listed, {loop_.first_ordinal + first_row, loop_.rows.counter(first_row),
                      static_cast<int>(listed.size()), part, listed.data(), results, checker});
}

void Crew::Worker::run_rows(int part, Range rows) const {
  const auto step = static_cast<unsigned long>(loop_.rows.step());
  const unsigned long stride = loop_.rows.step() < 0 ? 0 - step : step;
  const auto longest = static_cast<long>(stride == 1 ? kLongestStrip : std::max(kLongestStrip / stride, 1UL));
  for (long first = rows.first; first < rows.end; first += longest) {
    run_strip(part, {first, std::min(rows.end, first + longest)}, nullptr, nullptr);
  }
}

std::byte* scratch_memory(std::size_t bytes) { return ThreadState<Scratch>::get().buffer.ensure(bytes); }

}  // namespace quartet::detail
