#include "runtime/device/binding.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "runtime/support/extents.h"
#include "runtime/support/pages.h"

namespace quartet::detail {
namespace {

using device::Input;
using device::Word;

// Added to a pointer that leads to nothing on the device. It can still be compared, and no processor follows
// it.
constexpr Word kPoison = Word{1} << 62;
// Objects that an index picks further apart than this are not worth a transfer on each run.
constexpr std::size_t kMostTableBytes = std::size_t{1} << 20;
constexpr std::size_t kTableAlignment = 16;

std::size_t size_of(const Input& input) {
  return input.kind == Input::Kind::number ? input.operand : sizeof(Word);
}

}  // namespace

Binding::Binding(const Job& job, Footprint& footprint, KeptOnDevice* kept, bool skips_entries)
    : job_(job),
      footprint_(footprint),
      inputs_(job.loop.device->inputs, job.loop.device->input_count),
      account_{job.loop.site, job.record.plan} {
  evict_reductions();
  read_inputs();
  std::fill_n(shifts_.begin(), inputs_.size(), kPoison);
  find_arrays(kept, skips_entries);
  find_mirrors();
  for (const Array& array : arrays_) send(array);
  send_tables();
}

// The host reads their variables before the kernel, and writes them after it.
void Binding::evict_reductions() const {
  const Loop& loop = job_.loop;
  for (const Access& access : loop.all_accesses()) {
    if (placements_ != nullptr && access.use == Use::reduce)
      placements_->evict(described_extent(loop, access));
  }
}

// Where an input lies on the host. Null if the way to it passes a null pointer.
Address Binding::slot_of(const Input& input) const {
  if (input.parent == Input::kNone || values_[input.parent] == 0) return 0;
  return values_[input.parent] + input.offset +
         (input.given == Input::kNone ? 0 : job_.loop.device->given[input.given]);
}

void Binding::read_inputs() {
  for (std::size_t id = 0; id < inputs_.size(); ++id) {
    const Input& input = inputs_[id];
    values_[id] = input.parent == Input::kNone ? job_.loop.device->given[input.given] : 0;
    const Address slot = slot_of(input);
    const Extent bytes(slot, slot + size_of(input));
    if (slot == 0 || (input.is(Input::kGuarded) && !is_readable(bytes))) continue;
    if (placements_ != nullptr) placements_->bring_home(bytes);
    std::memcpy(&values_[id], pointer_to<void>(slot), bytes.bytes());
  }
}

// On ranks, a scatter's terms go to a buffer that takes its array's place.
Address Binding::displacement(int input) const {
  for (const QuartetScatter* scatter : job_.loop.all_scatters()) {
    if (scatter->shift == 0 || (inputs_[input].operand & only(scatter->access)) == 0) continue;
    if (inputs_[input].operand == only(scatter->access)) return scatter->shift;
    throw Unserved{"it uses in another way too an array whose updates go to other ranks"};
  }
  return 0;
}

// A description may reach past the ends of a vector, in rows that a condition keeps from doing so.
Extent Binding::extent_of(int input, int access) const {
  const Extent reach = footprint_.whole(access);
  if (!inputs_[input].is(Input::kStartsVector)) return moved(reach, displacement(input));
  Address capacity_end = 0;
  std::memcpy(&capacity_end, pointer_to<void>(slot_of(inputs_[input]) + 2 * sizeof(Address)),
              sizeof capacity_end);
  return moved(common_part(reach, {values_[input], capacity_end}), displacement(input));
}

void Binding::find_arrays(KeptOnDevice* kept, bool skips_entries) {
  const auto is_used = [&](std::size_t id) {
    return inputs_[id].kind == Input::Kind::array && values_[id] != 0 &&
           !(skips_entries && inputs_[id].is(Input::kOnlyInEntries));
  };
  AccessSet used = 0;
  for (std::size_t id = 0; id < inputs_.size(); ++id) used |= is_used(id) ? inputs_[id].operand : 0;
  footprint_.measure_whole(used, job_.partition, job_.team);

  const AccessSet matrix =
      accesses_where(job_.loop, [](const Access& access) { return in_matrix(access) && !writes(access); });
  for (int id = 0; id < std::ssize(inputs_); ++id) {
    if (!is_used(id)) continue;
    Extent hull;
    for_each_access(inputs_[id].operand, [&](int access) { hull.add(extent_of(id, access)); });
    if (hull.empty()) continue;
    if (kept != nullptr && (inputs_[id].operand & ~matrix) == 0) {
      shifts_[id] = kept->array(hull, job_).address() - hull.begin;
      device_bytes_ += hull.bytes();
      kept_arrays_.push_back({id, hull});
    } else {
      arrays_.push_back({id, hull});
    }
  }
}

// Arrays that overlap share a mirror, so that they overlap on the device too.
void Binding::find_mirrors() {
  std::vector<Extent> stretches;
  for (const Array& array : arrays_)
    stretches.push_back(placements_ != nullptr ? placements_->widened(array.hull) : array.hull);
  sort_and_join(stretches);
  for (const Extent& stretch : stretches) {
    Mirror* mirror = placements_ != nullptr ? placements_->find<Mirror>(stretch) : nullptr;
    if (placements_ == nullptr) {
      mirror = unplaced_.emplace_back(std::make_unique<Mirror>(stretch)).get();
    } else if (mirror == nullptr) {
      placements_->evict(stretch);  // first, to leave room
      mirror = &placements_->place(stretch, std::make_unique<Mirror>(stretch));
    }
    device_bytes_ += stretch.bytes();
    for (Array& array : arrays_) {
      if (!array.hull.overlaps(stretch)) continue;
      array.mirror = mirror;
      shifts_[array.input] = mirror->shift() + displacement(array.input);
    }
  }
}

// Whether a write is sure to leave out no byte of its extent.
bool Binding::fills(int access) const {
  const Access& write = job_.loop.accesses[access];
  const bool has_gaps = static_cast<std::size_t>(std::labs(stride_of(job_.loop, write))) > write.width;
  return writes(write) && write.kind == Access::Kind::strided && write.is_in_every_row && !has_gaps;
}

void Binding::send(const Array& array) const {
  const Input& input = inputs_[array.input];
  for_each_access(input.operand, [&](int access) {
    const Extent bytes = extent_of(array.input, access);
    if (writes(job_.loop.accesses[access]) && !fills(access)) {
      array.mirror->may_write(bytes, account_);
    } else if (!input.is(Input::kOnlyWritten)) {
      array.mirror->need(bytes, account_);
    }
  });
}

void Binding::relocate() {
  for (std::size_t id = 0; id < inputs_.size(); ++id) {
    const Input& input = inputs_[id];
    const Word shift = shifts_[input.kind == Input::Kind::end ? input.operand : id];
    words_[id] = values_[id] + (input.kind == Input::Kind::number || values_[id] == 0 ? 0 : shift);
  }
}

// All tables go in one transfer. Each spans the inputs that lie in it, and is zero between them.
void Binding::send_tables() {
  const auto is_in_table = [&](const Input& input) {
    return slot_of(input) != 0 && inputs_[input.parent].kind == Input::Kind::table;
  };
  if (std::ranges::none_of(inputs_, is_in_table)) return relocate();

  std::vector<Extent> spans(inputs_.size());
  for (const Input& input : inputs_) {
    if (!is_in_table(input)) continue;
    spans[input.parent].add(
        {slot_of(input) / kTableAlignment * kTableAlignment, slot_of(input) + size_of(input)});
  }
  std::vector<std::size_t> places(inputs_.size());
  std::size_t bytes = 0;
  for (std::size_t id = 0; id < inputs_.size(); ++id) {
    if (spans[id].bytes() > kMostTableBytes)
      throw Unserved{"it uses objects that lie far apart in one array"};
    places[id] = bytes;
    bytes += (spans[id].bytes() + kTableAlignment - 1) / kTableAlignment * kTableAlignment;
  }
  const Address tables = Device::get().tables().ensure(bytes);
  for (std::size_t id = 0; id < inputs_.size(); ++id) {
    if (!spans[id].empty()) shifts_[id] = tables + places[id] - spans[id].begin;
  }
  relocate();

  std::vector<std::byte> contents(bytes);
  for (std::size_t id = 0; id < inputs_.size(); ++id) {
    const Input& input = inputs_[id];
    if (is_in_table(input))
      std::memcpy(&contents[slot_of(input) + shifts_[input.parent] - tables], &words_[id], size_of(input));
  }
  Device::get().upload(tables, contents.data(), bytes, account_);
  device_bytes_ += bytes;
}

Address Binding::locate(Address byte) const {
  for (const Array& array : kept_arrays_)
    if (array.hull.overlaps({byte, byte + 1})) return byte + shifts_[array.input];
  return 0;
}

void Binding::finish() {
  for (const Array& array : arrays_) {
    for_each_access(inputs_[array.input].operand, [&](int access) {
      if (placements_ != nullptr && writes(job_.loop.accesses[access]))
        placements_->forget(extent_of(array.input, access));
      if (fills(access)) array.mirror->has_written(extent_of(array.input, access), account_);
    });
  }
  for (const std::unique_ptr<Mirror>& mirror : unplaced_) mirror->bring_home();
  evict_reductions();
}

}  // namespace quartet::detail
