#include "runtime/ranks/slice.h"

#include "runtime/engine/run.h"
#include "runtime/formats/survey.h"
#include "runtime/overlap/touches.h"
#include "runtime/ranks/exchange.h"

namespace quartet::detail::ranks {
namespace {

template <class Visit>
void for_each_result(const Loop& loop, const Visit& visit) {
  for (Partial* partial = loop.partials; partial != nullptr; partial = partial->next) {
    if (partial->kind != Partial::Kind::scatter) visit(*partial);
  }
}

// The generated code would do this only after the ranks have exchanged their parts.
void merge_scatters(const Loop& slice) {
  for (Partial* partial = slice.partials; partial != nullptr; partial = partial->next) {
    if (partial->kind != Partial::Kind::scatter) continue;
    auto& scatter = static_cast<ScatterPartial&>(*partial);
    if (scatter.buffers != nullptr) merge_scatter(slice, scatter);
    scatter.buffers = nullptr;
  }
}

}  // namespace

Loop slice_of(const Loop& loop, Range rows) {
  Loop slice = loop;
  slice.rows = Rows::until(loop.rows.counter(rows.first), loop.rows.counter(rows.end), loop.rows.step());
  slice.first_ordinal = rows.first;
  for (Access& access : std::span(slice.accesses, slice.access_count)) {
    if (access.kind != Access::Kind::strided) continue;
    const auto stride = static_cast<Address>(stride_of(loop, access));
    access.last = access.base + (rows.end - 1) * stride;
    access.base += rows.first * stride;
  }
  for (IndexArray* bounds : {&slice.csr.starts, &slice.csr.ends})
    bounds->data = at(static_cast<const std::byte*>(bounds->data), rows.first * bounds->size);
  if (slice.product.output != 0)
    slice.product.output += rows.first * formats::scalar_bytes(slice.product.scalar);
  return slice;
}

void run_slice(Loop& slice, RunRecord& record, bool is_widest) {
  Loop* const only_member = &slice;
  const Crew crew({&only_member, 1}, slice.team);
  RunRecord own;
  if (!execute(slice, crew, own)) {
    // Only this rank's own rows meet.
    crew.reset_partials(0, 1);
    crew.at_most(1).run([&](const Crew::Worker& worker) { worker.run_rows(0, {0, slice.rows.count()}); });
  }
  merge_scatters(slice);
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
  for_each_result(loop, [&](const Partial& partial) { bytes_ += partial.summary_bytes(); });
  of_pieces_.resize(bytes_ * pieces);
}

bool Results::can_travel(const Loop& loop) {
  bool can = true;
  for_each_result(loop, [&](const Partial& partial) { can = can && partial.summary_bytes() > 0; });
  return can;
}

void Results::summarise(std::byte* summaries) const {
  for_each_result(loop_, [&](const Partial& partial) {
    partial.summarise(std::exchange(summaries, summaries + partial.summary_bytes()));
  });
}

void Results::adopt(std::span<const std::byte> summaries) const {
  const auto parts = static_cast<int>(summaries.size() / bytes_);
  std::size_t offset = 0;
  for_each_result(loop_, [&](Partial& partial) {
    partial.reset(0, parts);
    for (int part = 0; part < parts; ++part) partial.adopt(part, &summaries[part * bytes_ + offset]);
    offset += partial.summary_bytes();
  });
}

void Results::take(int piece) { summarise(of_pieces_.data() + piece * bytes_); }

void Results::share() {
  if (bytes_ == 0) return;
  adopt(of_pieces_);
  std::vector<std::byte> own(bytes_);
  summarise(own.data());
  adopt(gather_arrays<std::byte>(own));
}

}  // namespace quartet::detail::ranks
