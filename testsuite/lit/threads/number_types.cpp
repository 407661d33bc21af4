// Types that the standard library's traits may not know, and the signs of zeros.
// REQUIRES: x86
// RUN: %same-output --clang --formats auto,regu2d,dag,blocks --threads 1,3 %s
#include <complex>

#include "Inputs/bits.h"

#define FOR_ENTRIES(j, i) for (int j = a.row[i]; j < a.row[(i) + 1]; ++j)

const Csr a = irregular(9001, 9001, 7);

template <class T>
void print_as_double(const char* name, const std::vector<T>& v) {
  Vec converted;
  for (const T& each : v) converted.push_back(static_cast<double>(each));
  print_bits(name, converted);
}

template <class T>
void extremes(const char* name) {
  const int entries = static_cast<int>(a.col.size());
  std::vector<T> val(entries), best(a.cols, static_cast<T>(-100));
  for (int j = 0; j < entries; ++j) val[j] = static_cast<T>(-1 - j % 50);
#pragma sparse forall  // THREADED, AS WRITTEN
  for (int i = 0; i < a.rows; ++i) FOR_ENTRIES(j, i) {
      if (val[j] > best[a.col[j]]) best[a.col[j]] = val[j];
    }
  print_as_double(name, best);
}

template <class T>
void reductions(const char* name) {
  constexpr int kSize = 20000;
  // Of equal zeros the first wins, and a NaN resets the latest maximum.
  std::vector<T> x(kSize, T(1)), y(kSize, T(-5)), zeros(kSize, -T(0)), sums(a.cols, -T(0));
  x[33] = -T(0);
  x[64] = T(0);
  y[10] = T(7);
  y[kSize - 10] = static_cast<T>(kNaN);
  T least = 2, latest = 0, sum = -T(0);
#pragma sparse forall  // DENSE
  for (int i = 0; i < kSize; ++i) {
    if (x[i] < least) least = x[i];
    sum += zeros[i];
  }
#pragma sparse forall  // DENSE
  for (int i = 0; i < kSize; ++i) latest = y[i] < latest ? latest : y[i];
#pragma sparse forall  // THREADED
  for (int i = 0; i < a.rows; ++i) FOR_ENTRIES(j, i) sums[a.col[j]] += j % 3 == 0 ? T(0) : zeros[i];
  sums.insert(sums.end(), {least, latest, sum});
  print_as_double(name, sums);
}

// Each threshold is a key of the plan, and the constant has no double's value. Types of one size need
// kDigits to tell their instantiations apart.
template <class T, int kDigits>
void thresholds(const char* name, T unit) {
  std::vector<T> weight(a.col.size());
  for (std::size_t j = 0; j < weight.size(); ++j) weight[j] = j % 5 == 0 ? T(1) / 10 : unit * T(j % 4);
  const Vec x = numbers(a.cols, 1);
  Vec y(a.rows), z(a.rows);
#pragma sparse hold
  for (int it = 0; it < 3; ++it) {
    const T limit = unit * T(it);
#pragma sparse forall  // PACKED
    for (int i = 0; i < a.rows; ++i) FOR_ENTRIES(j, i) {
        if (weight[j] > limit) y[i] += a.val[j] * x[a.col[j]];
      }
#pragma sparse forall  // PACKED
    for (int i = 0; i < a.rows; ++i) FOR_ENTRIES(j, i) {
        if (weight[j] == T(1) / 10) z[i] += a.val[j] * x[a.col[j]];
      }
  }
  print_bits(name, y);
  print_bits(name, z);
}

// Most terms are zeros, or have a part that cancels.
template <class T, class Value>
void signed_zeros(const char* name, std::vector<Value> values, std::vector<T> elements) {
  Lcg rng{1};
  const auto draw = [&](const auto& choices, std::size_t count) {
    auto drawn = choices;
    drawn.resize(count);
    for (auto& each : drawn) each = choices[rng.below(static_cast<int>(choices.size()))];
    return drawn;
  };
  const std::vector<Value> val = draw(values, a.col.size());
  const std::vector<T> x = draw(elements, a.cols), start = draw(elements, a.rows);
  std::vector<T> minus = start, plus = start, scattered = start;
#pragma sparse hold
  for (int it = 0; it < 2; ++it) {
#pragma sparse forall  // PACKED
    for (int i = 0; i < a.rows; ++i) {
      T s = start[i];
      FOR_ENTRIES(j, i) s -= val[j] * x[a.col[j]];
      minus[i] = s;
    }
#pragma sparse forall  // PACKED
    for (int i = 0; i < a.rows; ++i) FOR_ENTRIES(j, i) plus[i] += val[j] * x[a.col[j]];
#pragma sparse forall  // PACKED
    for (int i = 0; i < a.rows; ++i) FOR_ENTRIES(j, i) scattered[a.col[j]] += -(val[j] * x[i]);
  }
  for (const std::vector<T>* result : {&minus, &plus, &scattered}) print_bits(name, *result);
}

void wide_sums() {
  constexpr int kSize = 20000;
  const Vec x = numbers(kSize, 2);
  __int128 integer = 1;
  _Complex double builtin = 0;
  std::complex<long double> extended(-0.0L, 1);
#pragma sparse forall  // AS WRITTEN
  for (int i = 0; i < kSize; ++i) integer += static_cast<__int128>(x[i]) * (__int128{1} << 70);
#pragma sparse forall  // AS WRITTEN
  for (int i = 0; i < kSize; ++i) builtin += x[i];
#pragma sparse forall  // DENSE
  for (int i = 0; i < kSize; ++i) extended += std::complex<long double>(-0.0L, x[i]);
  std::printf("%g %g %Lg %Lg\n", static_cast<double>(integer), __real__ builtin, extended.real(),
              extended.imag());
}

enum class Rank : int { lowest = -100, highest = 100 };

int main() {
  extremes<__float128>("__float128");
  extremes<_Float16>("_Float16");
  extremes<long double>("long double");
  extremes<__int128>("__int128");
  extremes<Rank>("enum");
  reductions<__float128>("__float128");
  reductions<_Float16>("_Float16");
  reductions<long double>("long double");
  thresholds<long double, 64>("long double", 1e-4000L);
  thresholds<__float128, 113>("__float128", 1e-4000L);
  wide_sums();

  using C = std::complex<double>;
  const std::vector<C> zeros = {{0.0, 0.0}, {-0.0, 0.0}, {0.0, -0.0}, {-0.0, -0.0}, {0.5, 0.5}};
  signed_zeros<double, double>("real", {0.0, -0.0, 1, -1}, {0.0, -0.0, -0.0, 1});
  signed_zeros<C, C>("complex", zeros, zeros);
  signed_zeros<C, double>("real by complex", {0.0, -0.0, 1, -1}, zeros);
}
