#include "runtime/matrix/io/sample.h"

#include <algorithm>
#include <filesystem>

#include "runtime/matrix/io/text_file.h"
#include "runtime/matrix/text.h"

namespace quartet::matrix {

Sample::Sample(InputFile& file)
    : member(file.member()),
      name(lower_case(
          std::filesystem::path(file.member().empty() ? file.path() : file.member()).filename().native())),
      bytes(file.head()) {
  std::string_view text = bytes.substr(bytes.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  while (!text.empty()) lines.push_back(take_line(text));
}

bool Sample::has_suffix(std::string_view suffix) const {
  return std::ranges::any_of(
      std::initializer_list<const char*>{"", ".gz", ".bz2", ".xz", ".zst", ".lz4", ".z"},
      [&](const char* more) { return name.ends_with(std::string(suffix) + more); });
}

std::span<const std::string_view> Sample::comments(std::string_view marks) const {
  const auto is_skipped = [&](std::string_view line) { return is_blank_or_comment(line, marks); };
  return {lines.begin(), std::ranges::find_if_not(lines, is_skipped)};
}

bool is_comment(std::string_view line, std::string_view marks) {
  const auto first = std::ranges::find_if_not(line, is_blank);
  return first != line.end() && marks.find(*first) != std::string_view::npos;
}

bool is_blank_or_comment(std::string_view line, std::string_view marks) {
  return std::ranges::all_of(line, is_blank) || is_comment(line, marks);
}

}  // namespace quartet::matrix
