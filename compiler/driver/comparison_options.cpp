#include <span>

#include "compiler/driver/failure.h"
#include "compiler/driver/option.h"
#include "llvm/ADT/StringExtras.h"
#include "quartet/distribution.h"
#include "quartet/strategy.h"

namespace quartet::driver {
namespace {

constexpr int kMostOfAnyCount = 100'000;

// Throws unless quartet-c++ would take the option.
compiler::Options as_for_compiler(const std::string& option, llvm::StringRef value) {
  Settings settings;
  take_options(Command::cxx, {option, value.str()}, settings);
  return settings.translation;
}

void add_names(Words& names, const std::string& option, Value list, std::span<const char* const> all) {
  for (const llvm::StringRef name : llvm::split(list, ',')) {
    if (name == "all") {
      names.emplace_back();
      names.insert(names.end(), all.begin(), all.end());
    } else {
      as_for_compiler(option, name);
      names.emplace_back(name == "auto" ? "" : name);
    }
  }
}

void add_pair(Words& pairs, const std::string& option, Value pair,
              compiler::Mapping::Clause compiler::Mapping::* clause) {
  pairs.push_back(
      pair == "auto" ? "" : llvm::join((as_for_compiler(option, pair).mapping.*clause).arguments, ","));
}

int count_of(const std::string& option, llvm::StringRef text) {
  int count = 0;
  if (text.getAsInteger(10, count) || count < 1 || count > kMostOfAnyCount)
    throw Failure(option + " takes whole numbers from 1 to " + std::to_string(kMostOfAnyCount) + ", not '" +
                  text.str() + "'");
  return count;
}

void add_counts(std::vector<int>& counts, const std::string& option, Value list) {
  for (const llvm::StringRef text : llvm::split(list, ',')) counts.push_back(count_of(option, text));
}

}  // namespace

std::vector<Option> comparison_options() {
  using compiler::Mapping;
  const std::vector compare = {Command::compare};
  return {
      {"--format", compare, "F,...", "these formats, or 'all', in place of the default variants",
       [](Settings& s, Value list) { add_names(s.comparison.formats, "--format", list, kFormatNames); }},
      {"--enumerate", compare, "E,...", "likewise these enumerations, or 'all'",
       [](Settings& s, Value list) {
         add_names(s.comparison.enumerations, "--enumerate", list, kEnumerationNames);
       }},
      {"--distribute", compare, "R,C", "each under this distribution, or 'auto'; may be repeated",
       [](Settings& s, Value pair) {
         add_pair(s.comparison.distributions, "--distribute", pair, &Mapping::distribute);
       }},
      {"--onto", compare, "P1,P2", "each on this mesh, or 'auto'; may be repeated",
       [](Settings& s, Value pair) { add_pair(s.comparison.meshes, "--onto", pair, &Mapping::onto); }},
      {"--threads", compare, "N,...", "each on these numbers of threads (default: OpenMP's)",
       [](Settings& s, Value list) { add_counts(s.comparison.threads, "--threads", list); }},
      {"--ranks", compare, "N,...", "each also on these numbers of MPI ranks, started by mpirun",
       [](Settings& s, Value list) { add_counts(s.comparison.ranks, "--ranks", list); }},
      {"--offload", compare, "[=ARCH]", "add a variant on a device",
       [](Settings& s, Value arch) {
         s.comparison.offload = arch.empty() ? "--offload" : "--offload=" + arch;
       }},
      {"--rounds", compare, "N", "time each variant N times (default: 3)",
       [](Settings& s, Value count) { s.comparison.rounds = count_of("--rounds", count); }},
      {"--timeout", compare, "SECONDS",
       "the limit for a run (default: 100 times the original's, and at least 60)",
       [](Settings& s, Value seconds) { s.comparison.timeout = count_of("--timeout", seconds); }},
      {"--ignore-output", compare, "", "do not compare what the program prints",
       [](Settings& s, Value) { s.comparison.ignores_output = true; }},
      {"--json", compare, "FILE", "write the results as JSON ('-': to the standard output)",
       [](Settings& s, Value path) { s.comparison.json = path; }},
      {"--csv", compare, "FILE", "likewise as CSV", [](Settings& s, Value path) { s.comparison.csv = path; }},
      {"--html", compare, "FILE", "likewise as a page with charts",
       [](Settings& s, Value path) { s.comparison.html = path; }},
  };
}

}  // namespace quartet::driver
