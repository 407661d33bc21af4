#include "runtime/loop/loop.h"

#include <algorithm>

#include "runtime/formats/survey.h"

namespace quartet::detail {

bool Loop::takes_any_parts() const {
  return scatter_count == 0 && std::ranges::none_of(all_partials(), &QuartetPartial::needs_row_order);
}

std::size_t result_bytes(const ProductForm& product) {
  return product.term != nullptr ? product.term->result_bytes : formats::scalar_bytes(product.scalar);
}

long stride_of(const Loop& loop, const Access& access) {
  const long steps = loop.rows.count - 1;
  const auto distance = static_cast<long>(access.last - access.base);
  // Spares the common case a division.
  if (distance == steps * static_cast<long>(access.width)) return static_cast<long>(access.width);
  return steps > 0 ? distance / steps : 0;
}

Subloop::Subloop(const Loop& whole, Range some) : Loop(whole) {
  rows = {whole.rows.counter(some.first), whole.rows.step, some.size()};
  first_ordinal += some.first;
  accesses = own_accesses_.data();
  std::ranges::transform(whole.all_accesses(), own_accesses_.begin(), [&](Access access) {
    if (access.kind != Access::Kind::strided) return access;
    const auto stride = static_cast<Address>(stride_of(whole, access));
    access.last = access.base + (some.end - 1) * stride;
    access.base += some.first * stride;
    return access;
  });
  for (IndexArray* bounds : {&csr.starts, &csr.ends})
    bounds->data = at(static_cast<const std::byte*>(bounds->data), some.first * bounds->size);
  if (product.output != 0) product.output += some.first * formats::scalar_bytes(product.scalar);
}

}  // namespace quartet::detail
