#include "runtime/matrix/byte_source.h"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "runtime/matrix/fault.h"

namespace quartet::matrix {
namespace {

constexpr unsigned kReadBytes = 64 << 10;

}  // namespace

ByteSource::ByteSource(const std::string& path) : file_(nullptr, gzclose), block_(kReadBytes) {
  file_.reset(gzopen(path.c_str(), "rbe"));
  system_error_ = errno;
  check();
}

std::span<const char> ByteSource::read() {
  const int size = gzread(file_.get(), block_.data(), kReadBytes);
  if (size < 0) system_error_ = errno;
  return std::span(block_).first(std::max(size, 0));
}

void ByteSource::check() const {
  int status = Z_ERRNO;
  if (file_) gzerror(file_.get(), &status);
  if (status == Z_ERRNO)
    throw Fault("cannot read the file: " + std::generic_category().message(system_error_));
  if (status != Z_OK) throw Fault("the compressed data is damaged or ends early");
}

void ByteSource::finish() {
  while (!read().empty()) {
  }
  check();
}

}  // namespace quartet::matrix
