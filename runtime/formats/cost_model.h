// The part of a forecast that all formats share. Times are nanoseconds on one core of a typical server; only
// their ratios are used.
#pragma once

#include "runtime/formats/survey.h"

namespace quartet::formats {

// A product that computes for `work` while it streams `matrix_bytes` and the two vectors. Never zero.
double product_time(const MatrixView& matrix, double work, double matrix_bytes);

// What a walk of the rows in order loses to cache misses on the source.
double miss_time(const MatrixView& matrix, const Survey& sample);

// One in-place CSR product: the unit of a Cost.
double csr_time(const MatrixView& matrix, const Survey& sample);

}  // namespace quartet::formats
