// What the back end's preprocessor made of a source. It, not Clang, decides which directives count.
#pragma once

#include <map>
#include <optional>
#include <string>

namespace quartet::driver {

// The back end's name for each file that it read. This is what __FILE__ must stay.
class FileNames {
 public:
  void add(const std::string& name);
  // The path itself, if the back end did not read that file.
  std::string of(const std::string& path) const;

 private:
  std::map<std::string, std::string> by_real_path_;
};

struct Survey {
  std::string first_directive;  // FILE:LINE:COLUMN
  FileNames file_names;
};

// Nothing if the text has no directive. `name` holds until the first line marker.
std::optional<Survey> survey(const std::string& preprocessed, const std::string& name);

}  // namespace quartet::driver
