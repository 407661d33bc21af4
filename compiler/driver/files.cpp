#include "compiler/driver/files.h"

#include "compiler/driver/failure.h"
#include "compiler/driver/process.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"
#include "runtime/support/output_file.h"

namespace quartet::driver {
namespace {

void require_written(const std::string& path, std::error_code error) {
  if (error) throw Failure("cannot write '" + path + "': " + error.message());
}

// With no text, it only finds out whether it could.
void write_output(const std::string& path, std::optional<std::string_view> text) try {
  // A signal must not leave the draft behind. A pipe has none, and may block.
  std::optional<DeferredSignals> deferred;
  if (!std::filesystem::is_other(path)) deferred.emplace();
  detail::OutputFile file(path);
  if (text) file.commit(*text);
} catch (const std::system_error& error) {
  require_written(path, error.code());
}

}  // namespace

std::string read_file(const std::string& path, std::size_t most) {
  const auto buffer =
      llvm::MemoryBuffer::getFileOrSTDIN(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!buffer) throw Failure("cannot read '" + path + "': " + buffer.getError().message());
  return (*buffer)->getBuffer().take_front(most).str();
}

void write_file(const std::string& path, std::string_view text) {
  std::error_code error;
  llvm::raw_fd_ostream out(path, error);
  require_written(path, error);
  (out << text).flush();
  error = out.error();
  out.clear_error();
  require_written(path, error);
}

void write_atomically(const std::string& path, std::string_view text) {
  path == "-" ? write_file(path, text) : write_output(path, text);
}

void require_writable(const std::string& path) {
  if (path != "-") write_output(path, std::nullopt);
}

void require_different(const std::string& source, const std::string& output) {
  if (llvm::sys::fs::equivalent(source, output))
    throw Failure("the output '" + output + "' is the source itself");
}

std::string real_path(const std::string& path) {
  llvm::SmallString<256> real;
  return llvm::sys::fs::real_path(path, real) ? path : real.str().str();
}

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

std::string name_of(const std::string& path) { return path.substr(path.rfind('/') + 1); }

}  // namespace quartet::driver
