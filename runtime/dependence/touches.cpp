#include "runtime/dependence/touches.h"

#include <algorithm>

#include "runtime/formats/csr/kernels.h"
#include "runtime/formats/survey.h"

namespace quartet::detail {
namespace {

Extent elements(const void* array, std::size_t size, long first, long end) {
  if (first >= end) return {};
  return {address_of(array) + static_cast<Address>(first) * size,
          address_of(array) + static_cast<Address>(end) * size};
}

// Whether the first row's bound is element `first` of the access's array, or next to it.
bool holds_bounds(const Loop& loop, const Access& access) {
  const IndexArray starts = loop.csr.starts;
  const Address first_row = access.base + static_cast<Address>(loop.rows.first) * starts.size;
  const Address distance = address_of(starts.data) - first_row + starts.size;
  return access.role == Role::pattern &&
         (distance <= 2U * starts.size || access.base == address_of(starts.data));
}

}  // namespace

Extent described_extent(const Loop& loop, const Access& access, Range rows) {
  if (rows.size() <= 0 || access.width == 0) return {};
  if (access.kind == Access::Kind::within) return {access.base, access.last};
  if (access.kind == Access::Kind::indirect) return {Address{0}, ~Address{0}};
  Address first = access.base, last = access.last;
  if (rows.size() < loop.rows.count) {
    const auto stride = static_cast<Address>(stride_of(loop, access));
    first = access.base + static_cast<Address>(rows.first) * stride;
    last = access.base + static_cast<Address>(rows.end - 1) * stride;
  }
  return {std::min(first, last), std::max(first, last) + access.width};
}

AccessSet source_accesses(const Loop& loop) {
  if (loop.product.kind != ProductForm::Kind::gather || loop.product.evaluate != nullptr) return 0;
  return accesses_where(loop, [&](const Access& access) {
    return access.is_in_source && !writes(access) && needs_inspector(loop, access) &&
           access.base == address_of(loop.product.source);
  });
}

Extent source_extent(const Loop& loop, Span columns) {
  if (columns.low > columns.high) return {};
  return elements(loop.product.source, formats::scalar_bytes(loop.product.scalar), columns.low,
                  columns.high + 1);
}

bool find_plain_runs(const Loop& loop, Range rows, Extent* runs) {
  const CsrArrays& csr = loop.csr;
  if (csr.options.only_bounds || !formats::csr::has_wide_indices(csr) || rows.size() <= 0) return false;
  const long first = formats::csr::bound_of(csr, rows.first), end = formats::csr::bound_of(csr, rows.end);
  const std::array arrays = {elements(csr.starts.data, csr.starts.size, rows.first, rows.end + 1),
                             elements(csr.columns.data, csr.columns.size, first, end),
                             elements(csr.values, csr.value_size, first, end)};
  const auto run_of = [&](const Access& access) -> Extent {
    if (access.kind == Access::Kind::within) {
      const auto is_inside = [&](Extent array) { return array.overlaps({access.base, access.last}); };
      return std::ranges::count_if(arrays, is_inside) == 1 ? *std::ranges::find_if(arrays, is_inside)
                                                           : Extent();
    }
    if (!access.is_at_entry) return holds_bounds(loop, access) ? arrays[0] : Extent();
    if (access.base == address_of(csr.columns.data)) return arrays[1];
    return access.base == address_of(csr.values) ? arrays[2] : Extent();
  };
  for (int id = 0; id < loop.access_count; ++id) {
    const Access& access = loop.accesses[id];
    if (!needs_inspector(loop, access) || (access.is_in_source && access.role == Role::none)) continue;
    runs[id] = in_matrix(access) ? run_of(access) : Extent();
    if (runs[id].empty()) return false;
  }
  return formats::csr::visit_wide_index(csr.starts, [&]<class Bound>(Bound /*zero*/) {
    const auto* const bounds = static_cast<const Bound*>(csr.starts.data);
    return std::is_sorted(bounds + rows.first, bounds + rows.end + 1);
  });
}

bool has_plain_rows(const Loop& loop) {
  std::array<Extent, kMaxAccesses> runs;
  return find_plain_runs(loop, loop.all_rows(), runs.data());
}

HullFinder::HullFinder(const Loop& loop, AccessSet wanted) : loop_(loop) {
  const AccessSet inspected = inspected_accesses(loop);
  measured_ = (inspected & wanted) != 0 ? inspected : 0;
  if (measured_ == 0 || !formats::csr::has_shared_bounds(loop.csr)) return;

  source_ = source_accesses(loop) & wanted;
  by_column_ = wanted & ~source_ & accesses_where(loop, [](const Access& access) {
                 return access.kind == Access::Kind::indirect && access.is_at_column;
               });
  for_each_access(inspected, [&](int id) {
    const Access& access = loop.accesses[id];
    if (writes(access)) return;
    if (access.kind == Access::Kind::indirect && access.is_at_entry) {
      by_entry_ |= only(id);
    } else if (holds_bounds(loop, access)) {
      bounds_ |= only(id);
    }
  });
  const AccessSet explained = bounds_ | by_entry_ | source_ | by_column_;
  scans_ = (inspected & wanted & ~explained) == 0;
  if (scans_) measured_ = explained;
}

void HullFinder::measure(Range rows, Extent* hulls) const {
  if (measured_ == 0 || rows.size() <= 0) return;
  if (!scans_) {
    HullVisitor visitor;
    visitor.far = hulls;
    loop_.inspect(rows, visitor);
    for (int access = 0; access < HullVisitor::kNear; ++access) hulls[access].add(visitor.near[access]);
    return;
  }
  const auto add = [&](AccessSet set, Extent hull) {
    for_each_access(set, [&](int access) { hulls[access].add(hull); });
  };
  const CsrArrays& csr = loop_.csr;
  add(bounds_, elements(csr.starts.data, csr.starts.size, rows.first, rows.end + 1));
  const Span bounds = formats::csr::index_span(csr.starts, rows.first, rows.end + 1);
  const long first = bounds.low - csr.options.entry_base, end = bounds.high - csr.options.entry_base;
  const auto add_elements = [&](AccessSet set, long low, long past) {
    for_each_access(set, [&](int id) {
      const Access& access = loop_.accesses[id];
      hulls[id].add(elements(pointer_to<void>(access.base), access.width, low, past));
    });
  };
  add_elements(by_entry_, first, end);
  if ((source_ | by_column_) == 0 || first == end) return;
  const Span columns = formats::csr::index_span(csr.columns, first, end);
  add(source_, source_extent(loop_, columns));
  add_elements(by_column_, columns.low, columns.high + 1);
}

}  // namespace quartet::detail
