// Built by quartet-c++, as a user's file would be.
#include <memory>

#include "testsuite/benchmarks/product.h"

namespace quartet::bench {
namespace {

// More than `auto` waits before it packs a matrix that gains from it.
constexpr int kRunsBeforePacking = 100;

void multiply(const Matrix& a, const std::vector<double>& x, std::vector<double>& y) {
#pragma sparse forall
  for (int i = 0; i < a.rows; ++i) {
    double sum = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * x[a.col[j]];
    y[i] = sum;
  }
}

void hold_in_auto(const Matrix& a, Product& product, const Use& use) {
#pragma sparse hold(a.val)
  use([&] { multiply(a, product.x, product.y); });
}

void hold_in_dag(const Matrix& a, Product& product, const Use& use) {
#pragma sparse hold(a.val) format(dag)
  use([&] { multiply(a, product.x, product.y); });
}

void hold_in_hcoo(const Matrix& a, Product& product, const Use& use) {
#pragma sparse hold(a.val) format(hcoo)
  use([&] { multiply(a, product.x, product.y); });
}

void hold_in_qts(const Matrix& a, Product& product, const Use& use) {
#pragma sparse hold(a.val) format(qts)
  use([&] { multiply(a, product.x, product.y); });
}

void hold_in_regu2d(const Matrix& a, Product& product, const Use& use) {
#pragma sparse hold(a.val) format(regu2d)
  use([&] { multiply(a, product.x, product.y); });
}

auto on_own_copy(Product& product, decltype(hold_in_auto)* hold) {
  return [&product, hold, copy = std::make_shared<const Matrix>(product.a)](const Use& use) {
    hold(*copy, product, use);
  };
}

}  // namespace

Contender unheld(Product& product) {
  return {"unheld", [&product](const Use& use) { use([&] { multiply(product.a, product.x, product.y); }); }};
}

Contender held_in_auto(Product& product) {
  return {"auto", on_own_copy(product, hold_in_auto), kRunsBeforePacking};
}

Contender held_in_dag(Product& product) { return {"dag", on_own_copy(product, hold_in_dag)}; }

Contender held_in_hcoo(Product& product) { return {"hcoo", on_own_copy(product, hold_in_hcoo)}; }

Contender held_in_qts(Product& product) { return {"qts", on_own_copy(product, hold_in_qts)}; }

Contender held_in_regu2d(Product& product) { return {"regu2d", on_own_copy(product, hold_in_regu2d)}; }

}  // namespace quartet::bench
