// Decodes slices into the steps that a general product's term reads.
#pragma once

#include "runtime/formats/slices/values.h"

namespace quartet::formats::slices {

struct GeneralCopy {
  Slicing slicing;
  std::vector<std::uint32_t> filled_rows;  // of each slice of rows: a bit for each that has entries
  std::vector<Values> planes;
};

// Runs the term on the slices in [first, end). T is the type of the values.
template <class T>
void run_slices(const GeneralCopy& copy, std::size_t first, std::size_t end, const TermSource& source,
                void* results);

}  // namespace quartet::formats::slices
