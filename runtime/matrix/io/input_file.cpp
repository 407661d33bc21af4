#include "runtime/matrix/io/input_file.h"

#include <archive.h>
#include <archive_entry.h>

#include <filesystem>
#include <utility>

#include "runtime/matrix/error.h"

namespace quartet::matrix {
namespace {

constexpr std::size_t kHeadBytes = std::size_t{256} << 10;

}  // namespace

InputFile::InputFile(std::string path) : path_(std::move(path)), archive_(nullptr, archive_read_free) {
  open();
}

void InputFile::open() {
  archive_ = new_archive_reader();
  archive_read_support_format_tar(archive_.get());
  archive_read_support_format_zip(archive_.get());
  is_in_member_ = false;
  const auto read = [](archive* /*reader*/, void* source, const void** data) {
    const std::span<const char> bytes = static_cast<ByteSource*>(source)->read();
    *data = bytes.data();
    return static_cast<la_ssize_t>(bytes.size());
  };
  if (archive_read_open(archive_.get(), &source_.emplace(path_), nullptr, read, nullptr) != ARCHIVE_OK)
    fail();
}

// Passes over folders, links and hidden files, such as those in which macOS keeps attributes.
bool InputFile::next_member() {
  for (archive_entry* entry = nullptr; archive_;) {
    while (is_in_member_) read_block();  // a zip file has a checksum for each
    member_.clear();
    unread_ = {};
    position_ = 0;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) break;
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail();
    is_in_member_ = true;
    is_archive_ = archive_format(archive_.get()) != ARCHIVE_FORMAT_RAW;
    if (!is_archive_) return true;
    const char* const name = archive_entry_pathname(entry);
    const std::filesystem::path member = name && *name ? name : "?";
    if (archive_entry_filetype(entry) != AE_IFREG || member.filename().native().starts_with('.')) continue;
    member_ = member;
    return true;
  }
  archive_.reset();  // libarchive must not be asked again
  return false;
}

void InputFile::return_to_member(int number) {
  // Opening a pipe again would wait for ever.
  if (!std::filesystem::is_regular_file(path_)) throw Error("this archive cannot be read from a pipe");
  open();
  for (int passed = 0; passed <= number; ++passed) next_member();
}

bool InputFile::is_plain() const {
  return !is_archive_ && !source_->is_compressed() && std::filesystem::is_regular_file(path_);
}

void InputFile::fail() {
  has_failed_ = true;
  source_->check();
  refuse_damage(archive_.get());
}

std::string_view InputFile::read_block() {
  const void* data = nullptr;
  std::size_t size = 0;
  for (la_int64_t offset = 0; is_in_member_ && size == 0;) {
    const int status = archive_read_data_block(archive_.get(), &data, &size, &offset);
    if (status != ARCHIVE_OK && status != ARCHIVE_EOF) fail();
    is_in_member_ = status == ARCHIVE_OK;
    if (!is_in_member_) source_->check();
  }
  return is_in_member_ ? std::string_view(static_cast<const char*>(data), size) : std::string_view();
}

std::string_view InputFile::head() {
  if (is_in_member_ && unread_.size() < kHeadBytes) {
    head_ = std::string(std::exchange(unread_, {}));
    while (is_in_member_ && head_.size() < kHeadBytes) head_ += read_block();
    unread_ = head_;
  }
  return unread_;
}

std::string_view InputFile::read(std::size_t most) {
  if (unread_.empty()) unread_ = read_block();
  const std::string_view bytes = unread_.substr(0, most);
  unread_.remove_prefix(bytes.size());
  position_ += std::ssize(bytes);
  return bytes;
}

std::string InputFile::read_whole(std::size_t bytes) {
  std::string whole;
  while (whole.size() < bytes) {
    const std::string_view more = read(bytes - whole.size());
    if (more.empty()) break;
    whole += more;
  }
  return whole;
}

void InputFile::verify() {
  if (has_failed_) fail();
  while (is_archive_ && next_member()) {
  }
  // Plain text has no checksum, and may have no end.
  is_archive_ || source_->is_compressed() ? source_->finish() : source_->check();
}

}  // namespace quartet::matrix
