// Sweeps run by dependence levels give exactly what the loop gives in its own order.
#include "runtime/plans/sweep.h"

#include <atomic>
#include <thread>

#include "runtime/engine/adapt.h"
#include "runtime/simd/isa.h"
#include "runtime/threads/sweep_run.h"
#include "testsuite/unit/engine/described.h"

namespace quartet::test {
namespace {

using SweepTest = Engine;
using detail::LevelShape;

Site own_site = {"sweep.cpp", 1, Shape::sparse, nullptr, "a sweep", 0};
std::atomic<long> inspected_rows;

void plain_sweep(const Csr& a, int step, Vec& x) {
  for (int i = step > 0 ? 0 : a.rows - 1; i >= 0 && i < a.rows; i += step) {
    double s = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * x[a.col[j]];
    x[i] = tame(s + x[i]);
  }
}

// Where the engine declines the loop, `otherwise(loop)` must run it.
template <class Otherwise>
void sweep(const Csr& a, int step, Vec& x, const Otherwise& otherwise) {
  Forall loop(own_site, step > 0 ? Rows::below(0, a.rows, 1) : Rows::down_to(a.rows - 1, 0, -1));
  add_accesses(loop,
               {strided("x", Use::write, at(x, loop.first()), at(x, loop.last())),
                within("x", Use::read, extent(x)).in_source(), row_access(a), col_access(a), val_access(a)});
  const auto inspect = [&](long i, auto& q) {
    ++inspected_rows;
    inspect_row(a, x.data(), i, q);
  };
  const auto offsets = [&](long i) { return a.row[i]; };
  const auto body = [&](auto& strip) {
    for (int k = 0; k < strip.size(); ++k) {
      const int i = strip.template counter<int>(k, step);
      x[i] = tame(row_sum(strip, k, a, i, x.data()) + x[i]);
    }
  };
  loop.inspector(inspect);
  loop.key(5, at(a.row, 0), at(a.col, 0), at(a.val, 0));
  loop.offsets(offsets);
  loop.gather<double>(Semiring::plus_times, at(x, 0));
  if (!loop.run<kOrdered>(ProductOf<double>(), body))
    otherwise(detail::adapt_to_caller(loop, openmp_threads(3, false)));
}

detail::Hazards hazards_of(const detail::Loop& loop) {
  return detail::find_hazards(loop, {.parallel = true}, std::pmr::new_delete_resource());
}

detail::Levels levels_of(const detail::Loop& loop, long work, LevelShape shape, int threads) {
  const detail::Footprint footprint(loop, nullptr, std::pmr::new_delete_resource());
  return detail::find_levels(loop, hazards_of(loop), footprint, work, shape,
                             loop.caller.team.at_most(threads))
      .value();
}

enum class Copy { none, whole, split };

// Whatever the forecast would say. A large `work` makes for many small blocks.
void run_by_levels(const detail::Loop& loop, long work, int threads, Copy copy) {
  const auto writers = detail::Writers::of(loop, hazards_of(loop));
  ASSERT_TRUE(writers);
  const bool packed = copy != Copy::none;
  detail::Sweep planned(levels_of(loop, work, packed ? LevelShape::wide : LevelShape::narrow, threads),
                        threads, packed, copy == Copy::split ? writers : std::nullopt, 1);
  detail::RunRecord record;
  const std::array partition = {0L, loop.rows.count};
  if (packed) planned.pack({loop, partition, Team(), work, record});
  detail::run_sweep(detail::LoopTeam(loop), planned, nullptr);
}

TEST_F(SweepTest, LevelsKeepEveryDependence) {
  const bool has_kernel = simd::active_isa() != simd::Isa::baseline;
  for (const Csr& a : {stencil(17), irregular(6007, 1)}) {
    Vec x = numbers(a.rows, 1), expected = x;
    for (const int step : {1, -1}) {
      // The last is more than the team has.
      for (const int threads : {1, 2, 3, 4}) {
        for (const Copy copy : {Copy::none, Copy::whole, has_kernel ? Copy::split : Copy::whole}) {
          sweep(a, step, x,
                [&](const detail::Loop& loop) { run_by_levels(loop, 200L * a.rows, threads, copy); });
          plain_sweep(a, step, expected);
          ASSERT_TRUE(same(x, expected)) << step << " " << threads << " " << static_cast<int>(copy);
        }
      }
    }
  }
}

// The most hostile order that the waits allow: always the latest block that can move.
void run_latest_first(const detail::Loop& loop, const detail::Levels& levels) {
  std::vector<bool> done(levels.steps.size());  // by step number plus one
  done[0] = true;
  for (long block = levels.block_count() - 1; block >= 0; --block) {
    auto [step, end] = levels.steps_of(block);
    while (step < end && done[step + 1]) ++step;
    const detail::Levels::Step& own = levels.steps[step];
    if (step == end || !done[own.wait] || !done[levels.blocks[own.far_wait].first_step]) continue;
    detail::StripData strip = {};
    strip.size = static_cast<int>(levels.rows_of_step(step).size());
    strip.listed_rows = levels.rows_of_step(step).data();
    loop.listed.in_place(loop.body, &strip);
    done[step + 1] = true;
    block = levels.block_count();
  }
}

// The 7-point stencil on a cube, whose lines do not run on into each other.
Csr cube(int width) {
  Csr a;
  for (int i = 0; i < width * width * width; ++i) {
    for (const int stride : {width * width, width, 1}) {
      if (i / stride % width > 0) a.add(i - stride, 1);
      if (i / stride % width < width - 1) a.add(i + stride, -1);
    }
    a.end_row();
  }
  return a;
}

TEST_F(SweepTest, WaitsAloneAreEnoughWithAThreadForEachBlock) {
  for (const Csr& a : {irregular(5000, 2), stencil(17), cube(26)}) {
    Vec x = numbers(a.rows, 1), expected = x;
    for (const LevelShape shape : {LevelShape::wide, LevelShape::narrow}) {
      for (const int threads : {1, 2, 3}) {
        sweep(a, 1, x, [&](const detail::Loop& loop) {
          const detail::Levels levels =
              levels_of(loop, (a.rows > 5000 ? 100L : 400L) * a.rows, shape, threads);
          EXPECT_GT(levels.block_count(), threads * 3);
          run_latest_first(loop, levels);
        });
        plain_sweep(a, 1, expected);
        ASSERT_TRUE(same(x, expected)) << a.rows << " " << threads;
      }
    }
  }
}

TEST_F(SweepTest, TwoThreadsEachKeepToTheirHalfOfEveryPlane) {
  constexpr int kWidth = 40, kPlane = kWidth * kWidth;
  const Csr a = cube(kWidth);
  Vec x(a.rows);
  sweep(a, 1, x, [&](const detail::Loop& loop) {
    const detail::Levels levels = levels_of(loop, 11L * a.rows, LevelShape::narrow, 2);
    // The first plane shows how long they are.
    ASSERT_EQ(levels.block_count(), 2 * kWidth - 1);
    for (long block = 1; block < levels.block_count(); ++block)
      EXPECT_EQ(levels.blocks[block].first_row, (block + 1) * kPlane / 2);
    EXPECT_TRUE(std::ranges::is_sorted(levels.rows));
  });
}

TEST_F(SweepTest, ValuesThatChangeInEveryRunLeaveTheLevelsInPlace) {
  if (std::thread::hardware_concurrency() < 2) GTEST_SKIP() << "levels in place need two processors to pay";
  Csr a = cube(40);
  Vec x = numbers(a.rows, 1), expected = x;
  for (int run = 0; run < 60; ++run) {
    for (double& value : a.val) value = -value;
    sweep(a, -1, x, [&](const detail::Loop& /*loop*/) { plain_sweep(a, -1, x); });
    plain_sweep(a, -1, expected);
    ASSERT_TRUE(same(x, expected));
  }
  EXPECT_GT(reported("runs", "\"levels\""), 15);
  EXPECT_EQ(reported("packs"), 0);
}

TEST_F(SweepTest, ALongHoldRunsALargeGridByLevelsAndKeepsThemForNewValues) {
  if (simd::active_isa() == simd::Isa::baseline) GTEST_SKIP() << "levels need a SIMD kernel to pay";
  detail::settings().format = "regu2d";
  Csr a = stencil(60);
  Vec x = numbers(a.rows, 1), expected = x;
  const Hold hold;
  for (const bool check : {false, true}) {
    detail::settings().check = check;
    sweep(a, 1, x, [&](const detail::Loop& /*loop*/) { plain_sweep(a, 1, x); });
    plain_sweep(a, 1, expected);
    ASSERT_TRUE(same(x, expected));
    a.val[12345] = 3;
    changed(a.val);
  }
  EXPECT_EQ(reported("runs", "\"levels\""), 2);
  EXPECT_EQ(reported("packs"), 1);
  EXPECT_EQ(reported("refreshes"), 1);
}

TEST_F(SweepTest, ARefusalIsSeldomTestedAgain) {
  const Csr a = stencil(20);
  Vec x(a.rows);
  const auto rows_inspected_in = [&](int runs) {
    inspected_rows = 0;
    for (int run = 0; run < runs; ++run) sweep(a, 1, x, [](const detail::Loop& /*loop*/) {});
    return inspected_rows.load();
  };
  EXPECT_LT(rows_inspected_in(16), a.rows / 10);
  // Each run samples two rows for a change.
  EXPECT_EQ(rows_inspected_in(15), 2 * 15);
}

TEST_F(SweepTest, AChainOfRowsRunsAsWritten) {
  Csr chain;
  for (int i = 0; i < 20000; ++i) {
    chain.add(std::max(i - 1, 0), 1);
    chain.end_row();
  }
  Vec x(chain.rows);
  int declined = 0;
  sweep(chain, 1, x, [&](const detail::Loop& /*loop*/) { ++declined; });
  const Hold hold(HoldSite{"long.cpp", 1, nullptr, 1000});
  inspected_rows = 0;
  sweep(chain, 1, x, [&](const detail::Loop& /*loop*/) { ++declined; });
  EXPECT_EQ(declined, 2);
  EXPECT_LT(inspected_rows, chain.rows / 4);
}

}  // namespace
}  // namespace quartet::test
