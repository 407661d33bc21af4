// The bytes of a matrix file, decompressed and taken out of its archive as they are asked for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/matrix/io/byte_source.h"

namespace quartet::matrix {

// A file that is no archive has one *member*, with no name. Every function may throw an Error.
class InputFile {
 public:
  // It stands before the first member.
  explicit InputFile(std::string path);

  // False after the last.
  bool next_member();
  // Reads the file again, up to the member with this number, counted from 0.
  void return_to_member(int number);

  const std::string& path() const { return path_; }
  const std::string& member() const { return member_; }
  // Whether the member's bytes are those of a file that can be opened again.
  bool is_plain() const;
  std::int64_t position() const { return position_; }

  // The next bytes, which stay unread: enough to tell what a file is, or all that are left.
  std::string_view head();
  // No more than `most`, and none only at the member's end. Valid until the next call.
  std::string_view read(std::size_t most = std::string_view::npos);
  // Fewer only at the member's end.
  std::string read_whole(std::size_t bytes);

  // A checksum comes last, so what is not needed must still be passed over. Nothing is left afterwards.
  void verify();

 private:
  void open();
  std::string_view read_block();
  [[noreturn]] void fail();

  std::string path_;
  std::optional<ByteSource> source_;
  ArchiveReader archive_;
  std::string member_;
  std::string head_;
  std::string_view unread_;  // in `head_`, or in libarchive's last block
  std::int64_t position_ = 0;
  bool is_archive_ = false;
  bool is_in_member_ = false;
  bool has_failed_ = false;
};

}  // namespace quartet::matrix
