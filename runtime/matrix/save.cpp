#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <system_error>

#include "runtime/matrix/fault.h"
#include "runtime/matrix/market_writer.h"
#include "runtime/simd/float_modes.h"

namespace quartet {
namespace {

namespace fs = std::filesystem;

bool is_well_formed(const matrix::View& matrix) {
  const auto in_range = [&](int column) { return column >= 0 && column < matrix.columns; };
  return matrix.rows >= 0 && matrix.columns >= 0 && matrix.row.size() == std::size_t{1} + matrix.rows &&
         matrix.row.front() == 0 && matrix.row.back() == std::ssize(matrix.col) &&
         std::is_sorted(matrix.row.begin(), matrix.row.end()) && matrix.val.size() == matrix.col.size() &&
         (matrix.imag.empty() || matrix.imag.size() == matrix.col.size()) &&
         std::all_of(matrix.col.begin(), matrix.col.end(), in_range);
}

void check(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

void write_text(const matrix::MarketWriter& writer, std::FILE* file) {
  writer.write(
      [&](std::string_view text) { check(std::fwrite(text.data(), 1, text.size(), file) == text.size()); });
  check(std::fflush(file) == 0);
}

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File open_file(const fs::path& path, const char* mode) {
  File file(std::fopen(path.c_str(), mode), std::fclose);
  check(file != nullptr);
  return file;
}

// Writes beside the target and then renames, so that a failure leaves the old file as it was.
void replace_file(const matrix::MarketWriter& writer, const fs::path& target) {
  // Renaming asks only for the folder's permission.
  check(faccessat(AT_FDCWD, target.c_str(), W_OK, AT_EACCESS) == 0 || errno == ENOENT);
  const fs::path draft = target.parent_path() / (".quartet-" + std::to_string(std::random_device()()));
  const File file = open_file(draft, "wx");
  try {
    if (fs::exists(target)) fs::permissions(draft, fs::status(target).permissions());
    write_text(writer, file.get());
    check(fsync(fileno(file.get())) == 0);
    fs::rename(draft, target);
  } catch (...) {
    std::remove(draft.c_str());
    throw;
  }
}

void save(const matrix::View& matrix, const std::string& path, const std::string& form) {
  const simd::ScopedFloatModes usual{simd::FloatModes()};
  if (!is_well_formed(matrix))
    throw matrix::Fault(path + ": not written, because the matrix's sizes, row offsets and columns disagree");
  try {
    const matrix::MarketWriter writer(matrix, form);
    // A pipe or a device must stay what it is, and a link must keep pointing at the file.
    if (fs::is_other(path)) return write_text(writer, open_file(path, "w").get());
    replace_file(writer, fs::weakly_canonical(path));
  } catch (const matrix::Fault& fault) {
    throw matrix::Fault(path + ": not written, because " + fault.what());
  } catch (const std::system_error& error) {
    throw matrix::Fault(path + ": cannot write the file: " + error.code().message());
  }
}

}  // namespace

const char* detail::write_matrix(const MatrixView& matrix, const char* path, const char* form) {
  return matrix::fault_of([&] { save(matrix::View(matrix), path, form); });
}

}  // namespace quartet
