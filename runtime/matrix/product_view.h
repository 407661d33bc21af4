// A Matrix as a format sees it in the product y = A x, in double precision.
#pragma once

#include <complex>
#include <vector>

#include "quartet/matrix.h"
#include "runtime/formats/format.h"

namespace quartet::matrix {

// The matrix must outlive it.
class ProductView {
 public:
  explicit ProductView(const Matrix& matrix)
      : matrix_(matrix), offsets_(matrix.row.begin(), matrix.row.end()) {
    for (std::size_t j = 0; j < matrix.imag.size(); ++j) complex_.emplace_back(matrix.val[j], matrix.imag[j]);
  }

  formats::MatrixView view() const {
    return {.rows = matrix_.rows,
            .columns = matrix_.columns,
            .offsets = offsets_,
            .column = {reinterpret_cast<const std::uint32_t*>(matrix_.col.data()), matrix_.col.size()},
            .values = complex_.empty() ? static_cast<const void*>(matrix_.val.data()) : complex_.data(),
            .scalar = complex_.empty() ? Scalar::float64 : Scalar::complex128};
  }

 private:
  const Matrix& matrix_;
  std::vector<std::int64_t> offsets_;
  std::vector<std::complex<double>> complex_;
};

// For a real matrix, equation 2 of the HICAMP paper.
inline std::size_t csr_bytes(const Matrix& matrix) {
  return (matrix.row.size() + matrix.col.size()) * sizeof(int) +
         (matrix.val.size() + matrix.imag.size()) * sizeof(double);
}

}  // namespace quartet::matrix
