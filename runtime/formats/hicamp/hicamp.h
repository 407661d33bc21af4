// The five formats of Stevenson et al., "Sparse Matrix-Vector Multiply on the HICAMP Architecture" (ICS
// 2012).
#pragma once

#include <array>
#include <vector>

#include "runtime/formats/format.h"
#include "runtime/formats/hicamp/store.h"

namespace quartet::formats::hicamp {

// A matrix without values has one bit in each cell, in all of the first three.
enum class Scheme : std::uint8_t {
  rma,   // a value in each cell, row by row
  qts,   // a value in each cell, in the order of QuadTreeSymmetric
  nzd,   // a bit in each cell, in that order, and a list of the values
  hcsr,  // three lists: values, column deltas and row lengths (the deltas of the row breaks)
  hcoo,  // two lists: values, and row and column deltas interleaved
};

inline constexpr std::array kSchemes = {Scheme::rma, Scheme::qts, Scheme::nzd, Scheme::hcsr, Scheme::hcoo};
inline constexpr std::array kDegrees = {2, 4, 8};
// The one that the paper's kernels use.
inline constexpr int kDefaultDegree = 4;

// The registry's entry, which packs each matrix in a store of its own, of the default degree.
const Format& format(Scheme scheme);

// Matrices in one store share the lines they have in common, and each reports the whole store's bytes. None
// may multiply while another is packed, refreshed or destroyed.
std::unique_ptr<Packed> pack_into(std::shared_ptr<Store> store, Scheme scheme, const MatrixView& matrix,
                                  const Team& team);

struct Footprint {
  std::string_view format;
  int degree = 0;
  std::size_t line_bytes = 0;  // the paper's equation 4
  std::size_t bytes = 0;       // as Packed counts them
};

// Packs the matrix in each scheme at each degree. The degree changes fastest.
std::vector<Footprint> measure_footprints(const MatrixView& matrix, const Team& team,
                                          std::span<const int> degrees = kDegrees);

}  // namespace quartet::formats::hicamp
