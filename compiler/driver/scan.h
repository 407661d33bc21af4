// What the host compiler's preprocessor made of a source. It, not Clang, decides which directives count.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace quartet::driver {

// The host compiler's name for each file that it read. This is what __FILE__ must stay.
class FileNames {
 public:
  void add(const std::string& name);
  bool has(const std::string& path) const;
  // The path itself, if the host compiler did not read that file.
  std::string of(const std::string& path) const;

 private:
  std::map<std::string, std::string> by_real_path_;
};

struct SourceLine {
  std::string file;
  unsigned number = 0;

  auto operator<=>(const SourceLine&) const = default;
};

// A #define, #undef or #include that was carried out.
struct MacroLine {
  enum class Kind : std::uint8_t { define, undefine, include };

  Kind kind = Kind::define;
  std::string file;
  std::string macro;
  std::string text;  // from the macro's name on
};

struct Scan {
  std::vector<SourceLine> directives;  // at least one, if one is needed
  FileNames file_names;
  std::vector<MacroLine> macro_lines;  // if the preprocessor was asked to print them
  bool may_target_device = false;      // by a clause, whose argument may be a macro

  // As a diagnostic shows it.
  std::string first_directive() const {
    return directives.front().file + ":" + std::to_string(directives.front().number) + ":1";
  }
};

// Nothing if the text lacks a needed directive. `name` holds until the first line marker.
std::optional<Scan> scan_preprocessed(const std::string& preprocessed, const std::string& name,
                                      bool needs_directive = true);

}  // namespace quartet::driver
