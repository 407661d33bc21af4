// A copy whose parts share nothing, so that each thread packs, refreshes and multiplies its own.
#pragma once

#include <atomic>

#include "runtime/formats/flat_copy.h"
#include "runtime/support/parts.h"

namespace quartet::formats {

// A Part has the functions of a Packed, with no team and with strips that count from its first. Its
// list_strips(rows) appends the end of each.
template <class Part>
class PackedByPart final : public Packed {
 public:
  // Makes each Part(matrix, rows, arguments...). Its rows start at `first_row(part)`.
  template <class FirstRow, class... Arguments>
  PackedByPart(const MatrixView& matrix, const Team& team, const FirstRow& first_row,
               const Arguments&... arguments)
      : parts_(team.threads()) {
    try_each(team, team.threads(), [&](std::int64_t part) {
      parts_[part] =
          std::make_unique<Part>(matrix, detail::Range{first_row(part), first_row(part + 1)}, arguments...);
    });
    for (const auto& part : parts_) {
      part->list_strips(partition_.strip_rows);
      partition_.end_part();
    }
  }

  void multiply(std::int64_t strip, const void* source, void* results) const override {
    const auto first = std::ranges::upper_bound(partition_.part_strips, strip) - 1;
    parts_[first - partition_.part_strips.begin()]->multiply(strip - *first, source, results);
  }

  void flatten(FlatCopy& flat) const override {
    for (const auto& part : parts_) part->flatten(flat);
  }

  std::size_t bytes() const override {
    std::size_t total = partition_.bytes();
    for (const auto& part : parts_) total += part->bytes();
    return total;
  }

 private:
  bool take_values(const MatrixView& matrix, const Team& team) override {
    std::atomic<bool> all_took = true;
    try_each(team, std::ssize(parts_), [&](std::int64_t part) {
      if (!parts_[part]->take_values(matrix)) all_took = false;
    });
    return all_took;
  }

  std::vector<std::unique_ptr<Part>> parts_;
};

}  // namespace quartet::formats
