// Private std::vector members reached through this->, in a const method that two objects call under one hold.
// RUN: %same-output --clang %s
#include "fixture.h"

class ShiftedOperator {
 public:
  ShiftedOperator(const Csr& a, double shift)
      : offsets_(a.row), columns_(a.col), values_(a.val), shift_(shift) {}

  int size() const { return static_cast<int>(offsets_.size()) - 1; }
  void set_shift(double shift) { shift_ = shift; }

  Vec operator*(const Vec& x) const {
    Vec y(size());
#pragma sparse forall  // PACKED
    for (int i = 0; i < this->size(); ++i) {
      double sum = this->shift_ * x[i];
      for (int j = this->offsets_[i]; j < this->offsets_[i + 1]; ++j)
        sum += this->values_[j] * x[columns_[j]];
      y[i] = sum;
    }
    return y;
  }

 private:
  std::vector<int> offsets_, columns_;
  Vec values_;
  double shift_;
};

int main() {
  ShiftedOperator smooth(stencil(60), 0.5);
  const ShiftedOperator rough(irregular(3600, 3600, 41), -2);
  Vec x = numbers(smooth.size(), 1);

#pragma sparse hold
  for (int it = 0; it < 5; ++it) {
    smooth.set_shift(0.25 * it);  // a scalar, and no part of the matrix
    stir(x, rough * (smooth * x));
  }
  digest("x", x);
}
