#include "compiler/driver/runtime_include.h"

#include <set>

#include "compiler/driver/preprocessor_lines.h"
#include "compiler/driver/unit.h"
#include "llvm/ADT/StringExtras.h"

namespace quartet::driver {
namespace {

using clang::SourceLocation;

bool is_reserved(std::string_view macro) { return macro.starts_with('_'); }

// Names in capitals are macros by convention, and include switches such as NDEBUG. The shortest of them may
// be template parameters too.
bool may_clash(std::string_view macro) {
  return !is_reserved(macro) && (macro.size() <= 2 || llvm::any_of(macro, llvm::isLower));
}

// Is it a line that ours should come after? A pragma that pops ends a stretch with odd packing or visibility.
bool is_preamble(const PreprocessorLine& line) {
  if (line.token(0) == "define" || line.token(0) == "undef") return is_reserved(line.token(1));
  return line.includes() || (line.token(0) == "pragma" && llvm::is_contained(line.tokens, "pop"));
}

// The ends of such lines that are read whenever `offset` is, in order. A conditional that holds one and has
// ended counts as one.
std::vector<unsigned> preamble_ends(const std::vector<PreprocessorLine>& lines, unsigned offset) {
  std::vector<unsigned> ends;
  std::vector<std::size_t> open_conditionals;  // the size of `ends` at each
  for (const PreprocessorLine& line : lines) {
    if (line.end > offset) break;
    const std::string_view keyword = line.token(0);
    if (keyword.starts_with("if")) {
      open_conditionals.push_back(ends.size());
    } else if ((keyword == "endif" || keyword.starts_with("el")) && !open_conditionals.empty()) {
      const bool held_one = ends.size() > open_conditionals.back();
      ends.resize(open_conditionals.back());
      if (keyword == "endif") open_conditionals.pop_back();
      if (held_one) ends.push_back(line.end);
    } else if (is_preamble(line)) {
      ends.push_back(line.end);
    }
  }
  return ends;
}

class Includer {
 public:
  explicit Includer(Unit& unit) : unit_(unit), sources_(*unit.sources) {}

  void run() {
    std::set<SourceLocation> chosen;
    for (const auto& [file, edits] : unit_.translated.edits) {
      for (const compiler::TextEdit& edit : edits) {
        const std::vector<SourceLocation> places = places_before(file, edit.offset);
        if (llvm::any_of(places, [&](SourceLocation place) { return chosen.contains(place); })) continue;
        chosen.insert(*std::find_if(places.begin(), places.end() - 1,
                                    [&](SourceLocation place) { return at_file_scope(place); }));
      }
    }
    for (const SourceLocation place : chosen) insert_at(place);
  }

 private:
  // From the nearest to the start of the outermost file.
  std::vector<SourceLocation> places_before(clang::FileID file, unsigned offset) {
    std::vector<SourceLocation> places;
    for (;;) {
      const llvm::StringRef text = sources_.getBufferData(file);
      if (!lines_.contains(file)) lines_[file] = preprocessor_lines(text);
      const std::vector<unsigned> ends = preamble_ends(lines_[file], offset);
      for (const unsigned end : llvm::reverse(ends)) places.push_back(sources_.getComposedLoc(file, end));

      const auto [includer, include_offset] = sources_.getDecomposedIncludedLoc(file);
      if (includer.isInvalid() || !sources_.getFileEntryRefForID(includer)) {
        places.push_back(sources_.getComposedLoc(file, byte_order_mark(text).size()));
        return places;
      }
      file = includer;
      offset = include_offset;
    }
  }

  bool before(SourceLocation left, SourceLocation right) const {
    return sources_.isBeforeInTranslationUnit(left, right);
  }

  bool at_file_scope(SourceLocation place) const {
    return llvm::none_of(unit_.declarations, [&](clang::SourceRange declaration) {
      return !before(declaration.getEnd(), place) && before(declaration.getBegin(), place);
    });
  }

  std::string text_for(SourceLocation place) const {
    std::set<std::string> shielded;
    for (const UserMacro& macro : unit_.macros)
      if (may_clash(macro.name) && before(macro.definition, place)) shielded.insert(macro.name);
    std::string text;
    for (const std::string& name : shielded)
      text += "#pragma push_macro(\"" + name + "\")\n#undef " + name + "\n";
    text += "#include <quartet/forall.h>  // quartet: for the translated statements\n";
    if (unit_.translated.has_kernels) text += "#include <quartet/device/on_device.h>\n";
    for (const std::string& name : shielded) text += "#pragma pop_macro(\"" + name + "\")\n";
    return text + "#line " + std::to_string(sources_.getPresumedLineNumber(place)) + "\n";
  }

  void insert_at(SourceLocation place) {
    const auto [file, offset] = sources_.getDecomposedLoc(place);
    std::vector<compiler::TextEdit>& edits = unit_.translated.edits[file];
    edits.insert(std::ranges::lower_bound(edits, offset, {}, &compiler::TextEdit::offset),
                 {offset, 0, text_for(place)});
  }

  Unit& unit_;
  const clang::SourceManager& sources_;
  std::map<clang::FileID, std::vector<PreprocessorLine>> lines_;
};

}  // namespace

void include_runtime(Unit& unit) { Includer(unit).run(); }

}  // namespace quartet::driver
