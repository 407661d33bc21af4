#include "runtime/residency/residency.h"

#include <algorithm>
#include <span>

#include "quartet/generated.h"
#include "runtime/dependence/touches.h"
#include "runtime/support/pages.h"
#include "runtime/support/thread_state.h"

namespace quartet {
namespace detail {
namespace {

// A vector this small may be a variable or a member, whose uses the translator does not guard.
constexpr std::size_t kLargestScalar = 2 * sizeof(long double);

// Under `ulimit -s unlimited` the stack's room reaches down to the heap, so only the part in use counts.
Extent used_part(Extent stack) {
  return {address_of(__builtin_frame_address(0)), stack.empty() ? kAnywhere.end : stack.end};
}

}  // namespace

Residency* Residency::present() {
  Residency* const residency = ThreadState<Residency>::if_made();
  return residency != nullptr && residency->open_regions_ > 0 ? residency : nullptr;
}

Placement* Placements::covering(Extent bytes) const {
  const auto found = std::ranges::find_if(places_, [&](const Place& place) {
    return place.bytes.begin <= bytes.begin && bytes.end <= place.bytes.end;
  });
  return found == places_.end() ? nullptr : found->placement.get();
}

Extent Placements::widened(Extent bytes) const {
  Extent hull = bytes;
  for (const Place& place : places_)
    if (place.bytes.overlaps(bytes)) hull.add(place.bytes);
  return hull;
}

void Placements::bring_home(const Place& place) {
  if (under_ != nullptr) under_->evict(place.bytes);
  place.placement->bring_home();
}

void Placements::bring_home(Extent bytes) {
  for (const Place& place : places_)
    if (place.bytes.overlaps(bytes)) bring_home(place);
}

template <class Test>
void Placements::evict_if(const Test& test) {
  for (const Place& place : places_)
    if (test(place.bytes)) bring_home(place);
  std::erase_if(places_, [&](const Place& place) { return test(place.bytes); });
  std::erase_if(memos_, [&](const Memo& memo) { return test(memo.bytes); });
}

void Placements::evict(Extent bytes) {
  evict_if([&](Extent placed) { return placed.overlaps(bytes); });
}

void Placements::fetch_for(const Loop& loop) {
  if (empty()) return;
  if (loop.has_opaque_calls) return evict(kAnywhere);
  // Only a loop that was translated for another executor lists the reads that can overlap no write.
  if (loop.executor == nullptr) bring_home(kAnywhere);
  for (const Access& access : loop.all_accesses())
    give_host(described_extent(loop, access), access.use != Use::read);
}

void Placements::evict_variables(Extent stack) {
  evict_if([&](Extent placed) { return placed.bytes() <= kLargestScalar || placed.overlaps(stack); });
}

void Residency::honour(const Pin& pin) {
  for (Placements* const each : {&on_device, &on_ranks}) each->give_host(pin.bytes, pin.is_written);
}

void Residency::fetch_for(const Loop& loop) {
  for (Placements* const each : {&on_device, &on_ranks}) each->fetch_for(loop);
}

void Residency::settle() {
  for (Placements* const each : {&on_device, &on_ranks}) each->evict_variables(used_part(stack_));
  for (const Pin& pin : std::span(pins_).subspan(floor_)) honour(pin);
}

}  // namespace detail

using detail::Residency;

Resident::Resident() {
  Residency& residency = detail::ThreadState<Residency>::get();
  if (residency.stack_.empty()) residency.stack_ = detail::own_stack();
  outer_floor_ = std::exchange(residency.floor_, residency.pins_.size());
  residency.is_interrupted_ |= residency.open_regions_++ == 0;
}

Resident::~Resident() {
  Residency& residency = *Residency::present();
  residency.floor_ = outer_floor_;
  if (residency.open_regions_ == 1) residency.honour({kAnywhere, true});
  residency.settle();
  --residency.open_regions_;
}

OnHost::OnHost() : earlier_pins_(Residency::present() != nullptr ? Residency::present()->pins_.size() : 0) {}

OnHost& OnHost::pin(Extent bytes, bool is_written) {
  if (Residency* const residency = Residency::present()) {
    residency->is_interrupted_ |= is_written;
    residency->honour(residency->pins_.emplace_back(Residency::Pin{bytes, is_written}));
  }
  return *this;
}

void OnHost::release() {
  Residency* const residency = Residency::present();
  if (residency != nullptr && residency->pins_.size() > earlier_pins_) residency->pins_.resize(earlier_pins_);
}

}  // namespace quartet
