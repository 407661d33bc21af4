#include "runtime/matrix/io/byte_source.h"

#include <archive.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "runtime/matrix/error.h"

namespace quartet::matrix {
namespace {

constexpr unsigned kReadBytes = 64 << 10;
constexpr const char* kDamage = "the compressed data is damaged or ends early";

// A zip file starts with a member, and ends with a record that a comment may follow.
constexpr std::string_view kZipMember = "PK\3\4", kZipEnd = "PK\5\6";
constexpr std::size_t kZipEndBytes = 22, kLongestZipComment = 0xFFFF;

}  // namespace

ArchiveReader new_archive_reader() {
  ArchiveReader reader(archive_read_new(), archive_read_free);
  if (!reader) throw std::bad_alloc();
  archive_read_support_format_raw(reader.get());
  archive_read_support_format_empty(reader.get());
  return reader;
}

void refuse_damage(archive* reader) {
  const char* const text = archive_error_string(reader);
  std::string detail = text != nullptr ? text : "";
  std::erase_if(detail, [](char letter) { return letter < ' ' || letter > '~'; });
  throw Error(kDamage + (detail.empty() ? "" : " (" + detail + ")"));
}

ByteSource::ByteSource(const std::string& path)
    : file_(nullptr, gzclose), block_(kReadBytes), filters_(new_archive_reader()) {
  file_.reset(gzopen(path.c_str(), "rbe"));
  system_error_ = errno;
  check();
  for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                             archive_read_support_filter_xz, archive_read_support_filter_zstd,
                             archive_read_support_filter_lz4, archive_read_support_filter_compress})
    support(filters_.get());
  const auto read = [](archive* /*reader*/, void* self, const void** data) {
    const std::span<const char> bytes = static_cast<ByteSource*>(self)->read_file();
    *data = bytes.data();
    return static_cast<la_ssize_t>(bytes.size());
  };
  archive_entry* whole = nullptr;
  status_ = archive_read_open(filters_.get(), this, nullptr, read, nullptr);
  if (status_ == ARCHIVE_OK) status_ = archive_read_next_header(filters_.get(), &whole);
  check();
}

bool ByteSource::is_compressed() const {
  return gzdirect(file_.get()) == 0 || archive_filter_count(filters_.get()) > 1;
}

std::span<const char> ByteSource::read_file() {
  const int size = gzread(file_.get(), block_.data(), kReadBytes);
  if (size < 0) system_error_ = errno;
  return std::span(block_).first(std::max(size, 0));
}

std::span<const char> ByteSource::read() {
  const void* data = nullptr;
  std::size_t size = 0;
  la_int64_t offset = 0;
  if (status_ == ARCHIVE_OK) status_ = archive_read_data_block(filters_.get(), &data, &size, &offset);
  if (status_ != ARCHIVE_OK) return {};
  const std::span bytes(static_cast<const char*>(data), size);
  keep_end_of_zip(bytes);
  return bytes;
}

// Read as a stream, a zip file is taken to end where its directory starts.
void ByteSource::keep_end_of_zip(std::span<const char> bytes) {
  const std::string_view text(bytes.data(), bytes.size());
  if (std::exchange(is_first_block_, false) ? !text.starts_with(kZipMember) : end_of_zip_.empty()) return;
  end_of_zip_.erase(0, end_of_zip_.size() - std::min(end_of_zip_.size(), kZipEndBytes + kLongestZipComment));
  end_of_zip_ += text;
}

void ByteSource::check() const {
  int status = Z_ERRNO;
  if (file_) gzerror(file_.get(), &status);
  if (status == Z_ERRNO)
    throw Error("cannot read the file: " + std::generic_category().message(system_error_));
  if (status != Z_OK) throw Error(kDamage);
  if (status_ != ARCHIVE_OK && status_ != ARCHIVE_EOF) refuse_damage(filters_.get());
}

void ByteSource::finish() {
  while (status_ == ARCHIVE_OK) read();
  while (!read_file().empty()) {
  }
  check();
  const std::size_t end = end_of_zip_.rfind(kZipEnd);
  if (!end_of_zip_.empty() && (end == std::string::npos || end + kZipEndBytes > end_of_zip_.size()))
    throw Error(std::string(kDamage) + " (the zip file's directory is not whole)");
}

}  // namespace quartet::matrix
