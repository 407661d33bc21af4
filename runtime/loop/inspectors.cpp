// The inspectors that the library makes for a loop.
#include <complex>

#include "runtime/formats/csr/kernels.h"
#include "runtime/loop/loop.h"
#include "runtime/simd/semiring.h"

namespace quartet::detail {
namespace {

namespace csr = formats::csr;

// The numbers of a plain gather's accesses. The last two are -1 if the inspector leaves them out.
struct CsrAccesses {
  int bounds = -1, columns = -1, values = -1, source = -1;

  explicit CsrAccesses(const QuartetLoop& loop) {
    for (int id = 0; id < loop.access_count; ++id) {
      const Access& access = loop.accesses[id];
      if (access.kind == Access::Kind::strided || access.is_uninspected) continue;
      if (access.role == Role::pattern) (access.is_row_bounds ? bounds : columns) = id;
      if (access.role == Role::values) values = id;
      if (access.role == Role::none) source = id;
    }
  }
};

template <class Column, class T, class Visitor>
[[gnu::flatten, gnu::always_inline]] inline void inspect_csr_row(const QuartetLoop& loop,
                                                                 CsrAccesses accesses, long row,
                                                                 Visitor& visitor) {
  const CsrArrays& matrix = loop.csr;
  for (const IndexArray bounds : {matrix.starts, matrix.ends})
    visitor.touch(accesses.bounds, at(static_cast<const char*>(bounds.data), row * bounds.size), bounds.size);
  const long first = csr::bound_of(matrix, row);
  const long end = csr::index_at(matrix.ends, row) - matrix.options.entry_base;
  const auto* const columns = static_cast<const Column*>(matrix.columns.data);
  const auto *const values = static_cast<const T*>(matrix.values), *const source = static_cast<const T*>(
                                                                       loop.product.source);
  visitor.touch(accesses.columns, at(columns, first), end - first);
  if (accesses.values >= 0) visitor.touch(accesses.values, at(values, first), end - first);
  for (long entry = first; entry < end; ++entry) {
    if (accesses.source >= 0) visitor.touch(accesses.source, at(source, columns[entry]));
    accesses.values >= 0 ? visitor.entry(columns + entry, values + entry) : visitor.entry(columns + entry);
  }
}

template <class Visitor>
void inspect_csr(const void* context, const QuartetRows* rows, long first, long end, Visitor* visitor) {
  const auto& loop = *static_cast<const QuartetLoop*>(context);
  csr::visit_wide_index(loop.csr.columns, [&]<class Column>(Column /*zero*/) {
    simd::visit_scalar(loop.product.scalar, [&]<class T>(T /*zero*/) {
      const auto inspect = [&loop, accesses = CsrAccesses(loop)](long counter, Visitor& local) {
        inspect_csr_row<Column, T>(loop, accesses, counter - loop.rows.first, local);
      };
      call_inspector<decltype(inspect)>(&inspect, rows, first, end, visitor);
    });
  });
}

template <class Visitor>
void inspect_rows(const void* context, const QuartetRows* rows, long first, long end, Visitor* visitor) {
  const auto& loop_rows = *static_cast<const QuartetRowInspector*>(context);
  const auto inspect = [&](long counter, Visitor& local) {
    const QuartetVisitor forward = {
        &local,
        [](void* state, int access, const void* address, std::size_t bytes) {
          static_cast<Visitor*>(state)->touch(access, static_cast<const char*>(address), bytes);
        },
        [](void* state, long target, long column, const double* value) {
          auto& to = *static_cast<Visitor*>(state);
          value != nullptr ? to.scatter(target, column, std::complex(value[0], value[1]))
                           : to.scatter(target, column);
        }};
    loop_rows.inspect(loop_rows.context, counter, &forward);
  };
  call_inspector<decltype(inspect)>(&inspect, rows, first, end, visitor);
}

}  // namespace

extern "C" void quartet_inspect_rows(QuartetLoop* loop, const QuartetRowInspector* rows) {
  loop->inspector = {rows, inspect_rows, inspect_rows, inspect_rows};
}

extern "C" void quartet_inspect_csr(QuartetLoop* loop) {
  loop->inspector = {loop, inspect_csr, inspect_csr, inspect_csr};
  loop->offsets = {loop, [](const void* context, long counter) {
                     const auto& whole = *static_cast<const QuartetLoop*>(context);
                     return csr::bound_of(whole.csr, counter - whole.rows.first);
                   }};
}

}  // namespace quartet::detail
