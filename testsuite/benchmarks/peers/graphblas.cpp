#include "testsuite/benchmarks/peers/graphblas.h"

#include <cstdlib>
#include <cstring>

#include "testsuite/benchmarks/peers/peers.h"

namespace quartet::bench {
namespace {

using graphblas::check;
using graphblas::Object;

template <class T>
struct Typed;
template <>
struct Typed<float> {
  GrB_Type type = GrB_FP32;
  GrB_BinaryOp plus = GrB_PLUS_FP32;
  GrB_Semiring semiring = GrB_PLUS_TIMES_SEMIRING_FP32;
  static constexpr auto kBuild = GrB_Matrix_build_FP32;
  static constexpr auto kAssign = GrB_Matrix_assign_FP32;
};
template <>
struct Typed<double> {
  GrB_Type type = GrB_FP64;
  GrB_BinaryOp plus = GrB_PLUS_FP64;
  GrB_Semiring semiring = GrB_PLUS_TIMES_SEMIRING_FP64;
  static constexpr auto kBuild = GrB_Matrix_build_FP64;
  static constexpr auto kAssign = GrB_Matrix_assign_FP64;
};
template <>
struct Typed<Complex> {
  GrB_Type type = GxB_FC64;
  GrB_BinaryOp plus = GxB_PLUS_FC64;
  GrB_Semiring semiring = GxB_PLUS_TIMES_FC64;
  static constexpr auto kBuild = GxB_Matrix_build_FC64;
  static constexpr auto kAssign = GxB_Matrix_assign_FC64;
};

// Building from triples lets GraphBLAS see that all values are equal, and keep only one.
template <class T>
void build(GrB_Matrix matrix, const Operands& a, const T* val) {
  std::vector<GrB_Index> rows, columns(a.col, a.col + a.entries());
  for (int i = 0; i < a.rows; ++i) rows.resize(a.row[i + 1], i);
  check(Typed<T>::kBuild(matrix, rows.data(), columns.data(), val, a.entries(), Typed<T>().plus));
  check(GrB_Matrix_wait(matrix, GrB_MATERIALIZE));
}

template <class T>
void enter_as(const Operands& a, const T* val, const T* x, T* y, const Use& use) {
  const Typed<T> typed;
  const Object matrix(typed.type, a.rows, a.columns), source(typed.type, a.columns, a.width),
      result(typed.type, a.rows, a.width);
  build(matrix, a, val);
  const std::size_t row_bytes = a.width * sizeof(T);
  void* copy = std::memcpy(std::malloc(a.columns * row_bytes), x, a.columns * row_bytes);
  check((a.width > 1 ? GxB_Matrix_pack_FullR : GxB_Matrix_pack_FullC)(source, &copy, a.columns * row_bytes,
                                                                      false, nullptr));

  // Adding into a full result lets GraphBLAS work in place.
  const auto multiply = [&] {
    check(Typed<T>::kAssign(result, nullptr, nullptr, T(), GrB_ALL, a.rows, GrB_ALL, a.width, nullptr));
    check(GrB_mxm(result, nullptr, typed.plus, typed.semiring, matrix, source, nullptr));
    check(GrB_Matrix_wait(result, GrB_MATERIALIZE));
  };
  use(multiply, [&] {
    void* elements = nullptr;
    GrB_Index bytes = 0;
    check(GxB_Matrix_unpack_FullR(result, &elements, &bytes, nullptr, nullptr));
    std::memcpy(static_cast<void*>(y), elements, a.rows * row_bytes);
    std::free(elements);
  });
}

void enter(const Operands& a, const Use& use) {
  graphblas::initialise();
  visit_arrays(a, [&]<class T>(const T* val, const T* x, T* y) { enter_as(a, val, x, y, use); });
}

}  // namespace

const Peer kGraphBlas = {"GraphBLAS", enter};

}  // namespace quartet::bench
