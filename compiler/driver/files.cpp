#include "compiler/driver/files.h"

#include "compiler/driver/failure.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

namespace quartet::driver {
namespace {

std::error_code write_stream(const std::string& path, std::string_view text) {
  std::error_code error;
  llvm::raw_fd_ostream out(path, error);
  if (error) return error;
  out << text;
  out.flush();
  error = out.error();
  out.clear_error();
  return error;
}

// Renaming asks only for the folder's permission.
std::error_code protection_of(const std::string& path) {
  return llvm::sys::fs::exists(path) ? llvm::sys::fs::access(path, llvm::sys::fs::AccessMode::Write)
                                     : std::error_code();
}

std::error_code write_by_renaming(const std::string& path, std::string_view text) {
  if (const std::error_code error = protection_of(path)) return error;
  auto draft = llvm::sys::fs::TempFile::create(path + ".%%%%%%.part");
  if (!draft) return llvm::errorToErrorCode(draft.takeError());
  if (const std::error_code error = write_stream(draft->TmpName, text)) {
    llvm::consumeError(draft->discard());
    return error;
  }
  return llvm::errorToErrorCode(draft->keep(path));
}

// Renaming would replace a device or a pipe instead of writing to it.
bool is_stream(const std::string& path) {
  return path == "-" || (llvm::sys::fs::exists(path) && !llvm::sys::fs::is_regular_file(path));
}

void require_written(const std::string& path, std::error_code error) {
  if (error) throw Failure("cannot write '" + path + "': " + error.message());
}

}  // namespace

std::string read_file(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer) throw Failure("cannot read '" + path + "': " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

void write_file(const std::string& path, std::string_view text) {
  require_written(path, write_stream(path, text));
}

void write_atomically(const std::string& path, std::string_view text) {
  require_written(path,
                  is_stream(path) ? write_stream(path, text) : write_by_renaming(real_path(path), text));
}

void require_writable(const std::string& path) {
  if (llvm::sys::fs::is_directory(path))
    require_written(path, std::make_error_code(std::errc::is_a_directory));
  if (is_stream(path)) return;
  require_written(path, protection_of(path));
  require_written(path,
                  llvm::sys::fs::access(folder_of(real_path(path)) + ".", llvm::sys::fs::AccessMode::Write));
}

void require_different(const std::string& source, const std::string& output) {
  if (llvm::sys::fs::equivalent(source, output))
    throw Failure("the output '" + output + "' is the source itself");
}

std::string make_temporary_folder() {
  llvm::SmallString<128> folder;
  if (const auto error = llvm::sys::fs::createUniqueDirectory("quartet", folder))
    throw Failure("cannot make a temporary folder (see TMPDIR): " + error.message());
  return real_path(folder.str().str());
}

std::string real_path(const std::string& path) {
  llvm::SmallString<256> real;
  return llvm::sys::fs::real_path(path, real) ? path : real.str().str();
}

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

std::string name_of(const std::string& path) { return path.substr(path.rfind('/') + 1); }

}  // namespace quartet::driver
