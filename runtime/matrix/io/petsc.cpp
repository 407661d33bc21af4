// What MatView writes to a binary viewer, all of it big-endian:
//   class id, rows, columns, entries | each row's length | column indices | values | other objects
// The file does not say which PetscInt and PetscScalar wrote it. The class id shows the first, and what
// follows the values shows the second.
#include "runtime/matrix/error.h"
#include "runtime/matrix/io/binary_array.h"
#include "runtime/matrix/io/readers.h"

namespace quartet::matrix {
namespace {

using Kind = BinaryArray::Kind;

constexpr std::int64_t kFirstClass = 1211211, kMatrixClass = 1211216, kLastClass = 1211299;
// In place of the number of entries. Only the values follow, row by row.
constexpr std::int64_t kDense = -1;

bool starts_object(std::string_view bytes, int width) {
  const BinaryArray id{"", Kind::integer, width, std::endian::big, std::string(bytes.substr(0, width))};
  return id.size() == 1 && id.whole(0) >= kFirstClass && id.whole(0) <= kLastClass;
}

BinaryArray read_array(InputFile& file, const std::string& name, Kind kind, int width, std::int64_t count) {
  BinaryArray array{name, kind, width, std::endian::big, file.read_whole(count * width)};
  if (array.size() < count) refuse_early_end(count, name, array.size());
  return array;
}

BinaryArray read_values(InputFile& file, std::int64_t count, int integer_width) {
  const auto is_at_end = [&] { return file.head().empty() || starts_object(file.head(), integer_width); };
  BinaryArray values = read_array(file, "values in double precision", Kind::real, sizeof(double), count);
  if (is_at_end()) return values;
  values.bytes += file.read_whole(values.bytes.size());
  values.kind = Kind::complex;
  values.width *= 2;
  if (values.size() < count || !is_at_end())
    throw Error("the file's length fits neither real nor complex values in double precision");
  return values;
}

}  // namespace

bool is_petsc(const Sample& sample) {
  return starts_object(sample.bytes, 4) || starts_object(sample.bytes, 8);
}

Listing read_petsc(const Reading& reading) {
  InputFile& file = reading.bytes;
  const int width = starts_object(file.head(), 4) ? 4 : 8;
  if (read_array(file, "class ids", Kind::integer, width, 1).whole(0) != kMatrixClass)
    throw Error("the PETSc file starts with a vector or another object: write the matrix first");
  const BinaryArray sizes = read_array(file, "sizes", Kind::integer, width, 3);
  const auto count = [&](int k, const char* things) {
    return parse_count(std::to_string(sizes.whole(k)), things);
  };
  const bool is_dense = sizes.whole(2) == kDense;
  Header header{count(0, "rows"), count(1, "columns")};
  header.entries = is_dense ? header.rows * header.columns : count(2, "entries");
  check_count(static_cast<double>(header.entries), "entries");
  check_header(header);

  const BinaryArray lengths =
      read_array(file, "row lengths", Kind::integer, width, is_dense ? 0 : header.rows);
  const BinaryArray columns =
      read_array(file, "column indices", Kind::integer, width, is_dense ? 0 : header.entries);
  const BinaryArray values = read_values(file, header.entries, width);
  if (values.kind == Kind::complex) header.field = Field::complex;

  Listing listing{header, reading.window};
  std::int64_t k = 0;
  for (int row = 0; row < (is_dense && header.entries == 0 ? 0 : header.rows); ++row) {
    const std::int64_t length = is_dense ? header.columns : lengths.index(row, header.entries - k + 1);
    for (int place = 0; place < length; ++place, ++k)
      listing.add({row, is_dense ? place : columns.index(k, header.columns), values.real(k)},
                  values.imaginary(k), k);
  }
  if (k != header.entries)
    throw Error("the row lengths cover " + std::to_string(k) + " entries, but " +
                std::to_string(header.entries) + " are declared");
  return listing;
}

}  // namespace quartet::matrix
