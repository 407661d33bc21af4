// A file's bytes, with any compression undone.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

struct archive;
struct gzFile_s;

namespace quartet::matrix {

using ArchiveReader = std::unique_ptr<archive, int (*)(archive*)>;

ArchiveReader new_archive_reader();
// Throws the Error for a reader that has failed.
[[noreturn]] void refuse_damage(archive* reader);

class ByteSource {
 public:
  explicit ByteSource(const std::string& path);
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;

  bool is_compressed() const;

  // Valid until the next call. Empty at the end, and after a failure.
  std::span<const char> read();
  // Throws an Error if reading has failed.
  void check() const;
  // Reads on to the last checksum, and checks.
  void finish();

 private:
  std::span<const char> read_file();
  void keep_end_of_zip(std::span<const char> bytes);

  // zlib undoes gzip, whose checksum libarchive would not verify. libarchive undoes the others.
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::vector<char> block_;
  int system_error_ = 0;
  ArchiveReader filters_;
  int status_ = 0;  // libarchive's
  bool is_first_block_ = true;
  std::string end_of_zip_;  // empty for any other file
};

}  // namespace quartet::matrix
