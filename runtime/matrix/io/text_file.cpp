#include "runtime/matrix/io/text_file.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "runtime/matrix/error.h"
#include "runtime/matrix/text.h"

namespace quartet::matrix {
namespace {

// A block stays in a core's own cache from being read to being parsed; smaller ones take the lock more often.
constexpr std::size_t kBlockBytes = std::size_t{256} << 10;
constexpr std::size_t kLongestLine = std::size_t{4} << 20;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool is_named_after_folder(const std::filesystem::path& member) {
  const std::filesystem::path extension = member.extension();
  return member.stem() == member.parent_path().filename() && (extension == ".mtx" || extension == ".rb");
}

void check_line_length(std::size_t bytes) {
  if (bytes > kLongestLine)
    throw Error("a line is longer than " + std::to_string(kLongestLine >> 20) + " MiB");
}

}  // namespace

TextFile::TextFile(const std::string& path) : path_(path), archive_(nullptr, archive_read_free) {
  find_matrix(path);
  if (peek().starts_with(kByteOrderMark)) position_ = kByteOrderMark.size();
}

void TextFile::open(const std::string& path) {
  archive_ = new_archive_reader();
  archive_read_support_format_tar(archive_.get());
  archive_read_support_format_zip(archive_.get());
  is_in_member_ = false;
  const auto read = [](archive* /*reader*/, void* source, const void** data) {
    const std::span<const char> bytes = static_cast<ByteSource*>(source)->read();
    *data = bytes.data();
    return static_cast<la_ssize_t>(bytes.size());
  };
  if (archive_read_open(archive_.get(), &source_.emplace(path), nullptr, read, nullptr) != ARCHIVE_OK) fail();
}

// Passes over folders, links and hidden files, such as those in which macOS keeps attributes.
std::optional<std::string> TextFile::next_member() {
  for (archive_entry* entry = nullptr;;) {
    while (is_in_member_) read_member();  // a zip file has a checksum for each
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) return std::nullopt;
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail();
    is_in_member_ = true;
    if (archive_format(archive_.get()) == ARCHIVE_FORMAT_RAW) return "";
    const char* const name = archive_entry_pathname(entry);
    const std::filesystem::path member = name ? name : "?";
    if (archive_entry_filetype(entry) == AE_IFREG && !member.filename().native().starts_with('.'))
      return member;
  }
}

void TextFile::find_matrix(const std::string& path) {
  open(path);
  int members = 0;
  while (const std::optional<std::string> member = next_member()) {
    member_ = *member;
    if (member_.empty() || is_named_after_folder(member_)) return;
    ++members;
  }
  source_->finish();
  if (archive_format(archive_.get()) == ARCHIVE_FORMAT_EMPTY) throw Error("the file is empty");
  if (members != 1)
    throw Error("the archive holds " + std::to_string(members) +
                " files, none of them NAME/NAME.mtx or NAME/NAME.rb: extract the matrix you want");
  // Opening a pipe again would wait for ever.
  if (!std::filesystem::is_regular_file(path)) throw Error("this archive cannot be read from a pipe");
  open(path);
  next_member();
}

void TextFile::fail() {
  has_failed_ = true;
  source_->check();
  refuse_damage(archive_.get());
}

// Valid until the next call.
std::string_view TextFile::read_member() {
  const void* data = nullptr;
  std::size_t size = 0;
  la_int64_t offset = 0;
  const int status = archive_read_data_block(archive_.get(), &data, &size, &offset);
  if (status != ARCHIVE_OK && status != ARCHIVE_EOF) fail();
  is_in_member_ = status == ARCHIVE_OK;
  bytes_read_ += static_cast<std::int64_t>(size);
  return is_in_member_ ? std::string_view(static_cast<const char*>(data), size) : std::string_view();
}

void TextFile::verify() {
  if (has_failed_) fail();
  if (!member_.empty()) {
    while (next_member()) {
    }
  }
  // Plain text has no checksum, and may have no end.
  !member_.empty() || source_->is_compressed() ? source_->finish() : source_->check();
}

// Appends the next bytes of the file to `text`, which holds no whole line yet. Returns where its last one
// ends.
std::size_t TextFile::read_lines(std::string& text) {
  while (is_in_member_) {
    text += read_member();
    if (!is_in_member_) {
      source_->check();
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

std::string_view TextFile::peek() {
  if (position_ == lines_end_) {
    text_.erase(0, position_);
    position_ = lines_end_ = 0;
    lines_end_ = read_lines(text_);
  }
  return std::string_view(text_).substr(position_, lines_end_ - position_);
}

std::optional<std::string_view> TextFile::next_line() {
  const std::string_view text = peek();
  if (text.empty()) return std::nullopt;
  const std::string_view line(text.begin(), std::find_if(text.begin(), text.end(), is_line_end));
  position_ += line.size() + (text.substr(line.size()).starts_with("\r\n") ? 2 : 1);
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
  std::ifstream file(path_, std::ios::binary);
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
  if (is_in_member_ && member_.empty() && !source_->is_compressed() &&
      std::filesystem::is_regular_file(path_)) {
    const std::int64_t first = bytes_read_ - static_cast<std::int64_t>(text_.size() - position_);
    blocks_passed_ += skipped + 1;
    return read_block_at(first + (blocks_passed_ - 1) * static_cast<std::int64_t>(kBlockBytes), block);
  }
  while (skipped-- > 0 && next_block(block)) {
  }
  return next_block(block);
}

}  // namespace quartet::matrix
