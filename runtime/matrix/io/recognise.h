// Finds the matrix in a file, and the reader for it. Both functions may throw an Error.
#pragma once

#include "runtime/matrix/io/readers.h"

namespace quartet::matrix {

// Moves to SuiteSparse's NAME/NAME.mtx or NAME/NAME.rb, or else to the only matrix or the only member.
void find_matrix(InputFile& file);

// Reads that member, and verifies the whole file.
Listing read_listing(InputFile& file, const Team& team, const Window& window = {});

}  // namespace quartet::matrix
