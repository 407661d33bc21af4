// Memory that goes by two names or two types. Loops fuse and run in parallel unless the addresses forbid it.
// RUN: %same-output --formats auto %s
#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "../loops/fixture.h"

// clang-format off
constexpr int kSize = 60000;

struct Point {
  double x, y, z;
  double& operator[](int axis) { return (&x)[axis]; }
};

void member_between(Vec& x, Vec& y, const Point* view) {
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < kSize; ++i) x[i] += 5;
  const double origin = view->z;
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < kSize; ++i) y[i] = x[i] - origin;
}

// A coefficient that the rows read is tested like any element.
void member_apart(Vec& x, Vec& y, const Point& step) {
#pragma sparse forall  // DENSE, FUSED
  for (int i = 0; i < kSize; ++i) x[i] += step.x;
#pragma sparse forall  // DENSE, FUSED
  for (int i = 0; i < kSize; ++i) y[i] += step.y * x[i];
}

void member_written_earlier(Vec& x, Vec& y, const Point& step) {
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < kSize; ++i) x[i] += 1;
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < kSize; ++i) y[i] += step.y;
}

void member_written_later(Vec& x, Vec& y, const Point& step) {
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < kSize; ++i) y[i] += step.y;
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < kSize; ++i) x[i] += 1;
}

void members_of_other_rows(Vec& x, const Point* view) {
#pragma sparse forall  // CONFLICT
  for (int i = 0; i < kSize / 3; ++i) x[i] = view[i].z + 1;
}

// `p[i][axis]` may be any member.
void past_a_member(Point* p, int axis) {
#pragma sparse forall  // CONFLICT
  for (int i = 1; i < kSize / 3; ++i) p[i].z = p[i - 1][axis] + 1;
}

void scratch_past_a_member(const Vec& x, Vec& y) {
  double sum = 0;
#pragma sparse forall  // CONFLICT
  for (int i = 0; i < kSize; ++i) {
    Point to{0, 0, 0};
    to[1] = 1;
    y[i + (i + 1 < kSize) * static_cast<int>(to.y)] = y[i] + x[i];
    sum += to.y;
  }
  std::printf("%g\n", sum);
}

// A pointer into one row of a grid runs on into the next.
double grid[2][kSize];

void past_a_row(const std::vector<int>& earlier, double* second) {
#pragma sparse forall  // CONFLICT
  for (int i = 0; i < kSize; ++i) second[i] = (&grid[0][0])[earlier[i]] + 1;
}

void parts_of_complex(std::vector<std::complex<double>>& z, const double* parts, Vec& y) {
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < kSize; ++i) z[i] += std::complex<double>(1, 2);
  const double last = parts[2 * kSize - 1];
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < kSize; ++i) y[i] += last;
}

struct Header {
  const char* name;
  int count;
};

void struct_in_bytes(std::vector<std::byte>& bytes, const Header& header, Vec& y) {
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < kSize; ++i) bytes[i] = std::byte{1};
  const int count = header.count;
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < kSize; ++i) y[i] += count;
}

using Bits [[gnu::may_alias]] = std::uint64_t;

void by_attribute(Vec& x, const Bits& bits, Vec& y) {
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < kSize; ++i) x[i] = -3;
  const int sign = static_cast<int>(bits >> 63);
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < kSize; ++i) y[i] += sign;
}

void by_memcpy(Vec& x, const long& word, Vec& y) {
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < kSize; ++i) x[i] = 7;
  double value;
  std::memcpy(&value, &word, sizeof value);
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < kSize; ++i) y[i] += value;
}

// C++ does not allow these two, but compilers give what is meant.
[[gnu::noinline]] void narrow_in_place(const double* wide, float* narrow) {
#pragma sparse forall  // CONFLICT
  for (int i = 0; i < kSize; ++i) narrow[i] = static_cast<float>(wide[i]);
}

void punned_between(double* x, const std::int64_t* bits, Vec& y) {
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < kSize; ++i) x[i] = -x[i] * x[i] - 1;
  const bool is_negative = bits[kSize - 1] < 0;
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < kSize; ++i) y[i] += is_negative;
}

int main() {
  Vec x = numbers(kSize, 1), y = numbers(kSize, 2);
  Point *const first = reinterpret_cast<Point*>(x.data()), *const last = first + kSize / 3 - 1;
  const auto show = [&](const char* name) { digest(name, x), digest(name, y); };
  member_between(x, y, last), show("between");
  member_apart(x, y, {1, 2, 3}), show("apart");
  member_written_earlier(x, y, *last), show("earlier");
  member_written_later(x, y, *first), show("later");
  members_of_other_rows(x, first), show("rows");
  past_a_member(first, 2), show("past");
  scratch_past_a_member(x, y), show("scratch");
  y = numbers(kSize, 3);

  std::vector<int> earlier(kSize);
  for (int i = 0; i < kSize; ++i) earlier[i] = kSize + i - 1;
  past_a_row(earlier, grid[1]), std::printf("%g\n", grid[1][kSize - 1]);

  std::vector<std::complex<double>> z(kSize);
  parts_of_complex(z, reinterpret_cast<double*>(z.data()), y), show("complex");
  std::vector<std::byte> bytes(kSize);
  struct_in_bytes(bytes, *new (bytes.data()) Header{}, y), show("bytes");
  x.back() = 1;
  by_attribute(x, *reinterpret_cast<const Bits*>(&x.back()), y), show("attribute");
  by_memcpy(x, *reinterpret_cast<const long*>(&x.back()), y), show("memcpy");
  punned_between(x.data(), reinterpret_cast<const std::int64_t*>(x.data()), y), show("punned");
  x = numbers(kSize, 4);
  narrow_in_place(x.data(), reinterpret_cast<float*>(x.data()));
  std::vector<float> narrow(kSize);
  std::memcpy(narrow.data(), x.data(), kSize * sizeof(float));
  digest("narrow", Vec(narrow.begin(), narrow.end()));
}
