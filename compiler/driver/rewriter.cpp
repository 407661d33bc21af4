#include "compiler/driver/rewriter.h"

#include <filesystem>
#include <set>

#include "clang/Lex/Lexer.h"
#include "compiler/driver/failure.h"
#include "compiler/driver/files.h"
#include "compiler/driver/hash_lines.h"
#include "compiler/driver/process.h"
#include "compiler/driver/unit.h"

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

// What the two layouts share.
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
    rewritten_.insert(sources_.getMainFileID());
  }
  virtual ~Rewriter() = default;

 protected:
  // The new text of a line that includes a rewritten file. If not `entered`, Clang had no need to read it.
  virtual std::string include_rewritten(FileID header, bool entered) = 0;
  // Must the file's text name its neighbours by their paths?
  virtual bool is_displaced(FileID file) const = 0;
  virtual bool is_pasted(FileID file) const = 0;

  const clang::SourceManager& sources() const { return sources_; }
  const std::set<FileID>& rewritten() const { return rewritten_; }
  bool is_rewritten(FileID file) const { return rewritten_.contains(file); }

  std::string name(FileID file) const {
    return names_.of(sources_.getBufferOrFake(file).getBufferIdentifier().str());
  }

  std::vector<Include> forced_includes() const {
    std::vector<Include> forced;
    llvm::copy_if(unit_.includes, std::back_inserter(forced),
                  [&](const Include& one) { return is_forced(one); });
    return forced;
  }

  bool rewrites_forced_include() const {
    return llvm::any_of(forced_includes(), [&](const Include& one) { return is_rewritten(target(one)); });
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
    for (const HashLine& line : hash_lines(text)) {
      if (const auto replacement = new_line(file, line))
        edits.push_back({line.begin, line.end - line.begin, *replacement + mark_at(file, line.end)});
      else if (is_displaced(file))
        redirect_has_include(file, line, edits);
    }
    return line_mark(1, name(file)) + with_edits(text, std::move(edits));
  }

 private:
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

  std::optional<std::string> new_line(FileID file, const HashLine& line) {
    if (is_pasted(file) && line.token(0) == "pragma" && line.token(1) == "once") return "";
    if (!line.includes()) return std::nullopt;

    // A line that Clang skipped may still be read by the back end.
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
    return "#include " + header_name(names_.of(include.file.getName().str())) + "\n";
  }

  bool is_beside(const Include& include, FileID file) const {
    return real_path(include.file.getName().str()).starts_with(real_path(folder_of(name(file)) + "."));
  }

  void redirect_has_include(FileID file, const HashLine& line, std::vector<TextEdit>& edits) const {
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
  std::map<clang::SourceLocation, const Include*> includes_;
  llvm::DenseMap<const clang::FileEntry*, FileID> first_reading_;
  std::set<FileID> rewritten_;
};

class Copier final : public Rewriter {
 public:
  using Rewriter::Rewriter;

  Copies run() {
    Copies copies{{}, {"-ffile-prefix-map=" + working_folder() + "="}, rewrites_forced_include()};
    for (const FileID file : rewritten()) {
      paths_[file] = temporary_path(name_of(name(file)));
      copies.flags.push_back("-ffile-prefix-map=" + folder_of(paths_[file]) + "=" + folder_of(name(file)));
    }
    for (const FileID file : rewritten()) write_file(paths_[file], preface(file) + new_text(file));
    copies.source = paths_[sources().getMainFileID()];
    return copies;
  }

 private:
  std::string preface(FileID file) {
    if (file != sources().getMainFileID())
      return sources().isInSystemHeader(sources().getLocForStartOfFile(file)) ? "#pragma GCC system_header\n"
                                                                              : "";
    std::string lines;
    if (!rewrites_forced_include()) return lines;
    for (const Include& include : forced_includes())
      lines += is_rewritten(target(include)) ? include_rewritten(target(include), true)
                                             : "#include " + header_name(name(target(include))) + "\n";
    return lines;
  }

  std::string include_rewritten(FileID header, bool /*entered*/) override {
    return "#include " + header_name(paths_[header]) + "\n";
  }
  bool is_displaced(FileID /*file*/) const override { return true; }
  bool is_pasted(FileID /*file*/) const override { return false; }

  std::map<FileID, std::string> paths_;
};

class Paster final : public Rewriter {
 public:
  using Rewriter::Rewriter;

  std::string run() {
    // Whoever compiles the text will pass -include again, and the original would win.
    if (rewrites_forced_include())
      throw Failure(
          "a header given with -include has directives; #include it in the source, or use quartet-c++");
    const FileID source = sources().getMainFileID();
    return std::string(byte_order_mark(sources().getBufferData(source))) + new_text(source);
  }

 private:
  std::string include_rewritten(FileID header, bool entered) override {
    if (!entered) return "// quartet: a translated header that is pasted in elsewhere\n";
    return "// quartet: a translated header, pasted in\n" + new_text(header) + "\n";
  }
  bool is_displaced(FileID file) const override {
    return folder_of(name(file)) != folder_of(name(sources().getMainFileID()));
  }
  bool is_pasted(FileID file) const override { return file != sources().getMainFileID(); }
};

}  // namespace

Copies rewrite_as_copies(const Unit& unit, const FileNames& names) { return Copier(unit, names).run(); }

std::string rewrite_as_one_text(const Unit& unit, const FileNames& names) {
  return Paster(unit, names).run();
}

std::string line_mark(unsigned line, const std::string& file) {
  return "#line " + std::to_string(line) + " \"" + clang::Lexer::Stringify(file) + "\"\n";
}

}  // namespace quartet::driver
