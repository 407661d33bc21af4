// Reductions, last values and scatters give the serial loop's answer on any number of threads.
#include <atomic>
#include <complex>

#include "quartet/forall.h"
#include "testsuite/unit/engine/described.h"

namespace quartet::test {
namespace {

using PartialsTest = Engine;

constexpr int kRows = 30000;
Site own_site = {"partials.cpp", 1, Shape::dense, nullptr, "", 0};

// `update(variable, i)` is the user's statement, and returns whether it assigned.
template <class Op, class T, class Update>
std::pair<T, T> parallel_and_serial(T start, const Update& update) {
  T parallel = start, serial = start;
  for (int i = 0; i < kRows; ++i) update(serial, i);
  Forall loop(own_site, Rows::below(0, kRows, 1));
  Reduction reduction(loop, Op{}, parallel);
  EXPECT_TRUE(loop.run([&](auto& strip) {
    auto own = reduction.start(strip);
    for (int k = 0; k < strip.size(); ++k) {
      if (update(own, strip.template counter<int>(k, 1)) && Op::kResets) reduction.note(strip, own);
    }
    reduction.finish(strip, own);
  }));
  return {parallel, serial};
}

template <class Op, class T, class Statement>
void expect_serial_answer(T start, const Statement& statement) {
  const auto [parallel, serial] = parallel_and_serial<Op>(start, [&](T& variable, int i) {
    statement(variable, i);
    return true;
  });
  EXPECT_EQ(parallel, serial);
}

TEST_F(PartialsTest, EachOperatorGivesTheSerialAnswer) {
  using Complex = std::complex<float>;
  expect_serial_answer<Sum>(5L, [](long& v, int i) { v += i; });
  expect_serial_answer<Sum>(Complex(1, 2), [](Complex& v, int i) { v += Complex(i % 3, -1); });
  expect_serial_answer<Product>(3U, [](unsigned& v, int i) { v *= 2 * i + 1; });
  expect_serial_answer<Min>(7, [](int& v, int i) { v = std::min(v, (i - 20000) * (i % 5)); });
  expect_serial_answer<BitAnd>(~0U, [](unsigned& v, int i) { v &= ~(1U << i / 1000); });
  expect_serial_answer<BitOr>(1L << 40, [](long& v, int i) { v |= 1L << i / 1000; });
  expect_serial_answer<BitXor>(9, [](int& v, int i) { v ^= i * 31; });
  expect_serial_answer<And>(true, [](bool& v, int i) { v = v && i != 25000; });
  expect_serial_answer<Or>(5, [](int& v, int i) { v = i < 0 ? v || i : v; });
  expect_serial_answer<Or>(5, [](int& v, int i) { v = i == 25000 ? v || i : v; });
}

TEST_F(PartialsTest, ExtremaKeepTheSerialLoopsNaNsAndZeros) {
  std::mt19937 random(1);
  const std::array specials = {kNaN, 0.0, -0.0, 3.0, -kInf};
  for (int trial = 0; trial < 150; ++trial) {
    Vec terms(kRows, -1);
    for (int k = 0; k < 4; ++k) terms[random() % 6 * (kRows - 1) / 5] = specials[random() % specials.size()];
    const double start = specials[trial % specials.size()];
    const int used = trial % 2 == 0 ? kRows : kRows / 2;
    const auto first = parallel_and_serial<Max>(start, [&](double& m, int i) {
      m = std::max(m, terms[i]);
      return true;
    });
    const auto latest = parallel_and_serial<LatestMax>(start, [&](double& m, int i) {
      if (i < used) m = std::max(terms[i], m);
      return i < used;
    });
    EXPECT_TRUE(same({first.first, latest.first}, {first.second, latest.second}));
  }
}

TEST_F(PartialsTest, TheLastAssignmentWins) {
  for (const int limit : {0, 5, 15000, kRows}) {
    int last = -1;
    Forall loop(own_site, Rows::below(0, kRows, 1));
    Last q_last(loop, last);
    ASSERT_TRUE(loop.run([&](auto& strip) {
      for (int k = 0; k < strip.size() && strip.ordinal(k) < limit; ++k) {
        q_last.finish(strip, strip.template counter<int>(k, 1));
      }
    }));
    EXPECT_EQ(last, limit - 1);
  }
}

TEST_F(PartialsTest, AScatterIntoAContainerNeedsNoInspector) {
  const auto place = [](long i) { return i * i % 97; };
  std::vector<int> lowest(100, kRows / 2), expected = lowest;
  for (int i = 0; i < kRows; ++i) expected[place(i)] = std::min(expected[place(i)], kRows - i);
  Forall loop(own_site, Rows::below(0, kRows, 1));
  add_accesses(loop, {within("lowest", Use::scatter, extent(lowest))});
  Scatter scatter(loop, Min{}, 0, at(lowest, 0));
  std::atomic<bool> used_a_buffer = false;
  ASSERT_TRUE(loop.run([&](auto& strip) {
    for (int k = 0; k < strip.size(); ++k) {
      const int i = strip.template counter<int>(k, 1);
      int& element = scatter.start(strip)(lowest[place(i)]);
      element = std::min(element, kRows - i);
      if (&element != &lowest[place(i)]) used_a_buffer = true;
    }
  }));
  EXPECT_TRUE(used_a_buffer);
  EXPECT_EQ(lowest, expected);
}

}  // namespace
}  // namespace quartet::test
