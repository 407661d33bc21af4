// The ways in which a body reaches its data.
// RUN: %on-device
#include <algorithm>
#include <array>
#include <cassert>
#include <memory>

#include "Inputs/sealed.h"

constexpr int kRows = 3000;
constexpr double kFloor = 0.5, kCeiling = 6;
#pragma omp declare target(kCeiling)
constexpr double kWeights[] = {1, -2, 0.25};
namespace settings {
double gain = 3;
}

class Smoother {
 public:
  explicit Smoother(const Csr& a) : a_(a), scale_(numbers(a.rows)) {}

  double apply(const Vec& x, Vec& y) {
#pragma sparse forall
    for (int i = 0; i < size(); ++i) {
      double sum = 0;
      for (int j = a_.row[i]; j < a_.row[i + 1]; ++j)
        sum += a_.val[j] * x[a_.col[j]] * this->scale_[a_.col[j]];
      y[i] = damped(sum) + taps_[i % 3];
      total_ += y[i];
    }
    return total_;
  }

 private:
  int size() const { return static_cast<int>(scale_.size()); }
  double damped(double value) const { return std::min(omega_ * value, kCeiling); }

  const Csr& a_;
  Vec scale_;
  std::array<double, 3> taps_ = {1, 2, 4};
  double omega_ = 0.5, total_ = 1;
};

struct View {
  const double* data;
  int stride;
};

double element(View view, int i) { return view.data[i * view.stride]; }

template <class Function>
void transform(Vec& y, const Function& function) {
#pragma sparse forall
  for (std::size_t i = 0; i < y.size(); ++i) y[i] = function(i);
}

void helpers_and_globals(const Vec& x, Vec& y) {
  const View& view = sealed(View{x.data(), 2});
  const double* const optional = nullptr;
  int shift = 3;
  const auto shifted = [&, shift](int i) { return x[i + shift] + static_cast<double>(x.size()); };
#pragma sparse forall
  for (int i = kRows / 2 - 1; i >= 0; i -= 2) {
    decltype(shift) part = i % 3;
    assert(part >= 0);
    y[i] = std::max(element(view, i), kFloor) * kWeights[part] + settings::gain * shifted(i);
    if (optional) y[i] += optional[i];
  }
  digest("helpers", y);
  transform(y, [&x](std::size_t i) { return i > 0 ? x[i] - x[i - 1] : 0; });
  digest("function", y);
}

// As in GMRES and multigrid, an index picks the vectors.
void picked_vectors(Array<Vec>& basis, const double* __restrict h) {
  for (int k = 1; k < 3; ++k) {
#pragma sparse forall
    for (int i = 0; i < kRows; ++i) basis[k][i] -= h[k] * basis[k - 1][i];
  }
  digest("picked", basis[2]);
}

void pointers_for_each_row(const Csr& a, const Vec& x, Vec& y) {
  auto& neighbours = sealed(Array<Array<int>>(a.rows));
  for (int i = 0; i < a.rows; ++i) neighbours[i].assign(a.col.data() + a.row[i], a.col.data() + a.row[i + 1]);
#pragma sparse forall
  for (int i = 0; i < a.rows; ++i) {
    double sum = 0;
    for (const int c : neighbours[i]) sum += x[c];
    y[i] = sum + static_cast<double>(neighbours[i].size());
  }
  digest("lists", y);
}

void listed_product(const Csr& a, const Array<int>& order, const Vec& x, Vec& y) {
#pragma sparse hold
  for (int step = 0; step < 2; ++step) {
#pragma sparse forall
    for (int k = 0; k < kRows / 2; ++k)
      for (int j = a.row[k]; j < a.row[k + 1]; ++j) y[order[k]] += a.val[j] * x[a.col[j]];
  }
  digest("listed", y);
}

// Only some elements are written, and the rest of each struct is left alone.
void partial_writes(const Array<int>& order, const Vec& x) {
  struct Particle {
    float position;
    int hits;
  };
  auto& particles = sealed(Array<Particle>(kRows, {1, 7}));
#pragma sparse forall
  for (const int i : order)
    if (x[i] > 0) particles[i].position += static_cast<float>(x[i]);
  Vec seen;
  for (const Particle& particle : particles)
    seen.push_back(particle.position * static_cast<float>(particle.hits));
  digest("particles", seen);
}

enum class Sign { plus, minus };
constexpr Sign kSign = Sign::minus;

double with(const Sign& sign, double value) { return sign == Sign::minus ? -value : value; }

void constants_by_reference(const Vec& x, Vec& y) {
  const double& weight = kWeights[1];
#pragma sparse forall
  for (int i = 0; i < kRows; ++i) y[i] = with(kSign, x[i]) + weight;
  digest("constants", y);
}

void sort_blocks(double* blocks) {
#pragma sparse forall
  for (int i = 0; i < kRows / 4; ++i) std::sort(blocks + 4 * i, blocks + 4 * i + 4);
}

void local_class(double* y) {
#pragma sparse forall
  for (int i = 0; i < kRows; ++i) {
    struct Half {
      double value;
      double whole() const { return 2 * value; }
    };
    y[i] = Half{y[i]}.whole();
  }
}

int main() {
  const Csr& a = mixed_matrix(kRows);
  const Vec& x = numbers(kRows);
  Vec& y = numbers(kRows);
  Smoother& smoother = sealed(Smoother(a));
  std::printf("%.4f\n", smoother.apply(x, y));
#pragma sparse hold
  for (int step = 0; step < 2; ++step) std::printf("%.4f\n", smoother.apply(x, y));
  helpers_and_globals(x, y);
  picked_vectors(sealed(Array<Vec>{x, y, x}), x.data());
  pointers_for_each_row(a, x, y);
  auto& order = sealed(Array<int>());
  for (int k = 0; k < kRows / 2; ++k) order.push_back(k * 7 % kRows);
  listed_product(a, order, x, y);
  partial_writes(order, x);
  constants_by_reference(x, y);
  local_class(y.data());
  sort_blocks(y.data());
  digest("sorted", y);
}
