// The parts of the ranks' back end that send nothing.
#include <gtest/gtest.h>

#include <array>
#include <numeric>
#include <random>

#include "runtime/ranks/forecast.h"
#include "runtime/ranks/ownership.h"

namespace quartet::detail::ranks {
namespace {

TEST(Ownership, AgreesWithAnOwnerForEachByte) {
  constexpr Address kBytes = 64;
  constexpr int kRanks = 3, kNobody = -1;
  std::mt19937 random(1);
  Ownership owners;
  std::vector<int> wanted(kBytes, kNobody);
  for (int round = 0; round < 500; ++round) {
    if (round % 5 == 0) {
      owners.clear();
      std::ranges::fill(wanted, kNobody);
    }
    std::array<Address, 2 * kRanks> ends = {};
    std::ranges::generate(ends, [&] { return random() % kBytes; });
    std::ranges::sort(ends);
    std::vector<Extent> extents;
    for (std::size_t end = 0; end < ends.size(); end += 2) extents.emplace_back(ends[end], ends[end + 1]);
    std::ranges::shuffle(extents, random);
    owners.give(extents);
    for (int rank = 0; rank < kRanks; ++rank)
      std::fill_n(&wanted[extents[rank].begin], extents[rank].bytes(), rank);

    std::vector<int> found(kBytes, kNobody);
    owners.for_each_in({Address{0}, kBytes},
                       [&](Extent part, int owner) { std::fill_n(&found[part.begin], part.bytes(), owner); });
    ASSERT_EQ(found, wanted);
    ASSERT_TRUE(owners.serves(extents));
  }
}

TEST(Ownership, SignatureDependsOnlyOnDistances) {
  const auto signature = [](Address origin, Address cut) {
    Ownership owners;
    owners.give(std::array{Extent(origin, origin + cut), Extent(origin + cut, origin + 80)});
    return owners.signature({origin, origin + 80}, origin);
  };
  EXPECT_EQ(signature(1000, 40), signature(5000, 40));
  EXPECT_NE(signature(1000, 40), signature(1000, 48));
}

// A full matrix, on which a mesh halves the messages of 16 ranks.
TEST(Forecast, CountsTheElementsAndPartnersOfABlock) {
  constexpr long kSide = 32;
  constexpr int kRanks = 16;
  std::vector<std::int64_t> offsets;
  std::vector<std::uint32_t> columns;
  for (long row = 0; row <= kSide; ++row) offsets.push_back(row * kSide);
  for (long entry = 0; entry < kSide * kSide; ++entry) columns.push_back(entry % kSide);
  std::vector<long> partition;
  for (long rank = 0; rank <= kRanks; ++rank) partition.push_back(2 * rank);
  const formats::MatrixView view = {.rows = kSide, .columns = kSide, .offsets = offsets, .column = columns};

  const Forecast as_rows = forecast({view}, partition, Mesh::of(kRanks, 1), 1);
  EXPECT_EQ(std::tie(as_rows.entries, as_rows.elements, as_rows.messages), std::tuple(64, 30, 15));
  const Forecast as_mesh = forecast({view}, partition, square_mesh(kRanks), 1);
  EXPECT_EQ(std::tie(as_mesh.entries, as_mesh.elements, as_mesh.messages), std::tuple(64, 8 + 6, 4 + 3));
  EXPECT_TRUE(is_clearly_faster({&as_mesh, 1}, {&as_rows, 1}));
  EXPECT_FALSE(is_clearly_faster({&as_rows, 1}, {&as_rows, 1}));
}

}  // namespace
}  // namespace quartet::detail::ranks
