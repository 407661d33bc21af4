#include "runtime/matrix/io/text_file.h"

#include <algorithm>
#include <fstream>

#include "runtime/matrix/error.h"
#include "runtime/matrix/text.h"

namespace quartet::matrix {
namespace {

// A block stays in a core's own cache from being read to being parsed; smaller ones take the lock more often.
constexpr std::size_t kBlockBytes = std::size_t{256} << 10;
constexpr std::size_t kLongestLine = std::size_t{4} << 20;

void check_line_length(std::size_t bytes) {
  if (bytes > kLongestLine)
    throw Error("a line is longer than " + std::to_string(kLongestLine >> 20) + " MiB");
}

}  // namespace

// Appends the next bytes of the file to `text`, which holds no whole line yet. Returns where its last one
// ends.
std::size_t TextFile::read_lines(std::string& text) {
  if (input_.position() == 0 && input_.head().starts_with(kByteOrderMark)) input_.read(kByteOrderMark.size());
  while (!is_at_end_) {
    const std::string_view bytes = input_.read();
    text += bytes;
    is_at_end_ = bytes.empty();
    if (is_at_end_) {
      if (!text.empty() && !text.ends_with('\n')) text += '\n';
      break;
    }
    if (text.size() < kBlockBytes) continue;
    // A final CR waits, in case its LF follows.
    const auto last = std::find_if(text.rbegin() + text.ends_with('\r'), text.rend(), is_line_end);
    if (last != text.rend()) return text.rend() - last;
    check_line_length(text.size());
  }
  return text.size();
}

// Some of the unread text: at least one line, unless none is left.
std::string_view TextFile::peek() {
  if (position_ == lines_end_) {
    text_.erase(0, position_);
    position_ = lines_end_ = 0;
    lines_end_ = read_lines(text_);
  }
  return std::string_view(text_).substr(position_, lines_end_ - position_);
}

std::optional<std::string_view> TextFile::next_line() {
  std::string_view text = peek();
  if (text.empty()) return std::nullopt;
  const std::string_view line = take_line(text);
  position_ = lines_end_ - text.size();
  ++line_;
  return line;
}

bool TextFile::next_block(std::string& block) {
  block.assign(text_, position_);
  const std::size_t end = position_ < lines_end_ ? lines_end_ - position_ : read_lines(block);
  text_.assign(block, end);
  position_ = lines_end_ = 0;
  block.resize(end);
  return !block.empty();
}

// The lines that start in the kBlockBytes from `offset` on. The byte before tells whether one starts there.
bool TextFile::read_block_at(std::int64_t offset, std::string& block) const {
  std::ifstream file(input_.path(), std::ios::binary);
  if (!file.seekg(offset - 1)) throw Error("cannot read the file");
  block.clear();
  const auto line_after = [&](std::size_t from) {
    for (;;) {
      const std::size_t end = block.find_first_of("\r\n", from), size = block.size();
      if (end != std::string::npos && end + 1 < size)
        return end + (block.compare(end, 2, "\r\n") == 0 ? 2 : 1);
      if (file.eof()) return size;
      check_line_length(size - std::min(from, size));
      block.resize(size + kBlockBytes / 16);
      if (file.read(&block[size], kBlockBytes / 16).bad()) throw Error("cannot read the file");
      block.resize(size + file.gcount());
    }
  };
  const std::size_t begin = line_after(0);
  if (block.size() <= 1) return false;
  block.resize(line_after(kBlockBytes));
  block.erase(0, begin);
  if (!block.empty() && !is_line_end(block.back())) block += '\n';
  return true;
}

bool TextFile::block_after(std::int64_t skipped, std::string& block) {
  if (!is_at_end_ && input_.is_plain()) {
    const std::int64_t first = input_.position() - static_cast<std::int64_t>(text_.size() - position_);
    blocks_passed_ += skipped + 1;
    return read_block_at(first + (blocks_passed_ - 1) * static_cast<std::int64_t>(kBlockBytes), block);
  }
  while (skipped-- > 0 && next_block(block)) {
  }
  return next_block(block);
}

}  // namespace quartet::matrix
