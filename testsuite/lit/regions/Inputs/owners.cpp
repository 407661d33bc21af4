// Vectors that other objects own, and that code between foralls copies, replaces or frees through them.
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <memory_resource>
#include <numeric>
#include <ostream>
#include <string>
#include <vector>

namespace {

using Vector = std::vector<double>;
using Fields = std::vector<Vector>;
constexpr int kSize = 600;

void advance(double* x) {
#pragma sparse forall
  for (int i = 0; i < kSize; ++i) x[i] += i % 7;
}

double total(const double* x) { return std::accumulate(x, x + kSize, 0.0); }

// Runs a statement in a region, while the elements at `place` are away. These are macros because a template's
// instantiations share their guards, and one that needs every vector would hide what another lacks.
#define AROUND(name, place, ...)               \
  {                                            \
    double* away = place;                      \
    for (int step = 0; step < 3; ++step) {     \
      advance(away);                           \
      if (step == 1) {                         \
        __VA_ARGS__;                           \
      }                                        \
      if (step == 1) away = place;             \
    }                                          \
    std::printf("%s %g\n", name, total(away)); \
  }

#define COPY_AND_RESTORE(name, part, ...)                \
  {                                                      \
    auto live = __VA_ARGS__, saved = live, start = live; \
    AROUND(name, live part.data(), saved = live);        \
    AROUND(name, live part.data(), live = start);        \
    std::printf("%g\n", total(saved part.data()));       \
  }

struct Level {
  int number;
  Fields fields;
};

void containers() {
  const Vector zeros(kSize);
  COPY_AND_RESTORE("vector", [1], Fields(2, zeros));
  COPY_AND_RESTORE("array", [1], std::array<Vector, 2>{zeros, zeros});
  COPY_AND_RESTORE("deque", [1], std::deque<Vector>(2, zeros));
  COPY_AND_RESTORE("list", .front(), std::list<Vector>(2, zeros));
  COPY_AND_RESTORE("map", [1], std::map<int, Vector>{{1, zeros}});
  COPY_AND_RESTORE("struct", .fields[1], Level{1, Fields(2, zeros)});
  COPY_AND_RESTORE("allocator", , std::pmr::vector<double>(kSize));
}

void members_and_algorithms() {
  Fields u(3, Vector(kSize)), other = u;
  AROUND("insert", u.back().data(), other.insert(other.end(), u.begin(), u.end()));
  AROUND("fill", u.back().data(), std::fill(u.begin(), u.end(), other.back()));
  AROUND("sort", u.front().data(), std::sort(u.begin(), u.end()));
  AROUND("erase", u.back().data(), u.erase(u.begin()));
  AROUND("assign", u.back().data(), u.assign(other.begin(), other.end()));
  AROUND("clear", u.back().data(), u.clear(), u.resize(2, other.back()));
  AROUND("move", u.back().data(), u = std::move(other));
  auto owned = std::make_unique<double[]>(kSize);
  AROUND("reset", owned.get(), owned = std::make_unique<double[]>(kSize));
}

void taken_over() {
  Vector x(kSize);
  for (int step = 0; step < 3; ++step) {
    advance(x.data());
    Vector taken = std::move(x), copy = taken;
    std::printf("%g\n", copy[kSize - 1]);
    x.swap(taken);
  }
}

struct Point {
  double x, y, z;
};

void views() {
  Vector x(kSize);
  Point& last = *reinterpret_cast<Point*>(&x[kSize - 3]);
  for (int step = 0; step < 3; ++step) {
    advance(x.data());
    std::printf("%g\n", last.z);
    advance(x.data());
    last.y = -step;
  }
  Point copy;
  AROUND("block", x.data(), std::memcpy(&copy.x, &last.x, sizeof copy));
  std::printf("%g\n", copy.z);
}

double grid[2][kSize], grid_copy[2][kSize];

void rows_of_grid() {
  for (int step = 0; step < 3; ++step) {
    advance(grid[1]);
    std::memcpy(&grid_copy[0][0], &grid[0][0], sizeof grid);
  }
  std::printf("%g\n", total(grid_copy[1]));
}

void index_with_two_names(const double* first, double* second, long& index, const long& same) {
  for (int step = 0; step < 3; ++step) {
    index = 0;
    advance(second);
    index = 2 * kSize - 1, std::printf("%g\n", first[same]);
  }
}

void watch(double* const* x) { std::printf("%g\n", (*x)[kSize - 1]); }

struct Failure {
  const double* x;
  ~Failure() { watch(const_cast<double* const*>(&x)); }
};

void ends_of_lives() {
  Vector x(kSize);
  double* const data = x.data();
  for (int step = 0; step < 3; ++step) {
    [[gnu::cleanup(watch)]] double* const watched = data;
    advance(data);
  }
  for (int step = 0; step < 3; ++step) {
    try {
      throw Failure{data};
    } catch (const Failure&) {
      advance(data);
    }
  }
}

struct Spy : std::streambuf {
  explicit Spy(double* watched) : x(watched) {}
  int overflow(int character) override { return watch(&x), character; }
  double* x;
};

void own_stream() {
  Vector x(kSize);
  Spy spy(x.data());
  std::ostream log(&spy);
  for (int step = 0; step < 3; ++step) {
    advance(x.data());
    log << step;
  }
}

}  // namespace

int main() {
  containers();
  members_and_algorithms();
  taken_over();
  views();
  rows_of_grid();
  Vector both(2 * kSize);
  long index = 0;
  index_with_two_names(both.data(), both.data() + kSize, index, index);
  ends_of_lives();
  own_stream();
}
