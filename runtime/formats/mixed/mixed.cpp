#include "runtime/formats/mixed/mixed.h"

#include <algorithm>
#include <atomic>
#include <new>

#include "runtime/formats/cost_model.h"
#include "runtime/formats/cuts.h"
#include "runtime/formats/mixed/zones.h"
#include "runtime/simd/buffer.h"
#include "runtime/simd/semiring.h"
#include "runtime/support/parts.h"

namespace quartet::formats::mixed {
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

class PackedMatrix final : public CutMatrix {
 public:
  PackedMatrix(const MatrixView& matrix, const Team& team) : parts_(team.threads()) {
    const std::vector<Zone> zones = plan_zones(matrix, find_zones(matrix));
    try_each(team, team.threads(), [&](std::int64_t part) {
      const long first = first_row_by_time(matrix, zones, part, team.threads());
      const long end = first_row_by_time(matrix, zones, part + 1, team.threads());
      for (const Zone& zone : zones) {
        const detail::Range rows = {std::max(first, zone.rows.first), std::min(end, zone.rows.end)};
        if (rows.size() > 0)
          parts_[part].push_back({rows, zone.best.format->pack(Excerpt(matrix, rows).view(), Team())});
      }
    });
    for (const auto& pieces : parts_) {
      for (const Piece& piece : pieces) list_strips(piece);
      cuts_.end_part();
    }
  }

  void multiply(std::int64_t strip, const void* source, void* results) const override {
    strips_[strip].packed->multiply(strips_[strip].number, source, results);
  }

  bool refresh(const MatrixView& matrix, const Team& team) override {
    std::atomic<bool> refreshed = true;
    try {
      try_each(team, std::ssize(parts_), [&](std::int64_t part) {
        for (const Piece& piece : parts_[part]) {
          if (!piece.packed->refresh(Excerpt(matrix, piece.rows).view(), Team())) refreshed = false;
        }
      });
    } catch (const std::bad_alloc&) {
      return false;
    }
    return refreshed;
  }

  std::size_t bytes() const override {
    std::size_t total = cuts_.bytes() + bytes_of(strips_);
    for (const auto& pieces : parts_) {
      for (const Piece& piece : pieces) total += piece.packed->bytes();
    }
    return total;
  }

 private:
  // The rows of one zone in one part.
  struct Piece {
    detail::Range rows;
    std::unique_ptr<Packed> packed;
  };
  struct Strip {
    const Packed* packed;
    std::int64_t number;
  };

  void list_strips(const Piece& piece) {
    const auto rows = piece.packed->strip_rows();
    for (std::int64_t strip = 0; strip + 1 < std::ssize(rows); ++strip) {
      strips_.push_back({piece.packed.get(), strip});
      cuts_.strip_rows.push_back(piece.rows.first + rows[strip + 1]);
    }
  }

  std::vector<std::vector<Piece>> parts_;
  std::vector<Strip> strips_;
};

Cost estimate(const MatrixView& matrix, int /*threads*/) {
  const std::vector<std::int64_t> starts = find_zones(matrix);
  // One zone is left to the format that suits it, which need not be forecast twice.
  if (starts.size() == 2) return unpromising_cost(matrix);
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
  return std::make_unique<PackedMatrix>(matrix, team);
}

}  // namespace

Format format() {
  return {.name = "mixed", .supports = simd::is_defined, .estimate = estimate, .pack = pack};
}

}  // namespace quartet::formats::mixed
