#include "runtime/ranks/subloops.h"

#include <malloc.h>

#include "runtime/device/executor.h"
#include "runtime/ranks/exchange.h"
#include "runtime/residency/residency.h"
#include "runtime/threads/scatter.h"

namespace quartet::detail::ranks {

void run_subloop(const Loop& subloop, RunRecord& record, bool is_widest) {
  const LoopTeam team(subloop);
  RunRecord own;
  std::tie(own.plan, own.ranks) = std::tie(record.plan, record.ranks);
  if (!run_on_device(team, own)) {
    device_placements()->fetch_for(subloop);
    // Otherwise only this rank's own rows meet.
    if (!run_on_threads(team, own)) team.run_in_order(0);
  }
  merge_scatters(subloop);
  // The allocator seldom reuses what packing has freed, so that would add up from piece to piece.
  if (own.packs > 0) malloc_trim(0);
  own.as_written = false;
  own.packs += record.packs;
  own.refreshes += record.refreshes;
  own.bytes += record.bytes;
  own.pack_seconds += record.pack_seconds;
  if (is_widest) {
    record = own;
  } else {
    std::tie(record.packs, record.refreshes, record.bytes, record.pack_seconds) =
        std::tie(own.packs, own.refreshes, own.bytes, own.pack_seconds);
  }
}

Results::Results(const Loop& loop, int pieces) : loop_(loop) {
  for (const QuartetPartial* partial : loop.all_partials()) bytes_ += partial->summary_bytes;
  of_pieces_.resize(bytes_ * pieces);
}

bool Results::can_travel(const Loop& loop) {
  return std::ranges::all_of(loop.all_partials(), &QuartetPartial::summary_bytes);
}

void Results::summarise(std::byte* summaries) const {
  for (const QuartetPartial* partial : loop_.all_partials())
    partial->summarise(partial, std::exchange(summaries, summaries + partial->summary_bytes));
}

void Results::adopt(std::span<const std::byte> summaries) const {
  const auto parts = static_cast<int>(summaries.size() / bytes_);
  std::size_t offset = 0;
  for (QuartetPartial* partial : loop_.all_partials()) {
    partial->reset(partial, 0, parts);
    for (int part = 0; part < parts; ++part)
      partial->adopt(partial, part, &summaries[part * bytes_ + offset]);
    offset += partial->summary_bytes;
  }
}

void Results::take(int piece) { summarise(of_pieces_.data() + piece * bytes_); }

void Results::share(bool is_reversed) {
  if (bytes_ == 0) return;
  adopt(of_pieces_);
  std::vector<std::byte> own(bytes_);
  summarise(own.data());
  std::vector<std::byte> all = all_gather_arrays<std::byte>(own);
  for (std::size_t rank = 0; is_reversed && 2 * (rank + 1) * bytes_ <= all.size(); ++rank)
    std::swap_ranges(&all[rank * bytes_], &all[(rank + 1) * bytes_], &all[all.size() - (rank + 1) * bytes_]);
  adopt(all);
}

}  // namespace quartet::detail::ranks
