// As much of a file as it takes to tell its format.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/matrix/io/input_file.h"

namespace quartet::matrix {

// Valid until the file is read.
struct Sample {
  explicit Sample(InputFile& file);

  // Whether a suffix such as ".mtx" ends the name, or is followed by one that compression adds.
  bool has_suffix(std::string_view suffix) const;
  // The blank lines and comments at the top, and the lines after them. A comment starts with one of `marks`.
  std::span<const std::string_view> comments(std::string_view marks) const;
  std::span<const std::string_view> body(std::string_view marks) const {
    return std::span(lines).subspan(comments(marks).size());
  }

  std::string member;
  std::string name;  // of the member or the file, in lower case and without folders
  std::string_view bytes;
  std::vector<std::string_view> lines;
};

bool is_comment(std::string_view line, std::string_view marks);
bool is_blank_or_comment(std::string_view line, std::string_view marks);

}  // namespace quartet::matrix
