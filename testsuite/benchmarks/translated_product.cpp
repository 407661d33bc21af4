// Built by quartet-c++, as a user's file would be.
#include "testsuite/benchmarks/long_hold.h"
#include "testsuite/benchmarks/product.h"
#include "testsuite/benchmarks/warm_up.h"

namespace quartet::bench {

template <class T>
struct Csr {
  int rows;
  std::vector<int> row, col;
  std::vector<T> val;
};

namespace {

template <class T>
void multiply(int rows, const std::vector<int>& row, const std::vector<int>& col, const std::vector<T>& val,
              const std::vector<T>& x, std::vector<T>& y) {
#pragma sparse forall
  for (int i = 0; i < rows; ++i) {
    T sum = 0;
    for (int j = row[i]; j < row[i + 1]; ++j) sum += val[j] * x[col[j]];
    y[i] = sum;
  }
}

void multiply(int rows, const int* row, const int* col, const double* val, const double* x, double* y) {
#pragma sparse forall
  for (int i = 0; i < rows; ++i) {
    double sum = 0;
    for (int j = row[i]; j < row[i + 1]; ++j) sum += val[j] * x[col[j]];
    y[i] = sum;
  }
}

void multiply_block(const Csr<double>& a, long width, const std::vector<double>& x, std::vector<double>& y) {
#pragma sparse forall
  for (int i = 0; i < a.rows; ++i) {
    for (long k = 0; k < width; ++k) y[i * width + k] = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) {
      for (long k = 0; k < width; ++k) y[i * width + k] += a.val[j] * x[a.col[j] * width + k];
    }
  }
}

void multiply_transposed(const Csr<double>& a, const std::vector<double>& x, std::vector<double>& y) {
#pragma sparse forall
  for (double& element : y) element = 0;
#pragma sparse forall
  for (int i = 0; i < a.rows; ++i) {
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[a.col[j]] += a.val[j] * x[i];
  }
}

template <class T>
Csr<T> copy_of(const ProductOf<T>& product) {
  return {product.a.rows, product.a.row, product.a.col, product.values};
}

}  // namespace

template <class T>
Contender forall_in(const char* format, ProductOf<T>& product) {
  return {format != nullptr ? format : "auto",
          [format, &product](const Use& use) {
            const Csr<T> a = copy_of(product);
            const std::optional<Hold> hold =
                format != nullptr ? std::optional(long_hold(a.val, format)) : std::nullopt;
            if constexpr (std::is_same_v<T, double>) {
              if (product.width > 1)
                return use([&] { multiply_block(a, product.width, product.x, product.y); });
            }
            use([&] { multiply(a.rows, a.row, a.col, a.val, product.x, product.y); });
          },
          format != nullptr || product.width > 1 ? 1 : runs_before_packing(product.a.entries())};
}

template Contender forall_in(const char* format, ProductOf<float>& product);
template Contender forall_in(const char* format, ProductOf<double>& product);
template Contender forall_in(const char* format, ProductOf<Complex>& product);

Contender forall_transposed(Product& product) {
  return {"auto",
          [&product](const Use& use) {
            Matrix turned = transpose(product.a);
            const Csr<double> a = {turned.rows, std::move(turned.row), std::move(turned.col),
                                   std::move(turned.val)};
            use([&] { multiply_transposed(a, product.x, product.y); });
          },
          runs_before_packing(product.a.entries())};
}

// On the very arrays that the peers read, since where pages lie can be worth a tenth.
Contender unplanned_on_vectors(Product& product) {
  return {"vectors", [&product, &a = product.a](const Use& use) {
            use(with_no_plan([&] { multiply(a.rows, a.row, a.col, product.values, product.x, product.y); }));
          }};
}

Contender unplanned_on_pointers(Product& product) {
  return {"pointers",
          [&product](const Use& use) { use(with_no_plan([&] { multiply_by_forall(product); })); }};
}

void multiply_by_forall(Product& product) {
  const Matrix& a = product.a;
  multiply(a.rows, a.row.data(), a.col.data(), product.values.data(), product.x.data(), product.y.data());
}

void multiply_serially(Product& product) {
  const Matrix& a = product.a;
  for (int i = 0; i < a.rows; ++i) {
    double sum = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += product.values[j] * product.x[a.col[j]];
    product.y[i] = sum;
  }
}

}  // namespace quartet::bench
