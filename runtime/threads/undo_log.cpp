#include "runtime/threads/undo_log.h"

#include <algorithm>
#include <cstring>

#include "runtime/simd/buffer.h"
#include "runtime/simd/dispatch.h"
#include "runtime/threads/loop_team.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/threads/undo_log.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace quartet::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// A copy that neither reads its destination first nor leaves it in cache.
void stream(std::byte* to, const std::byte* from, std::size_t bytes) {
  const hn::ScalableTag<std::uint8_t> tag;
  const std::size_t head = std::min(bytes, -address_of(to) % simd::kCacheLine);
  const std::size_t tail = head + (bytes - head) / simd::kCacheLine * simd::kCacheLine;
  std::memcpy(to, from, head);
  for (std::size_t k = head; k < tail; k += hn::Lanes(tag)) {
    hn::Stream(hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(from + k)), tag,
               reinterpret_cast<std::uint8_t*>(to + k));
  }
  std::memcpy(to + tail, from + tail, bytes - tail);
}

}  // namespace quartet::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quartet::detail {
namespace {

// A smaller log stays in cache from one run to the next.
constexpr std::size_t kLeastStreamedBytes = std::size_t{1} << 20;

}  // namespace

UndoLog::UndoLog(const Loop& loop, long first_row)
    : loop_(loop),
      first_row_(first_row),
      logged_(accesses_where(loop, [](const Access& access) { return access.use == Use::write; })) {
  std::size_t bytes = 0;
  for_each_access(logged_, [&](int access) { bytes += loop.accesses[access].width; });
  bytes *= loop.rows.count - first_row;
  streams_ = bytes >= kLeastStreamedBytes && simd::active_isa() != simd::Isa::baseline;
  memory_ = scratch_memory(bytes);
}

template <class Visit>
void UndoLog::for_each_piece(Range rows, const Visit& visit) const {
  if (rows.first < first_row_ || rows.size() == 0) return;
  std::byte* section = memory_;
  for_each_access(logged_, [&](int id) {
    const Access& access = loop_.accesses[id];
    if (access.width == 0) return;
    const auto stride = static_cast<Address>(stride_of(loop_, access));
    const auto visit_rows = [&](long row, Address lowest, long count) {
      visit(pointer_to<std::byte>(lowest), section + (row - first_row_) * access.width, count * access.width);
    };
    if (stride == access.width) {
      visit_rows(rows.first, access.base + rows.first * stride, rows.size());
    } else {
      for (long row = rows.first; row < rows.end; ++row) visit_rows(row, access.base + row * stride, 1);
    }
    section += (loop_.rows.count - first_row_) * access.width;
  });
}

void UndoLog::save(Range rows) const {
  for_each_piece(rows, [&](const std::byte* user, std::byte* saved, std::size_t bytes) {
    if (streams_ && bytes > simd::kCacheLine) return QUARTET_DISPATCH(stream)(saved, user, bytes);
    std::memcpy(saved, user, bytes);
  });
}

void UndoLog::flush() { hwy::FlushStream(); }

void UndoLog::restore(Range rows) const {
  for_each_piece(rows, [](std::byte* user, const std::byte* saved, std::size_t bytes) {
    std::memcpy(user, saved, bytes);
  });
}

}  // namespace quartet::detail
#endif
