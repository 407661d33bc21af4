// What every registered format must do. A new format is tested here as soon as it is in the registry.
#include <algorithm>
#include <cmath>

#include "gtest/gtest.h"
#include "quartet/openmp.h"
#include "runtime/formats/cost_model.h"
#include "runtime/simd/isa.h"
#include "testsuite/unit/formats/problem.h"
#include "testsuite/unit/formats/property.h"

namespace quartet::formats {

std::ostream& operator<<(std::ostream& out, const Format& format) { return out << format.name; }

}  // namespace quartet::formats

namespace quartet::test {
namespace {

using formats::Format;

// Asks for `threads` and gets one, as inside another parallel region.
Team short_team(int threads) {
  return {threads, [](int /*threads*/, Team::Task task, const void* context) { task(context, 0, 1); }};
}

testing::AssertionResult solves(const Format& format, const Problem& problem, const Team& team,
                                simd::Isa isa) {
  const simd::ScopedIsa scope(isa);
  const auto packed = format.pack(problem.view(), team);
  if (std::ssize(packed->part_strips()) != team.threads() + 1) {
    return testing::AssertionFailure() << "there is not one part for each thread";
  }
  return problem.is_solved_by(*packed) << " (" << simd::name(isa) << ", " << team.threads() << " threads)";
}

class EveryShape : public testing::TestWithParam<std::tuple<Format, Shape>> {
 protected:
  const Format format_ = std::get<Format>(GetParam());
  const Pattern pattern_ = std::get<Shape>(GetParam()).make();
};

TEST_P(EveryShape, MatchesThePlainLoopInEveryAlgebra) {
  // Only small shapes can afford every kind of values in every algebra; the others take the kinds in turn.
  const bool is_small = pattern_.column.size() < 4000 && pattern_.columns < 4000;
  std::size_t turn = 0;
  for (const auto [scalar, semiring] : supported_algebras(format_)) {
    const std::span<const Values> kinds = kAllValues;
    for (const Values values : is_small ? kinds : kinds.subspan(turn++ % kinds.size(), 1)) {
      const auto problem = Problem::make(pattern_, scalar, semiring, values);
      for (const simd::Isa isa : simd::supported_isas()) {
        ASSERT_TRUE(solves(format_, *problem, Team(), isa))
            << "scalar " << int(scalar) << ", semiring " << int(semiring) << ", values " << int(values);
      }
      ASSERT_TRUE(problem->is_solved_by_flat(format_, Team()))
          << "scalar " << int(scalar) << ", semiring " << int(semiring) << ", values " << int(values);
    }
  }
}

TEST_P(EveryShape, MatchesThePlainLoopOnEveryTeam) {
  const auto problem = Problem::make(pattern_, Scalar::float64, Semiring::plus_times, Values::fractions);
  for (const Team& team : {openmp_team(2), openmp_team(3), short_team(7)}) {
    EXPECT_TRUE(solves(format_, *problem, team, simd::active_isa()));
    EXPECT_TRUE(problem->is_solved_by_flat(format_, team));
  }
}

TEST_P(EveryShape, HasAFiniteEstimate) {
  const auto problem = Problem::make(pattern_, Scalar::float64, Semiring::plus_times, Values::fractions);
  const formats::Cost cost = format_.estimate(problem->view(), 2);
  EXPECT_TRUE(std::isfinite(cost.pack) && cost.pack > 0) << cost.pack;
  EXPECT_TRUE(std::isfinite(cost.run) && cost.run > 0) << cost.run;
}

INSTANTIATE_TEST_SUITE_P(Formats, EveryShape,
                         testing::Combine(testing::ValuesIn(formats::packed_formats().begin(),
                                                            formats::packed_formats().end()),
                                          testing::ValuesIn(edge_shapes().begin(), edge_shapes().end())),
                         [](const auto& info) {
                           return std::string(std::get<Format>(info.param).name) + "_" +
                                  std::get<Shape>(info.param).name;
                         });

class EveryFormat : public testing::TestWithParam<Format> {
 protected:
  const Format format_ = GetParam();
};

TEST_P(EveryFormat, MatchesThePlainLoopOnRandomMatrices) {
  expect_always([&] {
    const auto columns = *rc::gen::element(1, 7, 300, 70000, 400000);
    const auto rows = *rc::gen::scale(
        0.6, rc::gen::container<std::vector<std::vector<int>>>(
                 rc::gen::container<std::vector<int>>(rc::gen::resize(100, rc::gen::inRange(0, columns)))));
    const Pattern pattern = make_pattern(
        std::ssize(rows), columns, [&](auto row) { return std::ssize(rows[row]); },
        [&](auto row, auto entry) { return rows[row][entry]; });
    const auto pick = [](const auto& choices) {
      return choices[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, std::size(choices)))];
    };
    const Arithmetic algebra = pick(supported_algebras(format_));
    const auto problem = Problem::make(pattern, algebra.scalar, algebra.semiring, pick(kAllValues));
    const auto result =
        solves(format_, *problem, short_team(*rc::gen::inRange(1, 6)), pick(simd::supported_isas()));
    if (!result) RC_FAIL(result.message());
  });
}

TEST_P(EveryFormat, TakesNewValuesOrAsksToBePackedAgain) {
  for (const Pattern& pattern : {power_law(200, 150, 5), power_law(3000, 200000, 4)}) {
    const auto first = Problem::make(pattern, Scalar::float64, Semiring::plus_times, Values::same);
    auto packed = format_.pack(first->view(), openmp_team(2));
    for (const Values values :
         {Values::fractions, Values::special, Values::few, Values::integers, Values::same}) {
      const auto next = Problem::make(pattern, Scalar::float64, Semiring::plus_times, values);
      if (!packed->refresh(next->view(), openmp_team(3))) packed = format_.pack(next->view(), openmp_team(2));
      EXPECT_TRUE(next->is_solved_by(*packed)) << "values " << int(values);
    }
  }
}

// Large enough for what a format does only once a matrix outgrows the caches.
Pattern large_graph() { return power_law(100000, 200000, 17); }

TEST_P(EveryFormat, HandlesALargeGraph) {
  const Pattern pattern = large_graph();
  const auto problem = Problem::make(pattern, Scalar::float64, Semiring::plus_times, Values::few);
  EXPECT_TRUE(problem->is_solved_by(*format_.pack(problem->view(), openmp_team(2))));
}

// `auto` budgets memory by these forecasts. That of `mixed` is tested on a matrix with zones.
TEST(Formats, HandleALargeGraphInTheBytesTheyForecast) {
  const Pattern pattern = large_graph();
  for (const Values values : {Values::few, Values::fractions}) {
    const auto problem = Problem::make(pattern, Scalar::float64, Semiring::plus_times, values);
    for (const char* name : {"regu2d", "dag", "blocks", "slices"}) {
      const Format& format = *formats::find_format(name);
      const auto packed = format.pack(problem->view(), openmp_team(2));
      EXPECT_TRUE(problem->is_solved_by(*packed)) << name;
      EXPECT_TRUE(problem->is_solved_by_flat(format, openmp_team(2))) << name;
      const auto forecast = static_cast<double>(format.estimate(problem->view(), 2).bytes);
      EXPECT_NEAR(static_cast<double>(packed->bytes()) / forecast, 1, 0.35) << name;
    }
    EXPECT_EQ(formats::cheapest_format(problem->view(), 2).format->name, "regu2d");
    EXPECT_EQ(formats::cheapest_format(problem->view(), 2, Target::device).format->name, "slices");
  }
}

TEST(Formats, HaveEveryNameAndAllButOneKeepACopy) {
  for (const std::string_view name : kFormatNames) {
    const Format* const format = formats::find_format(name);
    ASSERT_NE(format, nullptr) << name;
    EXPECT_EQ(format->keeps_copy(), name != "csr");
    EXPECT_EQ(format->keeps_copy(), keeps_copy(name));
    EXPECT_EQ(std::ranges::count(formats::packed_formats(), name, &Format::name),
              format->keeps_copy() ? 1 : 0);
  }
  EXPECT_EQ(formats::find_format("auto"), nullptr);
}

INSTANTIATE_TEST_SUITE_P(Formats, EveryFormat,
                         testing::ValuesIn(formats::packed_formats().begin(),
                                           formats::packed_formats().end()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace quartet::test
