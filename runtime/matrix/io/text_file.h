// The lines of a matrix file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/matrix/io/input_file.h"

namespace quartet::matrix {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Lines end in LF, CR LF or CR. Every function may throw an Error.
class TextFile {
 public:
  // It reads nothing until a line is asked for.
  explicit TextFile(InputFile& input) : input_(input) {}

  // Without its line end, and valid until the next call.
  std::optional<std::string_view> next_line();
  // The number of the line that next_line() last returned.
  std::int64_t line() const { return line_; }

  // Replaces `block` by many whole lines, each with its line end. False if none is left.
  bool next_block(std::string& block);
  // Instead, for readers who divide the blocks among them: passes over some first. Of a plain file those are
  // not read, and a block may be empty.
  bool block_after(std::int64_t skipped, std::string& block);

 private:
  std::string_view peek();
  std::size_t read_lines(std::string& text);
  bool read_block_at(std::int64_t offset, std::string& block) const;

  InputFile& input_;
  // [0, position_) has been handed out, [position_, lines_end_) is whole lines, and part of a line follows.
  std::string text_;
  std::size_t position_ = 0;
  std::size_t lines_end_ = 0;
  bool is_at_end_ = false;
  std::int64_t line_ = 0;
  std::int64_t blocks_passed_ = 0;
};

}  // namespace quartet::matrix
