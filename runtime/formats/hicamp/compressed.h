// The compressed formats, whose segments are lists with an item for each entry or row.
#pragma once

#include "runtime/formats/hicamp/encoding.h"

namespace quartet::formats::hicamp {

// Three lists: values, column deltas and row lengths (the deltas of the row breaks).
std::unique_ptr<Encoding> encode_hcsr(Store& store, const MatrixView& matrix, const Cuts& cuts);

// Two lists: values, and row and column deltas interleaved.
std::unique_ptr<Encoding> encode_hcoo(Store& store, const MatrixView& matrix, const Cuts& cuts);

}  // namespace quartet::formats::hicamp
