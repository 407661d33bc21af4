#include "runtime/plans/check.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>

#include "runtime/plans/packed_product.h"
#include "runtime/simd/semiring.h"
#include "runtime/support/fatal.h"

namespace quartet::detail {
namespace {

using Complex = std::complex<double>;

// Roundings allowed for each term: both sides round a product and a sum, and complex ones twice.
constexpr double kRoundingsPerTerm = 4;

Complex as_complex(CheckedRow::Number number) { return {number.real, number.imaginary}; }

template <class Ring, class T>
T term_of(const InspectedMatrix& matrix, const ProductForm& form, std::int64_t entry) {
  T source;
  fetch_source(form, {&matrix.view().column[entry], 0, 1, matrix.column_base(), true, &source});
  if (matrix.view().values == nullptr) return source;
  return Ring::term(static_cast<const T*>(matrix.view().values)[entry], source);
}

std::string text_of(Complex number) {
  std::ostringstream text;
  text.precision(std::numeric_limits<double>::max_digits10);
  if (number.imag() == 0) {
    text << number.real();
  } else {
    text << number;
  }
  return text.str();
}

}  // namespace

bool Rounding::explains(double difference) const {
  const auto within = [&]<class Real>(Real /*zero*/) {
    using Limits = std::numeric_limits<Real>;
    // One order of summation may overflow where another does not.
    if (!(magnitude < Limits::max())) return true;
    return difference <= kRoundingsPerTerm * static_cast<double>(terms + 1) *
                             (Limits::epsilon() * magnitude + Limits::min());
  };
  return is_single ? within(0.0F) : within(0.0);
}

void report_disagreement(const Site& site, const std::string& where, Complex by_kernel, Complex as_written) {
  fatal("QUARTET_CHECK: in " + where + " of the loop at " + location(site.file, site.line) +
        ", the kernel gives " + text_of(by_kernel) + " and the loop as written " + text_of(as_written));
}

Checker::RowFacts Checker::facts_of(long row) const {
  const formats::MatrixView& view = matrix_.view();
  return simd::visit_kernel(view.semiring, view.scalar, [&]<class Ring, class T>() {
    using Wide = std::conditional_t<kIsComplex<T>, Complex, double>;
    Wide total = Ring::template empty<Wide>();
    double magnitude = 0;
    for (std::int64_t entry = view.offsets[row]; entry < view.offsets[row + 1]; ++entry) {
      const Wide term = term_of<Ring, T>(matrix_, loop_.product, entry);
      total = Ring::add(total, term);
      magnitude += std::abs(term);
    }
    return RowFacts{total, magnitude, view.offsets[row + 1] - view.offsets[row]};
  });
}

Checker::RowFacts Checker::facts_of_general(long row, int total) const {
  const formats::MatrixView& view = matrix_.view();
  RowFacts facts;
  std::array<double, kQuartetMostValues> values = {};
  for (std::int64_t entry = view.offsets[row]; entry < view.offsets[row + 1]; ++entry) {
    for (int k = 0; k < view.planes(); ++k) {
      const void* const plane = formats::plane_of(view, k).values;
      values[k] = view.scalar == Scalar::float32 ? static_cast<const float*>(plane)[entry]
                                                 : static_cast<const double*>(plane)[entry];
    }
    facts.magnitude +=
        std::abs(view.term->magnitude(loop_.product.source, loop_.rows.counter(row),
                                      matrix_.column_base() + view.column[entry], values.data(), total));
    facts.terms += view.term->operations;
  }
  return facts;
}

void Checker::compare(long row, const CheckedRow& totals) const {
  const Complex by_kernel = as_complex(totals.by_kernel), as_written = as_complex(totals.as_written);
  if (matrix_.obstacle() != nullptr || by_kernel == as_written) return;
  const RowFacts facts = loop_.product.term != nullptr ? facts_of_general(row, totals.place) : facts_of(row);
  const Scalar scalar = loop_.product.scalar;
  const Rounding rounding = {
      facts.terms, facts.magnitude + std::abs(as_complex(totals.start)),
      totals.single_precision || scalar == Scalar::float32 || scalar == Scalar::complex64};
  if (is_nan(by_kernel) && is_nan(as_written)) return;
  if (loop_.product.semiring == Semiring::plus_times && rounding.explains(std::abs(by_kernel - as_written)))
    return;

  const std::string where = loop_.product.kind == ProductForm::Kind::scatter
                                ? "element " + std::to_string(matrix_.target_base() + row)
                                : "row " + std::to_string(loop_.rows.counter(row));
  report_disagreement(*loop_.site, where, by_kernel, as_written);
}

void Checker::compare(long row, Complex by_kernel) const {
  const Complex plain = facts_of(row).plain;
  CheckedRow totals;
  totals.by_kernel = {by_kernel.real(), by_kernel.imag()};
  totals.as_written = {plain.real(), plain.imag()};
  compare(row, totals);
}

void check_row(const Checker& checker, long row, const CheckedRow& totals) {
  checker.compare(row - checker.first_ordinal(), totals);
}

}  // namespace quartet::detail
