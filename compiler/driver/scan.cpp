#include "compiler/driver/scan.h"

#include <algorithm>
#include <set>

#include "compiler/driver/files.h"
#include "compiler/driver/preprocessor_lines.h"
#include "llvm/ADT/StringRef.h"

namespace quartet::driver {
namespace {

// A line marker escapes with a backslash, before the character itself or three octal digits.
std::string unquoted(llvm::StringRef literal) {
  std::string text;
  for (llvm::StringRef rest = literal.drop_front().drop_back(); !rest.empty();) {
    unsigned code = 0;
    const bool octal = rest.consume_front("\\") && !rest.take_front(3).getAsInteger(8, code);
    text += octal ? static_cast<char>(code) : rest.front();
    rest = rest.substr(octal ? 3 : 1);
  }
  return text;
}

bool has_device_clause(const PreprocessorLine& line) {
  for (std::size_t k = 0; k < line.tokens.size(); ++k) {
    const std::string_view argument = line.token(k + 2);
    if (line.token(k) == "target" && line.token(k + 1) == "(" && argument != "host" && argument != "auto")
      return true;
  }
  return false;
}

}  // namespace

void FileNames::add(const std::string& name) { by_real_path_.emplace(real_path(name), name); }

bool FileNames::has(const std::string& path) const { return by_real_path_.contains(real_path(path)); }

std::string FileNames::of(const std::string& path) const {
  const auto found = by_real_path_.find(real_path(path));
  return found == by_real_path_.end() ? path : found->second;
}

std::optional<Scan> scan_preprocessed(const std::string& preprocessed, const std::string& name,
                                      bool needs_directive) {
  // Preprocessors print a pragma with single spaces.
  if (needs_directive && !llvm::StringRef(preprocessed).contains("pragma sparse")) return std::nullopt;

  Scan found;
  std::set<std::string> names;
  std::string file = name;
  unsigned marked_line = 1;
  unsigned marked_offset = 0;
  for (const PreprocessorLine& line : preprocessor_lines(preprocessed)) {
    if (line.token(1).starts_with('"') && !llvm::StringRef(line.token(0)).getAsInteger(10, marked_line)) {
      marked_offset = line.end;
      file = unquoted(line.token(1));
      if (names.insert(file).second) found.file_names.add(file);
    } else if (line.token(0) == "pragma" && line.token(1) == "sparse") {
      marked_line += std::count(&preprocessed[marked_offset], &preprocessed[line.begin], '\n');
      marked_offset = line.begin;
      found.directives.push_back({file, marked_line});
      found.may_target_device |= has_device_clause(line);
    } else if (line.includes()) {
      found.macro_lines.push_back({MacroLine::Kind::include, file, {}, {}});
    } else if ((line.token(0) == "define" || line.token(0) == "undef") && line.tokens.size() > 1) {
      const auto kind = line.token(0) == "define" ? MacroLine::Kind::define : MacroLine::Kind::undefine;
      const std::string_view macro = line.token(1), last = line.tokens.back();
      found.macro_lines.push_back(
          {kind, file, std::string(macro), {macro.data(), last.data() + last.size()}});
    }
  }
  if (needs_directive && found.directives.empty()) return std::nullopt;
  return found;
}

}  // namespace quartet::driver
