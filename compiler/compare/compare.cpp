#include "compiler/compare/compare.h"

#include <omp.h>

#include <cstdlib>
#include <set>

#include "compiler/compare/page.h"
#include "compiler/compare/records.h"
#include "compiler/compare/table.h"
#include "compiler/driver/arguments.h"
#include "compiler/driver/failure.h"
#include "compiler/driver/files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

namespace quartet::compare {
namespace {

using namespace driver;

Words output_paths(const Comparison& wanted) {
  Words paths = {wanted.json, wanted.csv, wanted.html};
  std::erase(paths, "");
  return paths;
}

// Before minutes are spent on results that could not be kept.
void check_outputs(const Comparison& wanted, const Words& operands) {
  std::set<std::string> seen;
  for (const std::string& path : output_paths(wanted)) {
    if (!seen.insert(real_path(path)).second) throw Failure("two outputs are both '" + path + "'");
    for (const std::string& input : operands) require_different(input, path);
    require_writable(path);
  }
}

// Also shows each table as soon as it is known.
std::vector<Standings> run_races(const Comparison& wanted, const Recipe& recipe, const Words& matrices) {
  const std::vector<Variant> variants = list_variants(wanted, omp_get_max_threads());
  const bool is_built_in = recipe.sources.empty();
  const Workshop workshop;
  std::vector<Subject> subjects(matrices.empty() ? 1 : 0);
  for (const std::string& matrix : matrices)
    subjects.push_back(
        load_subject(matrix, is_built_in ? workshop.path("matrix" + std::to_string(subjects.size())) : ""));
  const Program program(workshop, recipe, variants);

  std::vector<Standings> all;
  for (const Subject& subject : subjects) {
    {
      Progress progress(llvm::formatv("runs on matrix {0} of {1}", all.size() + 1, subjects.size()),
                        variants.size() * wanted.rounds);
      all.push_back(rank(run_race(workshop, program, variants, subject, wanted, progress), is_built_in));
    }
    const std::string text = (all.size() > 1 ? "\n" : "") + as_text(tabulate(all.back(), is_built_in));
    if (llvm::is_contained(output_paths(wanted), "-"))
      llvm::errs() << text;
    else
      write_file("-", text);
  }
  return all;
}

}  // namespace

int compare(const Settings& settings, const Words& operands, const Words& compiler_flags) {
  const Comparison& wanted = settings.comparison;
  Recipe recipe = {{}, compiler_flags, settings.cxx};
  Words matrices;
  for (const std::string& operand : operands)
    (Arguments({operand}).has(Role::source) ? recipe.sources : matrices).push_back(operand);
  check_outputs(wanted, operands);
  if (!wanted.ranks.empty() && !llvm::sys::findProgramByName("mpirun"))
    throw Failure("--ranks needs mpirun, which is not on PATH");

  const std::vector<Standings> all = run_races(wanted, recipe, matrices);
  if (!wanted.json.empty()) write_atomically(wanted.json, as_json(recipe.sources, all));
  if (!wanted.csv.empty()) write_atomically(wanted.csv, as_csv(all));
  if (!wanted.html.empty()) write_atomically(wanted.html, as_html(recipe.sources, all));
  const bool failed = llvm::any_of(all, [](const Standings& each) { return each.race.has_failure(); });
  return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

}  // namespace quartet::compare
