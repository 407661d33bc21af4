// Reading and writing whole files. Errors are thrown as Failure.
#pragma once

#include <string>
#include <string_view>

namespace quartet::driver {

// No more than `most` bytes. "-" is the standard input.
std::string read_file(const std::string& path, std::size_t most = std::string::npos);

// "-" is the standard output.
void write_file(const std::string& path, std::string_view text);

// The same for a file that the user keeps: it gets all of the text, or stays as it was.
void write_atomically(const std::string& path, std::string_view text);

// Refuses an output that write_atomically() will be unable to write.
void require_writable(const std::string& path);

// Refuses an output that would overwrite the source.
void require_different(const std::string& source, const std::string& output);

// The absolute path with links resolved; the path itself if there is no such file.
std::string real_path(const std::string& path);

// The path up to and including its last slash, and the rest.
std::string folder_of(const std::string& path);
std::string name_of(const std::string& path);

}  // namespace quartet::driver
