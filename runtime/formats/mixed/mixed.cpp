// mixed: each zone of rows in the format that suits it.
#include "runtime/formats/by_part.h"
#include "runtime/formats/cost_model.h"
#include "runtime/formats/mixed/zones.h"
#include "runtime/simd/buffer.h"

namespace quartet::formats {
namespace mixed {
namespace {

// Threads are balanced by forecasts, which are rough, so a mixture must promise more than one format does.
constexpr double kImbalance = 1.1;

// Some rows as a matrix of their own.
class Excerpt {
 public:
  Excerpt(const MatrixView& whole, detail::Range rows) : offsets_(rows.size() + 1), view_(whole) {
    const std::int64_t first = whole.offsets[rows.first];
    std::ranges::transform(whole.offsets.subspan(rows.first, offsets_.size()), offsets_.data(),
                           [first](std::int64_t offset) { return offset - first; });
    view_.rows = rows.size();
    view_.offsets = offsets_.span();
    view_.column = whole.column.subspan(first, view_.offsets.back());
    if (whole.values != nullptr)
      view_.values = static_cast<const std::byte*>(whole.values) + first * scalar_bytes(whole.scalar);
    view_.diagonal += rows.first;
    // Below 1 even for all the rows.
    view_.share *= static_cast<double>(view_.column.size()) / static_cast<double>(whole.column.size() + 1);
  }

  const MatrixView& view() const { return view_; }

 private:
  simd::Buffer<std::int64_t> offsets_;
  MatrixView view_;
};

struct Zone {
  detail::Range rows;
  Candidate best;
  double csr_time;

  double run_time() const { return best.cost.run * csr_time; }
};

std::vector<Zone> plan_zones(const MatrixView& matrix, std::span<const std::int64_t> starts) {
  std::vector<Zone> zones;
  for (std::size_t k = 0; k + 1 < starts.size(); ++k) {
    const Excerpt excerpt(matrix, {starts[k], starts[k + 1]});
    zones.push_back({{starts[k], starts[k + 1]},
                     cheapest_format(excerpt.view(), 1),
                     csr_time(excerpt.view(), survey(excerpt.view()))});
  }
  return zones;
}

// Parts have equal forecast times.
std::int64_t first_row_by_time(const MatrixView& matrix, std::span<const Zone> zones, std::int64_t part,
                               int parts) {
  constexpr int kSteps = 1 << 12;
  double time = 0;
  for (const Zone& zone : zones) time += zone.run_time();
  time *= static_cast<double>(part) / parts;
  for (const Zone& zone : zones) {
    if (time < zone.run_time() && part < parts) {
      const auto offsets = matrix.offsets.subspan(zone.rows.first, zone.rows.size() + 1);
      const auto step = static_cast<int>(kSteps * time / zone.run_time());
      return zone.rows.first + first_row_of_part(offsets, kRowWeight, step, kSteps);
    }
    time -= zone.run_time();
  }
  return matrix.rows;
}

// Has a copy of its rows in each zone.
class Part {
 public:
  Part(const MatrixView& matrix, detail::Range own, std::span<const Zone> zones) {
    for (const Zone& zone : zones) {
      const detail::Range rows = {std::max(own.first, zone.rows.first), std::min(own.end, zone.rows.end)};
      if (rows.size() <= 0) continue;
      copies_.push_back({rows, zone.best.format->pack(Excerpt(matrix, rows).view(), Team())});
      const Packed* const packed = copies_.back().packed.get();
      for (std::int64_t strip = 0; strip < packed->part_strips().back(); ++strip)
        strips_.push_back({packed, strip});
    }
  }

  void list_strips(std::vector<std::int64_t>& rows) const {
    for (const Copy& copy : copies_) {
      for (const std::int64_t end : copy.packed->strip_rows().subspan(1))
        rows.push_back(copy.rows.first + end);
    }
  }

  void multiply(std::size_t strip, const void* source, void* results) const {
    strips_[strip].packed->multiply(strips_[strip].number, source, results);
  }

  bool take_values(const MatrixView& matrix) {
    return std::ranges::all_of(copies_, [&](const Copy& copy) {
      return copy.packed->refresh(Excerpt(matrix, copy.rows).view(), Team());
    });
  }

  void flatten(FlatCopy& flat) const {
    for (const Copy& copy : copies_) copy.packed->flatten(flat);
  }

  std::size_t bytes() const {
    std::size_t total = bytes_of(strips_);
    for (const Copy& copy : copies_) total += copy.packed->bytes();
    return total;
  }

 private:
  struct Copy {
    detail::Range rows;
    std::unique_ptr<Packed> packed;
  };
  struct Strip {
    const Packed* packed;
    std::int64_t number;
  };

  std::vector<Copy> copies_;
  std::vector<Strip> strips_;
};

Cost estimate(const MatrixView& matrix, int threads) {
  const std::vector<std::int64_t> starts = find_zones(matrix);
  // One zone is left to the format that suits it, which need not be forecast twice.
  if (starts.size() == 2) return unpromising_cost(matrix, threads);
  const double csr = csr_time(matrix, survey(matrix));
  Cost cost = {.pack = 0, .run = 0};
  for (const Zone& zone : plan_zones(matrix, starts)) {
    cost.pack += zone.best.cost.pack * zone.csr_time / csr;
    cost.run += kImbalance * zone.run_time() / csr;
    cost.bytes += zone.best.cost.bytes;
  }
  return cost;
}

std::unique_ptr<Packed> pack(const MatrixView& matrix, const Team& team) {
  const std::vector<Zone> zones = plan_zones(matrix, find_zones(matrix));
  const auto first_row = [&](std::int64_t part) {
    return first_row_by_time(matrix, zones, part, team.threads());
  };
  return std::make_unique<PackedByPart<Part>>(matrix, team, first_row, zones);
}

}  // namespace
}  // namespace mixed

Format mixed_format() { return {mixed::pack, mixed::estimate}; }

}  // namespace quartet::formats
