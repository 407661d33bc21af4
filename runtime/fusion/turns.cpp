#include "runtime/fusion/turns.h"

#include <algorithm>

#include "runtime/dependence/touches.h"
#include "runtime/formats/cost_model.h"
#include "runtime/formats/survey.h"
#include "runtime/simd/buffer.h"
#include "runtime/threads/loop_team.h"
#include "runtime/threads/output.h"

namespace quartet::detail {
namespace {

// In cache, a turn should be long enough to hide its calls, and still leave its vectors in the first level.
constexpr long kCachedTurnRows = 512;
// From memory, it must be short, so that all vectors are under way while any one member runs.
constexpr long kStreamedTurnRows = 128;
// Covers the latency of memory. Longer distances crowd the first cache.
constexpr long kRowsAhead = 256;
// The processor's own prefetcher has time to learn longer rows.
constexpr std::size_t kWidestStream = 32;

}  // namespace

void Turns::add(const Loop& member) {
  for (const Access& access : member.all_accesses()) add_stream(member, access);
  members_[member_count_++] = {&member, stream_count_};
  // A group takes turns anyway. A lone loop would pay for them, so its vectors must surely be in main memory.
  const std::size_t bytes = row_bytes_ * member.rows.count;
  prefetches_ = member_count_ > 1 ? outgrows_cache(bytes) : bytes > formats::kLastCacheBytes;
}

void Turns::add_stream(const Loop& member, const Access& access) {
  if (access.kind != Access::Kind::strided) return;
  const auto row_bytes = static_cast<std::size_t>(stride_of(member, access));
  const auto is_same = [&](const Stream& known) {
    return known.row_bytes == row_bytes &&
           access.base - known.first + simd::kCacheLine < 2 * simd::kCacheLine;
  };
  if (row_bytes == 0 || row_bytes > kWidestStream ||
      std::any_of(streams_.begin(), streams_.begin() + stream_count_, is_same))
    return;
  streams_[stream_count_++] = {access.base, row_bytes};
  row_bytes_ += row_bytes;
}

// GCC drops a call to a function that only prefetches.
[[gnu::always_inline]] inline void Turns::prefetch(int first_stream, int end_stream, Range rows) const {
  for (int k = first_stream; k < end_stream; ++k) {
    const auto [first, row_bytes] = streams_[k];
    const Address end = first + (rows.end + kRowsAhead) * row_bytes;
    for (Address line = first + (rows.first + kRowsAhead) * row_bytes; line < end; line += simd::kCacheLine)
      __builtin_prefetch(pointer_to<const void>(line));
  }
}

void Turns::run(const void* self, const StripData* data) {
  const StripData& strip = *data;
  const Turns& turns = *static_cast<const Turns*>(self);
  const long turn_rows = turns.prefetches_ ? kStreamedTurnRows : kCachedTurnRows;
  const std::size_t row_bytes = result_bytes(turns.members_[0].loop->product);
  for (long done = 0; done < strip.size; done += turn_rows) {
    const Range rows = {strip.first_row + done,
                        strip.first_row + std::min<long>(strip.size, done + turn_rows)};
    const void* results =
        strip.results != nullptr ? static_cast<const std::byte*>(strip.results) + done * row_bytes : nullptr;
    int first_stream = 0;
    for (const Member& member : std::span(turns.members_).first(turns.member_count_)) {
      if (turns.prefetches_)
        turns.prefetch(std::exchange(first_stream, member.streams_end), member.streams_end, rows);
      LoopTeam::Worker(*member.loop, 0, 1)
          .run_strip(strip.part, rows, std::exchange(results, nullptr), strip.checker);
    }
  }
}

}  // namespace quartet::detail
