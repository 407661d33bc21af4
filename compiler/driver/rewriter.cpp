#include "compiler/driver/rewriter.h"

#include <filesystem>
#include <set>

#include "clang/Lex/Lexer.h"
#include "compiler/driver/failure.h"
#include "compiler/driver/files.h"
#include "compiler/driver/preprocessor_lines.h"
#include "compiler/driver/process.h"
#include "compiler/driver/unit.h"
#include "compiler/source/tokens.h"
#include "llvm/ADT/StringExtras.h"

namespace quartet::driver {
namespace {

using clang::FileID;
using compiler::TextEdit;

// Put before relative paths. No path of the user's starts so, hence a prefix map can take it off again.
std::string working_folder() { return std::filesystem::current_path().string() + "/./"; }

std::string header_name(const std::string& path) {
  const std::string full = path.starts_with('/') ? path : working_folder() + path;
  return full.find('"') == std::string::npos ? '"' + full + '"' : '<' + full + '>';
}

std::string include_line(const std::string& path) { return "#include " + header_name(path) + "\n"; }

// Drops an edit that starts inside an earlier one: an #include within a translated statement.
std::string with_edits(std::string_view text, const std::vector<TextEdit>& edits) {
  std::multimap<unsigned, const TextEdit&> in_order;
  for (const TextEdit& edit : edits) in_order.emplace(edit.offset, edit);
  std::string result;
  std::size_t done = byte_order_mark(text).size();
  for (const auto& [offset, edit] : in_order) {
    if (offset < done) continue;
    result.append(text.substr(done, edit.offset - done)).append(edit.text);
    done = edit.offset + edit.length;
  }
  return result.append(text.substr(done));
}

class Rewriter {
 public:
  Rewriter(const Unit& unit, const FileNames& names) : unit_(unit), sources_(*unit.sources), names_(names) {
    for (const Include& include : unit.includes) {
      includes_.emplace(include.hash, &include);
      first_reading_.try_emplace(include.file, include.entered);
    }
    for (const auto& [file, edits] : unit.translated.edits)
      if (!edits.empty()) rewritten_.insert(file);
    for (std::size_t known = 0; known < rewritten_.size();) {
      known = rewritten_.size();
      for (const Include& include : unit.includes)
        if (is_rewritten(target(include)) && !is_forced(include))
          rewritten_.insert(sources_.getFileID(include.hash));
    }
    rewritten_.insert(source_);
  }

  Copies as_copies(const Words& flags) {
    Copies copies{{}, {"-ffile-prefix-map=" + working_folder() + "="}, rewrites_forced_include()};
    const std::string build = llvm::join(flags, " ") + name(source_) + sources_.getBufferData(source_).str();
    for (const FileID file : rewritten_) {
      copies_[file] =
          repeatable_temporary_path(name_of(name(file)), build + std::to_string(copies.flags.size()));
      copies.flags.push_back("-ffile-prefix-map=" + folder_of(copies_[file]) + "=" +
                             compiler::mapped_path(folder_of(name(file)), *unit_.language));
    }
    for (const auto& [file, path] : copies_) {
      write_file(path, preface(file) + new_text(file));
      copies.files.insert(file == source_ ? copies.files.begin() : copies.files.end(), path);
    }
    return copies;
  }

  std::string as_one_text() {
    // Whoever compiles the text will pass -include again, and the original would win.
    if (rewrites_forced_include())
      throw Failure(
          "a header given with -include has directives; #include it in the source, or use quartet-c++");
    return std::string(byte_order_mark(sources_.getBufferData(source_))) + new_text(source_);
  }

 private:
  // The new text of a line that includes a rewritten file. If not `entered`, Clang had no need to read it.
  std::string include_rewritten(FileID header, bool entered) {
    if (copies_.contains(header)) return include_line(copies_[header]);
    if (!entered) return "// quartet: a translated header that is pasted in elsewhere\n";
    return "// quartet: a translated header, pasted in\n" + new_text(header) + "\n";
  }

  // Must the file's text name its neighbours by their paths?
  bool is_displaced(FileID file) const {
    return copies_.contains(file) || folder_of(name(file)) != folder_of(name(source_));
  }
  bool is_pasted(FileID file) const { return !copies_.contains(file) && file != source_; }
  bool is_rewritten(FileID file) const { return rewritten_.contains(file); }

  std::string name(FileID file) const {
    return names_.of(sources_.getBufferOrFake(file).getBufferIdentifier().str());
  }

  bool rewrites_forced_include() const {
    return llvm::any_of(unit_.includes,
                        [&](const Include& one) { return is_forced(one) && is_rewritten(target(one)); });
  }

  // What a copy starts with.
  std::string preface(FileID file) {
    if (file != source_)
      return sources_.isInSystemHeader(sources_.getLocForStartOfFile(file)) ? "#pragma GCC system_header\n"
                                                                            : "";
    std::string lines;
    if (!rewrites_forced_include()) return lines;
    for (const Include& include : unit_.includes) {
      const FileID header = target(include);
      if (is_forced(include)) lines += include_line(is_rewritten(header) ? copies_[header] : name(header));
    }
    return lines;
  }

  FileID target(const Include& include) const {
    return include.entered.isValid() ? include.entered : first_reading_.lookup(include.file);
  }

  // Without the byte-order mark.
  std::string new_text(FileID file) {
    const std::string_view text = sources_.getBufferData(file);
    const auto translated = unit_.translated.edits.find(file);
    std::vector<TextEdit> edits =
        translated == unit_.translated.edits.end() ? std::vector<TextEdit>() : translated->second;
    for (const PreprocessorLine& line : preprocessor_lines(text)) {
      if (const auto replacement = new_line(file, line))
        edits.push_back({line.begin, line.end - line.begin, *replacement + mark_at(file, line.end)});
      else if (is_displaced(file))
        redirect_has_include(file, line, edits);
    }
    return line_mark(1, name(file)) + with_edits(text, std::move(edits));
  }

  bool is_forced(const Include& include) const {
    return !sources_.getFileEntryRefForID(sources_.getFileID(include.hash));
  }

  std::string mark_at(FileID file, unsigned offset) const {
    const clang::PresumedLoc place = sources_.getPresumedLoc(sources_.getComposedLoc(file, offset));
    return line_mark(place.getLine(), place.getFilename());
  }

  // The file that a quoted header name finds in the folder of `file`.
  clang::OptionalFileEntryRef neighbour(FileID file, std::string_view quoted) const {
    if (quoted.size() < 3 || !quoted.starts_with('"')) return std::nullopt;
    const std::string path = folder_of(name(file)).append(quoted.substr(1, quoted.size() - 2));
    return sources_.getFileManager().getOptionalFileRef(path);
  }

  std::optional<std::string> new_line(FileID file, const PreprocessorLine& line) {
    if (is_pasted(file) && line.token(0) == "pragma" && line.token(1) == "once") return "";
    if (!line.includes()) return std::nullopt;

    // A line that Clang skipped may still be read by the host compiler.
    const auto seen = includes_.find(sources_.getComposedLoc(file, line.begin));
    const bool was_seen = seen != includes_.end();
    const clang::OptionalFileEntryRef beside = neighbour(file, line.token(1));
    if (!was_seen && !beside) return std::nullopt;
    const Include include = was_seen ? *seen->second : Include{{}, *beside, {}};
    if (is_rewritten(target(include))) return include_rewritten(target(include), include.entered.isValid());

    const bool by_macro = !line.token(1).starts_with('"') && !line.token(1).starts_with('<');
    const bool depends_on_place =
        beside || line.token(0) == "include_next" || (by_macro && is_beside(include, file));
    if (!is_displaced(file) || !depends_on_place) return std::nullopt;
    return include_line(names_.of(include.file.getName().str()));
  }

  bool is_beside(const Include& include, FileID file) const {
    return real_path(include.file.getName().str()).starts_with(real_path(folder_of(name(file)) + "."));
  }

  void redirect_has_include(FileID file, const PreprocessorLine& line, std::vector<TextEdit>& edits) const {
    for (std::size_t at = 0; at < line.tokens.size(); ++at) {
      if (line.token(at) != "__has_include") continue;
      const std::string_view quoted = line.token(at + 2);
      if (const auto header = neighbour(file, quoted))
        edits.push_back({static_cast<unsigned>(quoted.data() - sources_.getBufferData(file).data()),
                         static_cast<unsigned>(quoted.size()), header_name(header->getName().str())});
    }
  }

  const Unit& unit_;
  const clang::SourceManager& sources_;
  const FileNames& names_;
  const FileID source_ = sources_.getMainFileID();
  std::map<clang::SourceLocation, const Include*> includes_;
  llvm::DenseMap<const clang::FileEntry*, FileID> first_reading_;
  std::set<FileID> rewritten_;
  std::map<FileID, std::string> copies_;  // their paths; none for one text
};

}  // namespace

Copies rewrite_as_copies(const Unit& unit, const FileNames& names, const Words& flags) {
  return Rewriter(unit, names).as_copies(flags);
}

std::string rewrite_as_one_text(const Unit& unit, const FileNames& names) {
  return Rewriter(unit, names).as_one_text();
}

std::string line_mark(unsigned line, const std::string& file) {
  return "#line " + std::to_string(line) + " \"" + clang::Lexer::Stringify(file) + "\"\n";
}

}  // namespace quartet::driver
