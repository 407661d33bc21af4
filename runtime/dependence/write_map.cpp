#include "runtime/dependence/write_map.h"

#include <algorithm>
#include <bit>

namespace quartet::detail {

WriteMap::WriteMap(std::vector<Run> runs) {
  const auto begin_of = [](const Run& run) { return run.bytes.begin; };
  if (!std::ranges::is_sorted(runs, {}, begin_of)) std::ranges::sort(runs, {}, begin_of);
  runs_.reserve(runs.size());
  for (const Run& run : runs) {
    if (run.bytes.empty()) continue;
    hull_.add(run.bytes);
    if (runs_.empty() || !run.bytes.overlaps(runs_.back().bytes)) {
      runs_.push_back(run);
    } else {
      runs_.back().bytes.add(run.bytes);
      if (runs_.back().owner == run.owner) continue;
      runs_.back().owner = kSeveral;
      is_shared_ = true;
    }
  }
  if (runs_.empty()) return;
  bucket_shift_ = std::min<int>(std::bit_width(hull_.bytes() / runs_.size()), 63);
  for (std::size_t run = 0; run < runs_.size(); ++run)
    first_runs_.resize(((runs_[run].bytes.end - 1 - hull_.begin) >> bucket_shift_) + 1, run);
  first_runs_.push_back(runs_.size() - 1);
}

WriteMap::WriteMap(std::vector<AddressMap> of_owners)
    : marks_(std::move(of_owners)), any_(marks_.front().words().size()), several_(any_.size()) {
  for (const AddressMap& own : marks_) {
    for (std::size_t word = 0; word < any_.size(); ++word) {
      several_[word] |= any_[word] & own.words()[word];
      any_[word] |= own.words()[word];
    }
  }
  is_shared_ = std::ranges::any_of(several_, std::identity());
}

bool WriteMap::is_written(Extent touched, long except_by) const {
  if (!marks_.empty()) {
    std::uint64_t found = 0;
    marks_.front().for_each_word(touched, [&](std::size_t word, std::uint64_t bits) {
      found |=
          bits & (several_[word] | (any_[word] & ~(except_by >= 0 ? marks_[except_by].words()[word] : 0)));
    });
    return found != 0;
  }
  if (!touched.overlaps(hull_)) return false;
  const std::size_t bucket = (std::max(touched.begin, hull_.begin) - hull_.begin) >> bucket_shift_;
  auto run =
      std::ranges::upper_bound(runs_.begin() + first_runs_[bucket], runs_.begin() + first_runs_[bucket + 1],
                               touched.begin, {}, [](const Run& each) { return each.bytes.end; });
  for (; run != runs_.end() && run->bytes.overlaps(touched); ++run)
    if (run->owner != except_by) return true;
  return false;
}

bool WriteMap::conflicts(const Loop& loop, std::span<const Hazard> hazards, Range rows, long owner) const {
  constexpr long kNobody = -3;
  AccessSet others = 0, strict = 0;
  for (const Hazard& hazard : hazards) {
    others |= only(hazard.other);
    strict |= hazard.strict ? only(hazard.other) : 0;
  }
  if (others == 0) return false;
  bool found = false;
  const long step = owner == kEachRow ? 1 : rows.size();
  for (long row = rows.first; row < rows.end && !found; row += step) {
    const long own = owner == kEachRow ? row : owner;
    for_each_run(loop, others, {row, row + step}, [&](int access, Extent run) {
      found = found || is_written(run, (strict & only(access)) != 0 ? kNobody : own);
    });
  }
  return found;
}

}  // namespace quartet::detail
