#include "compiler/compare/compare.h"

#include <omp.h>

#include <cstdlib>
#include <set>

#include "compiler/compare/page.h"
#include "compiler/compare/records.h"
#include "compiler/compare/table.h"
#include "compiler/driver/failure.h"
#include "compiler/driver/files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

namespace quartet::compare {
namespace {

using namespace driver;

Words output_paths(const Options& options) {
  Words paths = {options.json, options.csv, options.html};
  std::erase(paths, "");
  return paths;
}

// Before minutes are spent on results that could not be kept.
void check_outputs(const Options& options, const Words& operands) {
  std::set<std::string> seen;
  for (const std::string& path : output_paths(options)) {
    if (!seen.insert(real_path(path)).second) throw Failure("two outputs are both '" + path + "'");
    for (const std::string& operand : operands) require_different(operand, path);
    require_writable(path);
  }
}

// Also shows each table as soon as it is known.
std::vector<Ranking> run_benchmarks(const Options& options) {
  const std::vector<Variant> variants = list_variants(options, omp_get_max_threads());
  std::vector<Input> inputs(options.matrices.empty() ? 1 : 0);
  for (const std::string& matrix : options.matrices)
    inputs.push_back(load_input(matrix, options.is_built_in()));
  const Program program(options, variants);

  std::vector<Ranking> all;
  for (const Input& input : inputs) {
    {
      Progress progress(llvm::formatv("runs on matrix {0} of {1}", all.size() + 1, inputs.size()),
                        variants.size() * options.rounds);
      all.push_back(rank(run_benchmark(program, variants, input, options, progress)));
    }
    const std::string text = (all.size() > 1 ? "\n" : "") + as_text(tabulate(all.back()));
    if (llvm::is_contained(output_paths(options), "-"))
      llvm::errs() << text;
    else
      write_file("-", text);
  }
  return all;
}

}  // namespace

int compare(const CommandLine& line, const Words& compiler_flags) {
  const Options options(line, compiler_flags);
  check_outputs(options, line.others);
  if (!options.ranks.empty() && !llvm::sys::findProgramByName("mpirun"))
    throw Failure("--ranks needs mpirun, which is not on PATH");

  const std::vector<Ranking> all = run_benchmarks(options);
  if (!options.json.empty()) write_atomically(options.json, as_json(options.sources, all));
  if (!options.csv.empty()) write_atomically(options.csv, as_csv(all));
  if (!options.html.empty()) write_atomically(options.html, as_html(options.sources, all));
  return std::ranges::any_of(all, &Benchmark::has_failed) ? EXIT_FAILURE : EXIT_SUCCESS;
}

}  // namespace quartet::compare
