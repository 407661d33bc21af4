// Which processor of a mesh owns each entry of a matrix.
#pragma once

#include <string>
#include <vector>

#include "compiler/directives/mapping.h"
#include "quartet/matrix.h"

namespace quartet::pictures {

// Processors are numbered along the mesh's rows.
struct Owners {
  std::string distribution;  // as in "cyclic(3),*"
  int mesh_rows = 1, mesh_columns = 1;
  std::vector<int> mesh_row_of, mesh_column_of;  // for each row, and each column

  int of(int row, int column) const { return mesh_row_of[row] * mesh_columns + mesh_column_of[column]; }
};

// The mapping is as the options give it. If it names no mesh, that has this many processors.
Owners find_owners(const Matrix& matrix, const compiler::Mapping& mapping, int processors);

}  // namespace quartet::pictures
