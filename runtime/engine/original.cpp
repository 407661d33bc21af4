#include "runtime/engine/original.h"

#include <cfenv>
#include <cstdint>

#include "runtime/dependence/hazards.h"
#include "runtime/simd/semiring.h"

namespace quartet::detail {
namespace {

bool changes_rounding() {
  return settings().original == Original::upward || settings().original == Original::downward;
}

double indices_in(Span span) {
  return span.low <= span.high ? static_cast<double>(span.high) - static_cast<double>(span.low) + 1 : 0;
}

ProductCounts count_product(const Loop& loop) {
  EntryVisitor visitor;
  loop.inspect(loop.all_rows(), visitor);
  const auto entries = static_cast<double>(visitor.count), rows = static_cast<double>(loop.rows.count);
  const double results =
      loop.product.kind == ProductForm::Kind::scatter ? indices_in(visitor.target_span) : rows;
  ProductCounts counts;
  simd::visit_scalar(loop.product.scalar, [&]<class T>(T /*zero*/) {
    constexpr double kAddition = kIsComplex<T> ? 2 : 1, kMultiplication = kIsComplex<T> ? 6 : 1;
    counts.operations = entries * (kAddition + (visitor.has_values ? kMultiplication : 0));
    counts.matrix_bytes =
        (entries + rows) * sizeof(std::int32_t) + (visitor.has_values ? entries * sizeof(T) : 0);
    counts.vector_bytes = (indices_in(visitor.column_span) + results) * sizeof(T);
  });
  return counts;
}

}  // namespace

void begin_original() {
  if (changes_rounding()) std::fesetround(settings().original == Original::upward ? FE_UPWARD : FE_DOWNWARD);
}

void end_original() {
  if (changes_rounding()) std::fesetround(FE_TONEAREST);
}

void record_original(const Loop& loop, RunRecord& record) {
  record.explain("QUARTET_ORIGINAL is set");
  if (settings().original == Original::counted && loop.product.kind != ProductForm::Kind::none &&
      loop.product.term == nullptr && loop.has_inspector() && can_inspect(loop))
    record.counts = count_product(loop);
}

}  // namespace quartet::detail
