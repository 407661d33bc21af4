#include "compiler/driver/translation.h"

#include <set>

#include "compiler/driver/failure.h"
#include "compiler/driver/files.h"
#include "compiler/driver/frontend.h"
#include "compiler/driver/installation.h"
#include "compiler/driver/process.h"
#include "compiler/driver/runtime_include.h"
#include "compiler/driver/unit.h"
#include "llvm/Support/raw_ostream.h"

namespace quartet::driver {
namespace {

// What generated code and its headers need.
constexpr int kOldestStandard = 2017;

// From this version on, any prefix map makes clang++ also drop each "./" from __FILE__, unless told not to.
constexpr int kFirstClangToTidyPaths = 15;

std::string standard_flag(const Dialect& dialect, Language language) {
  const std::string year = std::to_string(
      language == Language::c ? dialect.standard : std::max(dialect.standard, kOldestStandard));
  return (dialect.gnu_extensions ? "-std=gnu" : "-std=c") + std::string(language == Language::c ? "" : "++") +
         year.substr(2);
}

void require_translatable(const Argument& source, const HostCompiler& host, const std::string& directive) {
  switch (source.language) {
    case Language::cxx:
      return;
    case Language::c:
      // A C++ compiler would read it as C++.
      if (host.language() == Language::c || !source.language_flag.empty()) return;
      throw Failure("this is a C source; compile it with quartet-cc", directive);
    case Language::preprocessed:
      throw Failure("a directive in preprocessed input cannot be translated; pass the source instead",
                    directive);
    case Language::unsupported:
      throw Failure("directives are supported only in plain C and C++ sources", directive);
  }
}

// True if no directive can be left, which saves a second run of the host compiler's preprocessor: Clang read
// the same text, and each directive that the scan found lies in text that an edit replaces.
bool edits_cover_directives(const Unit& unit, const Scan& scan) {
  if (!unit.is_read_as_host) return false;
  const clang::SourceManager& sources = *unit.sources;
  std::set<SourceLine> replaced;
  for (const auto& [file, edits] : unit.translated.edits) {
    for (const compiler::TextEdit& edit : edits) {
      if (edit.length == 0) continue;
      const clang::PresumedLoc first = sources.getPresumedLoc(sources.getComposedLoc(file, edit.offset));
      const unsigned last =
          sources.getPresumedLineNumber(sources.getComposedLoc(file, edit.offset + edit.length - 1));
      for (unsigned line = first.getLine(); line <= last; ++line)
        replaced.insert({first.getFilename(), line});
    }
  }
  return llvm::all_of(scan.directives, [&](const SourceLine& line) { return replaced.contains(line); });
}

}  // namespace

Translation::Translation(const HostCompiler& host, const Arguments& arguments,
                         const compiler::Options& options, Argument source, const Words& depfile_flags)
    : host_(host), arguments_(arguments), options_(options), source_(std::move(source)) {
  scan_ = scan_preprocessed(
      source_.language == Language::preprocessed ? read_file(source_.value) : preprocess(depfile_flags),
      source_.value, !options_.survey);
  if (scan_)
    require_translatable(source_, host_,
                         scan_->directives.empty() ? source_.value : scan_->first_directive());
}

std::string Translation::preprocess(const Words& more_flags) const {
  return host_.preprocess(Words{"-dD", "-dI"} + compile_flags() + arguments_.flags() + more_flags +
                          source_.language_flag + source_.words);
}

Copies Translation::as_copies() {
  Copies copies;
  translate([&](const Unit& unit) {
    copies = rewrite_as_copies(unit, scan_->file_names, arguments_.only({Role::macro, Role::dialect}));
    copies.has_kernels = unit.translated.has_kernels;
    copies.companion = unit.companion;
  });
  copies.flags += raised_standard_;
  if (dialect_.clang_version >= kFirstClangToTidyPaths) copies.flags.emplace_back("-fno-file-reproducible");
  Arguments arguments = arguments_;
  if (copies.replaces_forced_includes) arguments.remove({Role::forced_include});
  check_nothing_is_left(arguments.flags() + language_flag(source_.language) + Words{copies.files.front()});
  return copies;
}

std::string Translation::as_one_text() {
  if (source_.language == Language::c)
    throw Failure("a C source becomes two texts; print them with quartet-cc --dump=text",
                  scan_->first_directive());
  std::string text;
  translate([&](const Unit& unit) {
    check_skipped_bodies(unit);
    text = rewrite_as_one_text(unit, scan_->file_names);
  });
  const std::string path = temporary_file("translated.cpp", text);
  check_nothing_is_left(Words{"-iquote", folder_of(source_.value) + "."} + arguments_.flags() + Words{path});
  return text;
}

void Translation::survey() {
  translate([&](const Unit& unit) { check_skipped_bodies(unit); });
}

// Only the host compiler can tell its extensions from mistakes.
void Translation::check_skipped_bodies(const Unit& unit) const {
  if (unit.skipped_bodies && host_.run(Words{"-fsyntax-only", "-w"} + compile_flags() + arguments_.flags() +
                                       raised_standard_ + source_.language_flag + source_.words) != 0)
    throw AlreadyReported();
}

void Translation::translate(const std::function<void(const Unit&)>& rewrite) {
  dialect_ = host_.dialect(arguments_, source_.language);
  if (source_.language == Language::cxx && dialect_.standard < kOldestStandard) {
    raised_standard_ = {standard_flag(dialect_, source_.language)};
    if (!scan_->directives.empty())
      llvm::errs() << scan_->first_directive()
                   << ": warning: translated code needs C++17, so this source is read as "
                   << raised_standard_.front() << "\n";
    if (std::optional<Scan> raised =
            scan_preprocessed(preprocess(raised_standard_), source_.value, !options_.survey))
      scan_ = std::move(raised);
  }
  compiler::Options options = options_;
  options.strict_aliasing = arguments_.strict_aliasing();
  // A kernel runs none of the entry loop's lines, and threads would lose each other's counts.
  if (arguments_.measures_coverage()) options.as_written = "its lines are counted for coverage";
  const auto ask = [&](const std::string& query, const std::string& folder) {
    const Words flags = arguments_.only({Role::search_path, Role::standard, Role::dialect, Role::other});
    return host_.ask(Words{"-iquote", folder + "."} + compile_flags() + flags + raised_standard_, query,
                     source_.language);
  };
  parse_and_translate(front_end_arguments(), options, {*scan_, dialect_, ask}, [&](Unit& unit) {
    all_covered_ = edits_cover_directives(unit, *scan_);
    if (source_.language == Language::cxx) include_runtime(unit);
    rewrite(unit);
  });
}

Words Translation::front_end_arguments() const {
  Words words = compile_flags() + Words{standard_flag(dialect_, source_.language), "-U_OPENMP",
                                        "-D_OPENMP=" + dialect_.openmp_version};
  words += arguments_.only({Role::search_path, Role::macro, Role::dialect});
  // A plain -include would take a precompiled header that lies beside the real one.
  for (const std::string& header : arguments_.values(Role::forced_include))
    words += {"-Xclang", "-include", "-Xclang", header};
  // For what only the host compiler finds, such as the mpi.h of an mpicxx.
  for (const std::string& folder : dialect_.system_folders) words += {"-idirafter", folder};
  return words + language_flag(source_.language) + Words{source_.value};
}

void Translation::check_nothing_is_left(const Words& arguments) const {
  if (all_covered_) return;
  const std::string preprocessed = host_.preprocess(compile_flags() + arguments + raised_standard_);
  if (const auto left = scan_preprocessed(preprocessed, source_.value))
    throw Failure(
        "the host compiler sees this directive, but Clang, which translates it, does not; move it out of "
        "any #if that tests which compiler is in use",
        left->first_directive());
}

}  // namespace quartet::driver
