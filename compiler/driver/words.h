#pragma once

#include <string>
#include <vector>

namespace quartet::driver {

// A command line or a part of one. No shell ever sees it.
using Words = std::vector<std::string>;

inline Words& operator+=(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

inline Words operator+(Words words, const Words& more) {
  words += more;
  return words;
}

inline std::vector<const char*> c_strings(const Words& words) {
  std::vector<const char*> strings;
  for (const std::string& word : words) strings.push_back(word.c_str());
  return strings;
}

}  // namespace quartet::driver
