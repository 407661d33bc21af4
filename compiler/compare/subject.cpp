#include "compiler/compare/subject.h"

#include <fstream>

#include "compiler/driver/failure.h"
#include "compiler/pictures/spy.h"
#include "quartet/matrix.h"

namespace quartet::compare {
namespace {

// As support/product.cpp reads it.
void write_image(const Matrix& matrix, const std::string& path) {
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
}

}  // namespace

Subject load_subject(const std::string& name, const std::string& image) {
  const Matrix matrix = load_matrix(name);
  if (!image.empty()) write_image(matrix, image);
  return {name,
          matrix.rows,
          matrix.columns,
          matrix.entries(),
          !matrix.imag.empty(),
          pictures::spy_svg(matrix, name),
          {image.empty() ? name : image}};
}

}  // namespace quartet::compare
