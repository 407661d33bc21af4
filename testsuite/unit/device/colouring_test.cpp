// The x86-64 device runs a warp's lanes in turn, so only this shows that no two of them would race.
#include "runtime/device/colouring.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace quartet::detail {
namespace {

using Targets = std::vector<std::vector<std::size_t>>;

ColouredRows colour(const Targets& targets, std::size_t elements) {
  return colour_rows(std::ssize(targets), elements, [&](long row, std::vector<std::size_t>& listed) {
    listed.insert(listed.end(), targets[row].begin(), targets[row].end());
  });
}

// Each row runs once. In a colour an element belongs to one item, and in a phase to one row.
void expect_no_race(const Targets& targets, const ColouredRows& found) {
  std::vector<int> runs(targets.size());
  for (std::size_t colour = 0; colour + 1 < found.colours.size(); ++colour) {
    std::map<std::size_t, std::size_t> items;
    std::map<std::pair<std::size_t, int>, std::size_t> rows;
    for (long place = found.colours[colour]; place < found.colours[colour + 1]; ++place) {
      const auto [item, phases] = found.items[place];
      const std::size_t first = std::size_t{item} * device::kLanes;
      for (std::size_t row = first; row < std::min(targets.size(), first + device::kLanes); ++row) {
        runs[row] += found.phases[row] < phases;
        for (const std::size_t element : targets[row]) {
          ASSERT_EQ(items.emplace(element, item).first->second, item);
          ASSERT_EQ(rows.emplace(std::pair(element, found.phases[row]), row).first->second, row);
        }
      }
    }
  }
  EXPECT_EQ(runs, std::vector<int>(targets.size(), 1));
}

TEST(Colouring, RandomRowsNeverRace) {
  std::mt19937 random(1);
  for (const std::size_t elements : {1, 2, 40, 3000}) {
    for (const std::size_t rows : {1, 31, 32, 33, 2500}) {
      Targets targets(rows);
      for (auto& own : targets)
        std::generate_n(std::back_inserter(own), random() % 4, [&] { return random() % elements; });
      expect_no_race(targets, colour(targets, elements));
    }
  }
}

TEST(Colouring, APathNeedsTwoColoursAndTwoPhases) {
  Targets targets(1000);
  for (std::size_t face = 0; face < targets.size(); ++face) targets[face] = {face, face + 1};
  const ColouredRows found = colour(targets, targets.size() + 1);
  EXPECT_EQ(found.colours, (std::vector<long>{0, 16, 32}));
  EXPECT_EQ(std::ranges::max(found.phases), 1);
}

TEST(Colouring, GivesUpPast256Colours) {
  EXPECT_EQ(colour(Targets(256 * device::kLanes, {0}), 1).colours.size(), 257);
  EXPECT_TRUE(colour(Targets(256 * device::kLanes + 1, {0}), 1).colours.empty());
}

}  // namespace
}  // namespace quartet::detail
