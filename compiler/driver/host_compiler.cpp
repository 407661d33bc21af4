#include "compiler/driver/host_compiler.h"

#include <cstdlib>
#include <cstring>

#include "compiler/driver/failure.h"
#include "compiler/driver/files.h"
#include "compiler/driver/installation.h"
#include "compiler/driver/preprocessor_lines.h"
#include "compiler/driver/process.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

namespace quartet::driver {
namespace {

// Set for our children, so that we notice being our own host compiler, through whatever links and scripts.
constexpr const char* kInsideVariable = "QUARTET_INSIDE_HOST_COMPILER";

constexpr const char* kQueries[] = {
    "__has_attribute",         "__has_builtin",       "__has_c_attribute",
    "__has_constexpr_builtin", "__has_cpp_attribute", "__has_declspec_attribute",
    "__has_extension",         "__has_feature",       "__has_include",
    "__has_warning",           "__has_embed",         "__building_module",
    "__is_identifier",         "__is_target_arch",    "__is_target_environment",
    "__is_target_os",          "__is_target_vendor"};

using Mode = Command::Mode;

// A compiler that a signal has killed has not said so. Nor has one whose errors were captured.
ProcessResult run_compiler(const Command& command) {
  ProcessResult result = run(command);
  if (result.signal != 0)
    throw Failure("'" + command.words.front() + "' failed: " + strsignal(result.signal));
  if (result.status == 0 || command.mode == Mode::attached) return result;
  llvm::errs() << result.errors;
  throw AlreadyReported();
}

// A compiler that knew a standard only as a draft gives it a date after the standard before.
int standard_year(long date, Language language) {
  using Standards = std::vector<std::pair<long, int>>;
  const Standards standards =
      language == Language::c
          ? Standards{{199409, 1989}, {199901, 1999}, {201112, 2011}, {201710, 2017}, {202311, 2023}}
          : Standards{{199711, 1998}, {201103, 2011}, {201402, 2014},
                      {201703, 2017}, {202002, 2020}, {202302, 2023}};
  for (const auto& [last, year] : standards)
    if (date <= last) return year;
  return language == Language::c ? 2023 : 2026;
}

// -v prints its headings in the user's language, but always indents the folders that it searches.
Words search_folders(llvm::StringRef verbose_output) {
  Words folders;
  for (llvm::StringRef line : llvm::split(verbose_output, '\n'))
    if (line.consume_front(" ") && llvm::sys::fs::is_directory(line)) folders.push_back(line.str());
  return folders;
}

}  // namespace

Words host_command(std::string command, Language language) {
  const bool is_c = language == Language::c;
  if (const char* variable = std::getenv(is_c ? "QUARTET_CC" : "QUARTET_CXX");
      command.empty() && variable != nullptr)
    command = variable;
  const Words words = llvm::sys::fs::is_regular_file(command) ? Words{command} : split_words(command);
  return words.empty() || words.front().starts_with('-') ? Words{is_c ? "cc" : "c++"} + words : words;
}

HostCompiler::HostCompiler(const std::string& command, Language language, Words launcher)
    : language_(language), launcher_(std::move(launcher)) {
  static const bool is_inside = std::getenv(kInsideVariable) != nullptr;
  if (is_inside)
    throw Failure(language == Language::c
                      ? "the host compiler is quartet-cc itself; set QUARTET_CC to gcc or clang"
                      : "the host compiler is quartet-c++ itself; set QUARTET_CXX to g++ or clang++");
  setenv(kInsideVariable, "1", /*overwrite=*/1);

  const Words words = host_command(command, language);
  const auto flags = llvm::find_if(words, [](const std::string& word) { return word.starts_with('-'); });
  program_ = Words(words.begin(), flags);
  own_flags_.assign(flags, words.end());
}

Arguments HostCompiler::arguments(const Words& words, bool has_mpi) const {
  return Arguments(own_flags_ + (has_mpi ? Words{"-D_QUARTET_MPI"} : Words{}) + words);
}

void HostCompiler::require_own_clang() {
  if (dialect(Arguments({}), language_).clang_version == LLVM_VERSION_MAJOR) return;
  program_ = {language_ == Language::c ? folder_of(clang_path()) + "clang" : clang_path()};
}

int HostCompiler::run(const Words& arguments) const {
  return run_compiler({launcher_ + program_ + arguments}).status;
}

std::string HostCompiler::linker() const {
  return llvm::StringRef(run_compiler({program_ + Words{"-print-prog-name=ld"}, Mode::captured}).out)
      .trim()
      .str();
}

std::string HostCompiler::preprocess(const Words& arguments) const {
  return run_compiler({program_ + Words{"-E", "-w"} + arguments, Mode::captured}).out;
}

std::string HostCompiler::ask(const Words& flags, const std::string& query, Language language) const {
  const bool needs_directive = query.starts_with("__has_include") || query.starts_with("__has_embed");
  const std::string text = needs_directive ? "#if " + query + "\n1\n#else\n0\n#endif" : query;
  const std::string printed =
      preprocess(flags + language_flag(language) + Words{"-P", temporary_file("query.cpp", text + "\n")});
  return llvm::StringRef(printed).trim().str();
}

Dialect HostCompiler::dialect(const Arguments& arguments, Language language) const {
  // They are built in, so no compiler lists them among its macros.
  std::string probe;
  for (const std::string query : kQueries)
    probe += "#ifdef " + query + "\n#define QUARTET" + query + "\n#endif\n";

  // The user's own folders, in flags or in CPATH, must not be taken for the system's.
  const Words flags = language_flag(language) +
                      Words{"-fopenmp", "-w", "-E", "-dM", "-v", temporary_file("query.cpp", probe)};
  const ProcessResult printed = run_compiler(
      {program_ + arguments.only({Role::standard, Role::dialect}) + flags, Mode::captured, {{"CPATH", ""}}});
  std::map<std::string_view, std::string> macros;
  for (const PreprocessorLine& line : preprocessor_lines(printed.out))
    macros.emplace(line.token(1), line.token(2));
  const bool is_c = language == Language::c;
  if (macros.contains("__cplusplus") == is_c || !macros.contains("_OPENMP"))
    throw Failure("'" + program_.back() + "' is not a " + (is_c ? "C" : "C++") + " compiler with OpenMP");
  std::map<std::string, bool> has_query;
  for (const std::string query : kQueries) has_query[query] = macros.contains("QUARTET" + query);
  return {standard_year(std::atol(macros[is_c ? "__STDC_VERSION__" : "__cplusplus"].c_str()), language),
          !macros.contains("__STRICT_ANSI__"),
          macros["_OPENMP"],
          macros.contains("__clang_major__") ? std::stoi(macros["__clang_major__"]) : 0,
          search_folders(printed.errors),
          has_query};
}

}  // namespace quartet::driver
