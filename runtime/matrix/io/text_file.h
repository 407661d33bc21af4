// The lines of a matrix file, decompressed and taken out of its archive as they are asked for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/matrix/io/byte_source.h"

namespace quartet::matrix {

// Lines end in LF, CR LF or CR. Every function may throw an Error.
class TextFile {
 public:
  // Of an archive, it opens NAME/NAME.mtx or .rb, as SuiteSparse lays them out, or else the only file.
  explicit TextFile(const std::string& path);

  // The name of the archive's member; empty if the file is no archive.
  const std::string& member() const { return member_; }

  // Some of the unread text: at least one line, unless none is left.
  std::string_view peek();

  // Without its line end, and valid until the next call.
  std::optional<std::string_view> next_line();
  // The number of the line that next_line() last returned.
  std::int64_t line() const { return line_; }

  // Replaces `block` by many whole lines, each with its line end. False if none is left.
  bool next_block(std::string& block);
  // Instead, for readers who divide the blocks among them: passes over some first. Of a plain file those are
  // not read, and a block may be empty.
  bool block_after(std::int64_t skipped, std::string& block);
  // A checksum comes last, so what is not needed must still be passed over. No text is left afterwards.
  void verify();

 private:
  void open(const std::string& path);
  std::optional<std::string> next_member();
  void find_matrix(const std::string& path);
  std::size_t read_lines(std::string& text);
  std::string_view read_member();
  bool read_block_at(std::int64_t offset, std::string& block) const;
  [[noreturn]] void fail();

  std::string path_;
  std::optional<ByteSource> source_;
  ArchiveReader archive_;
  std::string member_;
  // [0, position_) has been handed out, [position_, lines_end_) is whole lines, and part of a line follows.
  std::string text_;
  std::size_t position_ = 0;
  std::size_t lines_end_ = 0;
  bool is_in_member_ = false;
  bool has_failed_ = false;
  std::int64_t line_ = 0;
  std::int64_t bytes_read_ = 0, blocks_passed_ = 0;
};

}  // namespace quartet::matrix
