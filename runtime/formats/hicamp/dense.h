// The formats that store a matrix as if it were dense, and leave its zeros to the store.
//
// A cell cannot show a second entry, nor, where it holds a value, one whose bits are all zero. Such entries,
// and those that have no cell, go to a second matrix in `hcoo` form in the same store.
#pragma once

#include "runtime/formats/hicamp/encoding.h"

namespace quartet::formats::hicamp {

// The cuts come from aligned_cuts(), with a height that is a power of two and at least 32, so that no word
// lies in two tiles. A matrix without values has one bit in each cell, in all three formats.

// A value in each cell, row by row.
std::unique_ptr<Encoding> encode_rma(Store& store, const MatrixView& matrix, const Cuts& cuts,
                                     const Team& team);

// A value in each cell, in the order of QuadTreeSymmetric.
std::unique_ptr<Encoding> encode_qts(Store& store, const MatrixView& matrix, const Cuts& cuts,
                                     const Team& team);

// A bit in each cell, in that order, and a list of the values.
std::unique_ptr<Encoding> encode_nzd(Store& store, const MatrixView& matrix, const Cuts& cuts,
                                     const Team& team);

}  // namespace quartet::formats::hicamp
