// Loops as the translator writes them.
#pragma once

#include "testsuite/unit/engine/fixture.h"

namespace quartet::test {

struct ProductOptions {
  const char* format = nullptr;  // null or "regu2d"
  bool describe_csr = true;
  bool share_with_team = false;
  double* total = nullptr;  // a variable into which the results are also summed
};

// plain_product(), through raw pointers. False if it fell back to the user's loop.
bool product(const Csr& a, const double* x, double* y, const ProductOptions& options = {});

// y[rows[k]] += (A x)[rows[k]], for each k.
bool add_listed_rows(const Csr& a, const std::vector<int>& rows, const Vec& x, Vec& y);

// y += A' x, as a scatter.
bool add_transposed(const Csr& a, const double* x, double* y);

// y[i] = a * x[i] + 1, where both advance by `stride`.
bool scale(int n, int stride, double a, const double* x, double* y);

}  // namespace quartet::test
