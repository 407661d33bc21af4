// How the runtime and the commands write a file that the user keeps. Errors are thrown as std::system_error.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>
#include <string_view>
#include <system_error>

namespace quartet::detail {

// A regular file gets all of the text or stays as it was: a draft beside it takes its place on commit(), and
// links to it keep working. A pipe, a device or an open descriptor such as /dev/stdout is written in place.
class OutputFile {
 public:
  // Fails if the file cannot be written, but does not yet touch it.
  explicit OutputFile(const std::filesystem::path& path) : target_(std::filesystem::absolute(path)) {
    namespace fs = std::filesystem;
    if (fs::is_directory(target_)) throw std::system_error(std::make_error_code(std::errc::is_a_directory));
    // Renaming asks only for the folder's permission.
    check(faccessat(AT_FDCWD, target_.c_str(), W_OK, AT_EACCESS) == 0 || errno == ENOENT);
    if (fs::is_other(target_)) return;
    for (; fs::is_symlink(target_); target_ = target_.parent_path() / fs::read_symlink(target_))
      if (fs::canonical(target_.parent_path()).native().starts_with("/proc/")) return;
    draft_ = target_.parent_path() / (".quartet-" + std::to_string(std::random_device()()));
    open(draft_, "wxe");
    if (struct stat old = {}; stat(target_.c_str(), &old) == 0) fchmod(fileno(file_), old.st_mode & ALLPERMS);
  }
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() {
    if (file_ != nullptr) std::fclose(file_);
    if (!draft_.empty()) std::remove(draft_.c_str());
  }

  void write(std::string_view text) {
    if (file_ == nullptr) open(target_, "we");
    check(std::fwrite(text.data(), 1, text.size(), file_) == text.size());
  }

  void commit(std::string_view last_text) {
    write(last_text);
    check(std::fflush(file_) == 0);
    if (draft_.empty()) return;
    check(fsync(fileno(file_)) == 0);
    std::filesystem::rename(draft_, target_);
    draft_.clear();
  }

 private:
  static void check(bool succeeded) {
    if (!succeeded) throw std::system_error(errno, std::generic_category());
  }

  void open(const std::filesystem::path& path, const char* mode) {
    file_ = std::fopen(path.c_str(), mode);
    check(file_ != nullptr);
  }

  std::filesystem::path target_, draft_;
  std::FILE* file_ = nullptr;
};

}  // namespace quartet::detail
