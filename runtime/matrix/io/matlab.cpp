// MATLAB's .mat files, through matio. It is loaded only for such a file, as it brings HDF5 and dozens of
// other libraries with it.
#include <dlfcn.h>
#include <matio.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <memory>

#include "runtime/matrix/error.h"
#include "runtime/matrix/io/binary_array.h"
#include "runtime/matrix/io/readers.h"
#include "runtime/matrix/text.h"

namespace quartet::matrix {
namespace {

using Kind = BinaryArray::Kind;

template <class Function>
Function* from_matio(const char* name) {
  static void* const library = dlopen(QUARTET_MATIO_LIBRARY, RTLD_NOW);
  void* const function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr)
    throw Error("reading a MATLAB .mat file needs " QUARTET_MATIO_LIBRARY ", which is missing");
  return reinterpret_cast<Function*>(function);
}
#define MATIO(name) from_matio<decltype(name)>(#name)

using Variable = std::unique_ptr<matvar_t, decltype(&Mat_VarFree)>;

// matio says only through its log that a file is damaged.
thread_local std::string complaint;

// The message is const in some versions of matio.
template <class Char>
void note_complaint(int level, Char* message) {
  if (level <= MATIO_LOG_LEVEL_WARNING && complaint.empty()) complaint = message;
}

// matio opens a path, so what comes out of an archive or a pipe is written to a temporary file.
class PlainFile {
 public:
  explicit PlainFile(InputFile& file) : path_(file.path()), is_copy_(!file.is_plain()) {
    if (!is_copy_) return;
    std::error_code ignored;
    path_ = std::filesystem::temp_directory_path(ignored) / "quartet-XXXXXX";
    const int descriptor = mkstemp(path_.data());
    if (descriptor < 0) throw Error("cannot make the temporary file " + quote(path_));
    close(descriptor);
  }
  PlainFile(const PlainFile&) = delete;
  PlainFile& operator=(const PlainFile&) = delete;
  ~PlainFile() {
    if (is_copy_) unlink(path_.c_str());
  }

  const std::string& fill(InputFile& file) const {
    if (!is_copy_) return path_;
    std::ofstream copy(path_, std::ios::binary);
    for (std::string_view bytes = file.read(); !bytes.empty() && copy; bytes = file.read()) copy << bytes;
    if (!copy.flush()) throw Error("cannot write the temporary file " + quote(path_));
    return path_;
  }

 private:
  std::string path_;
  bool is_copy_;
};

// SuiteSparse's files have a structure `Problem`, whose field `A` is the matrix.
const matvar_t* sparse_matrix_in(matvar_t* variable) {
  if (variable->class_type == MAT_C_STRUCT) variable = MATIO(Mat_VarGetStructFieldByName)(variable, "A", 0);
  return variable != nullptr && variable->class_type == MAT_C_SPARSE && variable->rank == 2 ? variable
                                                                                            : nullptr;
}

Variable only_sparse_variable(mat_t* file) {
  Variable found(nullptr, MATIO(Mat_VarFree));
  while (Variable next{MATIO(Mat_VarReadNext)(file), MATIO(Mat_VarFree)}) {
    if (sparse_matrix_in(next.get()) == nullptr) continue;
    const auto name_of = [](const Variable& each) { return quote(each->name != nullptr ? each->name : ""); };
    if (found)
      throw Error("the file has several sparse matrices, such as " + name_of(found) + " and " +
                  name_of(next) + ": save the one you want by itself");
    found = std::move(next);
  }
  if (!complaint.empty()) throw Error("the MATLAB file is damaged: " + quote(complaint));
  if (!found) throw Error("the MATLAB file has no sparse matrix: save sparse(A)");
  return found;
}

BinaryArray array_of(const char* name, const void* data, std::size_t count, matio_types type) {
  const bool is_signed =
      type == MAT_T_INT8 || type == MAT_T_INT16 || type == MAT_T_INT32 || type == MAT_T_INT64;
  const Kind kind = type == MAT_T_DOUBLE || type == MAT_T_SINGLE ? Kind::real
                    : is_signed                                  ? Kind::integer
                                                                 : Kind::natural;
  const std::size_t width = MATIO(Mat_SizeOf)(type);
  if (width == 0 || (data == nullptr && count > 0))
    throw Error("the MATLAB file lacks its " + std::string(name));
  return {name,
          kind,
          static_cast<int>(width),
          std::endian::native,
          {static_cast<const char*>(data), count * width}};
}

Listing list_entries(const matvar_t& matrix, const Window& window) {
  const auto* const sparse = static_cast<const mat_sparse_t*>(matrix.data);
  Header header{parse_count(std::to_string(matrix.dims[0]), "rows"),
                parse_count(std::to_string(matrix.dims[1]), "columns")};
  if (sparse == nullptr || sparse->njc != header.columns + 1 || (matrix.isComplex && sparse->data == nullptr))
    throw Error("the MATLAB file lacks some of its columns");
  const BinaryArray starts = array_of("column starts", sparse->jc, sparse->njc, MAT_T_UINT32);
  const BinaryArray rows = array_of("row indices", sparse->ir, sparse->nir, MAT_T_UINT32);
  const mat_complex_split_t parts = matrix.isComplex ? *static_cast<const mat_complex_split_t*>(sparse->data)
                                                     : mat_complex_split_t{sparse->data, nullptr};
  const BinaryArray real = array_of("values", parts.Re, sparse->ndata, matrix.data_type);
  const BinaryArray imaginary =
      array_of("imaginary parts", parts.Im, matrix.isComplex ? sparse->ndata : 0, matrix.data_type);
  header.entries = starts.index(header.columns, std::min(rows.size(), real.size()) + 1);
  header.field = matrix.isComplex ? Field::complex : Field::real;
  check_header(header);

  Listing listing{header, window};
  std::int64_t k = starts.index(0, 1);
  for (int column = 0; column < header.columns; ++column) {
    const std::int64_t end = starts.index(column + 1, header.entries + 1);
    if (end < k) throw Error("column " + std::to_string(column + 1) + " ends before it starts");
    for (; k < end; ++k)
      listing.add({rows.index(k, header.rows), column, real.real(k)},
                  matrix.isComplex ? std::optional(imaginary.real(k)) : std::nullopt, k);
  }
  return listing;
}

}  // namespace

bool is_matlab(const Sample& sample) {
  return sample.bytes.starts_with("MATLAB 5.0") || sample.bytes.starts_with("MATLAB 7.3");
}

Listing read_matlab(const Reading& reading) {
  const PlainFile plain(reading.bytes);
  complaint.clear();
  MATIO(Mat_LogInitFunc)("quartet", note_complaint);
  const std::unique_ptr<mat_t, decltype(&Mat_Close)> file(
      MATIO(Mat_Open)(plain.fill(reading.bytes).c_str(), MAT_ACC_RDONLY), MATIO(Mat_Close));
  if (!file) throw Error("the MATLAB file has a damaged header");
  const Variable variable = only_sparse_variable(file.get());
  return list_entries(*sparse_matrix_in(variable.get()), reading.window);
}

}  // namespace quartet::matrix
