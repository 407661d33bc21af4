#include "runtime/formats/mixed/zones.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace quartet::formats::mixed {
namespace {

// Each zone costs a forecast for every format, so only large matrices have several, and none is small.
constexpr std::size_t kLeastEntries = 1 << 18;
constexpr int kPatches = 32;
constexpr int kPatchesInAZone = 4;

constexpr std::int64_t kPatchRows = 16;
constexpr std::int64_t kEntriesCompared = 8;

// How a row usually follows from the one before.
enum class Texture : std::uint8_t { irregular, moved_on, repeated };

Texture texture_at(const MatrixView& matrix, std::int64_t first_row) {
  int moved_on = 0;
  int repeated = 0;
  for (std::int64_t row = first_row; row < std::min(first_row + kPatchRows, matrix.rows - 1); ++row) {
    const std::int64_t length = matrix.offsets[row + 1] - matrix.offsets[row];
    if (length == 0 || matrix.offsets[row + 2] - matrix.offsets[row + 1] != length) continue;
    const auto before = matrix.column.subspan(matrix.offsets[row], std::min(length, kEntriesCompared));
    const auto after = matrix.column.subspan(matrix.offsets[row + 1], before.size());
    moved_on += std::ranges::equal(before, after, [](auto a, auto b) { return a + 1 == b; }) ? 1 : 0;
    repeated += std::ranges::equal(before, after) ? 1 : 0;
  }
  // Of nodes with two rows, only every second row is repeated.
  if (3 * repeated > kPatchRows) return Texture::repeated;
  return 2 * moved_on > kPatchRows ? Texture::moved_on : Texture::irregular;
}

// About the first row after `before` that has the texture of `after`.
std::int64_t find_change(const MatrixView& matrix, std::int64_t before, std::int64_t after) {
  const Texture texture = texture_at(matrix, after);
  while (after - before > kPatchRows) {
    const std::int64_t middle = std::midpoint(before, after);
    (texture_at(matrix, middle) == texture ? after : before) = middle;
  }
  return after;
}

}  // namespace

std::vector<std::int64_t> find_zones(const MatrixView& matrix) {
  if (matrix.column.size() < kLeastEntries || matrix.share < 1) return {0, matrix.rows};
  std::array<std::int64_t, kPatches> rows;
  std::array<Texture, kPatches> textures;
  for (int k = 0; k < kPatches; ++k) {
    rows[k] = first_row_of_part(matrix.offsets, kRowWeight, 2 * k + 1, 2 * kPatches);
    textures[k] = texture_at(matrix, rows[k]);
  }
  std::vector<std::int64_t> starts = {0};
  const Texture* present = nullptr;
  for (int k = 0; k + kPatchesInAZone <= kPatches; ++k) {
    const bool lasts =
        std::ranges::count(std::span(textures).subspan(k, kPatchesInAZone), textures[k]) == kPatchesInAZone;
    if (!lasts || (present != nullptr && *present == textures[k])) continue;
    if (present != nullptr) starts.push_back(find_change(matrix, rows[k - 1], rows[k]));
    present = &textures[k];
  }
  starts.push_back(matrix.rows);
  return starts;
}

}  // namespace quartet::formats::mixed
