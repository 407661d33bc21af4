#include "runtime/plans/cover.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

#include "runtime/dependence/address_map.h"
#include "runtime/support/pages.h"
#include "runtime/support/parts.h"

namespace quartet::detail {
namespace {

// Up to this many runs in a part are sorted. More are marked in a map, at the price of a second pass, unless
// they come in order.
constexpr std::size_t kRunsWorthSorting = 1024;

// What has been seen of one access.
struct Sighting {
  std::vector<Extent> runs;
  Extent hull;
  Address alignment = 0;
  bool has_all_runs = true;
  bool rises = false, falls = false;

  void add(Extent run) {
    hull.add(run);
    alignment |= run.begin | run.end;
    if (!runs.empty()) (run.begin > runs.back().begin ? rises : falls) = true;
    has_all_runs = has_all_runs && (runs.size() < kRunsWorthSorting || !(rises && falls));
    if (has_all_runs) runs.push_back(run);
  }
  void add(const Sighting& other) {
    runs.insert(runs.end(), other.runs.begin(), other.runs.end());
    hull.add(other.hull);
    alignment |= other.alignment;
    has_all_runs = has_all_runs && other.has_all_runs;
  }
};

// Inspects all parts, calling `note(sighting of the part and access, access, run)`, and joins the sightings.
template <class Note>
std::vector<Sighting> survey(const Loop& loop, AccessSet wanted, Partition partition, const Team& team,
                             const Note& note) {
  std::vector<std::vector<Sighting>> parts(part_count(partition));
  const AccessSet inspected = inspected_accesses(loop);
  try_each(team, part_count(partition), [&](int part) {
    parts[part].resize(loop.access_count);
    const auto receive = [&](int access, Extent run) { note(parts[part][access], access, run); };
    std::array<Extent, kMaxAccesses> plain;
    const AccessSet known =
        find_plain_runs(loop, rows_of(partition, part), plain.data()) ? wanted & inspected : 0;
    for_each_access(known, [&](int access) { receive(access, plain[access]); });
    for_each_run(loop, wanted & ~known, rows_of(partition, part), receive);
  });
  for (std::size_t part = 1; part < parts.size(); ++part) {
    for_each_access(wanted, [&](int access) { parts[0][access].add(parts[part][access]); });
  }
  return std::move(parts[0]);
}

Cover cover_of(std::vector<Extent>& runs) {
  sort_and_join(runs);
  Cover cover;
  for (const Extent& run : runs) cover.append(run);
  return cover;
}

}  // namespace

void Cover::append(Extent extent) {
  Run* const last = runs_.empty() ? nullptr : &runs_.back();
  if (last != nullptr && last->width == extent.bytes() &&
      (last->count == 1 || extent.begin == last->begin + last->count * last->stride)) {
    last->stride = (extent.begin - last->begin) / last->count;
    ++last->count;
  } else {
    runs_.push_back({extent.begin, extent.bytes(), extent.bytes(), 1, size_});
  }
  size_ += extent.bytes();
}

Extent Cover::hull() const {
  return runs_.empty() ? Extent() : Extent(runs_.front().begin, runs_.back().end());
}

std::size_t Cover::offset_of(Address address) const {
  const auto run = std::ranges::upper_bound(runs_, address, {}, &Run::end);
  if (run == runs_.end()) return size_;
  const std::size_t distance = address - std::min(address, run->begin);
  return run->offset + distance / run->stride * run->width + std::min(distance % run->stride, run->width);
}

void Cover::list_pages(std::vector<Extent>& pages) const {
  const auto add = [&](Extent bytes) {
    const Extent next = pages_around(bytes);
    const bool continues =
        !pages.empty() && pages.back().begin <= next.begin && next.begin <= pages.back().end;
    continues ? pages.back().add(next) : pages.push_back(next);
  };
  for (const Run& run : runs_) {
    if (run.stride - run.width < page_bytes()) {
      add({run.begin, run.end()});
    } else {
      for (Address piece = run.begin; piece < run.end(); piece += run.stride) add({piece, piece + run.width});
    }
  }
}

Extent Cover::piece_from(std::size_t offset) const {
  const Run& run = *(std::ranges::upper_bound(runs_, offset, {}, &Run::offset) - 1);
  const Address piece = run.begin + (offset - run.offset) / run.width * run.stride;
  return {piece + (offset - run.offset) % run.width, piece + run.width};
}

const void* Cover::read(std::size_t offset, std::size_t bytes, std::byte* buffer) const {
  auto run = std::ranges::upper_bound(runs_, offset, {}, &Run::offset) - 1;
  std::size_t piece = run->count == 1 ? 0 : (offset - run->offset) / run->width;
  std::size_t skipped = offset - run->offset - piece * run->width;
  for (std::size_t done = 0; done < bytes; skipped = 0) {
    const auto* const first = pointer_to<const void>(run->begin + piece * run->stride + skipped);
    const std::size_t taken = std::min(bytes - done, run->width - skipped);
    if (taken == bytes) return first;
    std::memcpy(buffer + done, first, taken);
    done += taken;
    if (++piece == run->count) {
      ++run;
      piece = 0;
    }
  }
  return buffer;
}

std::vector<Cover> find_covers(const Loop& loop, AccessSet wanted, Partition partition, const Team& team,
                               long work) {
  std::vector<Sighting> first = survey(loop, wanted, partition, team,
                                       [](Sighting& seen, int /*access*/, Extent run) { seen.add(run); });

  std::vector<Cover> covers(loop.access_count);
  std::vector<std::optional<AddressMap>> maps(loop.access_count);
  AccessSet scattered = 0;
  for_each_access(wanted, [&](int access) {
    Sighting& seen = first[access];
    if (seen.has_all_runs) {
      covers[access] = cover_of(seen.runs);
    } else {
      scattered |= only(access);
      if (AddressMap::affordable(seen.hull, seen.alignment, work))
        maps[access].emplace(seen.hull, seen.alignment);
    }
  });
  if (scattered == 0) return covers;

  std::vector<Sighting> second =
      survey(loop, scattered, partition, team, [&](Sighting& seen, int access, Extent run) {
        if (maps[access]) return maps[access]->mark(run);
        add_run(seen.runs, run, kRunsWorthSorting);
      });
  for_each_access(scattered, [&](int access) {
    covers[access] = cover_of(second[access].runs);
    if (maps[access]) maps[access]->for_each_run([&](Extent run) { covers[access].append(run); });
  });
  return covers;
}

}  // namespace quartet::detail
