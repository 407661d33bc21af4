// Decodes slices into the steps that a general product's term reads.
#pragma once

#include "runtime/formats/slices/values.h"

namespace quartet::formats::slices {

// Its padding repeats a live lane's column, so that a term can load for all lanes.
struct GeneralCopy {
  // With no values yet.
  GeneralCopy(const MatrixView& matrix, const Team& team);

  Slicing slicing;
  std::vector<std::uint32_t> filled_rows;  // of each slice of rows: a bit for each that has entries
  std::vector<std::uint32_t> live_lanes;   // of each step, by the place of its columns
  std::vector<Values> planes;
};

// Runs the term on the slices in [first, end). T is the type of the values.
template <class T>
void run_slices(const GeneralCopy& copy, std::size_t first, std::size_t end, const TermSource& source,
                void* results);

}  // namespace quartet::formats::slices
