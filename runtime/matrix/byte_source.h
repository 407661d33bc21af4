// A file's bytes, with gzip undone by zlib: libarchive would not verify its checksum.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

struct gzFile_s;

namespace quartet::matrix {

class ByteSource {
 public:
  explicit ByteSource(const std::string& path);

  // Valid until the next call. Empty at the end, and after a failure.
  std::span<const char> read();
  // Throws a Fault if reading has failed.
  void check() const;
  // Reads on to the checksum, and checks.
  void finish();

 private:
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::vector<char> block_;
  int system_error_ = 0;
};

}  // namespace quartet::matrix
