#include "compiler/compare/input.h"

#include <fstream>

#include "compiler/driver/failure.h"
#include "compiler/driver/process.h"
#include "compiler/pictures/spy.h"
#include "quartet/matrix.h"

namespace quartet::compare {
namespace {

// As support/product.cpp reads it.
std::string write_arrays(const Matrix& matrix) {
  std::string path = driver::temporary_path("matrix");
  std::ofstream file(path, std::ios::binary);
  const auto write = [&]<class T>(const std::vector<T>& array) {
    const std::size_t bytes = array.size() * sizeof(T);
    file.write(reinterpret_cast<const char*>(&bytes), sizeof bytes);
    file.write(reinterpret_cast<const char*>(array.data()), static_cast<std::streamsize>(bytes));
  };
  write(std::vector{matrix.columns});
  write(matrix.row);
  write(matrix.col);
  write(matrix.val);
  if (!file.flush())
    throw driver::Failure("cannot write a copy of the matrix to '" + path + "' (see TMPDIR)");
  return path;
}

}  // namespace

Input load_input(const std::string& name, bool is_built_in) {
  const Matrix matrix = load_matrix(name);
  return {name,
          matrix.rows,
          matrix.columns,
          matrix.entries(),
          !matrix.imag.empty(),
          pictures::spy_svg(matrix, name),
          is_built_in ? write_arrays(matrix) : name};
}

}  // namespace quartet::compare
