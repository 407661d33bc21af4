#include "compiler/compare/options.h"

#include <span>

#include "compiler/driver/arguments.h"
#include "compiler/driver/failure.h"
#include "compiler/driver/option_table.h"
#include "compiler/driver/options.h"
#include "llvm/ADT/StringExtras.h"
#include "quartet/distribution.h"
#include "quartet/strategy.h"

namespace quartet::compare {
namespace {

using namespace driver;

constexpr int kMostOfAnyCount = 100'000;

void add_names(Words& names, const std::string& list, std::span<const char* const> all,
               std::string parse(const std::string&)) {
  for (const llvm::StringRef name : llvm::split(list, ','))
    names += name == "all" ? Words{""} + Words(all.begin(), all.end()) : Words{parse(name.str())};
}

void add_pair(Words& pairs, const std::string& text, Words parse(const std::string&)) {
  pairs.push_back(text == "auto" ? "" : llvm::join(parse(text), ","));
}

int count_of(const std::string& option, llvm::StringRef text) {
  int count = 0;
  if (text.getAsInteger(10, count) || count < 1 || count > kMostOfAnyCount)
    throw Failure(option + " takes whole numbers from 1 to " + std::to_string(kMostOfAnyCount) + ", not '" +
                  text.str() + "'");
  return count;
}

void add_counts(std::vector<int>& counts, const std::string& option, const std::string& list) {
  for (const llvm::StringRef text : llvm::split(list, ',')) counts.push_back(count_of(option, text));
}

}  // namespace

Options::Options(const CommandLine& line, Words flags)
    : compiler_flags(std::move(flags)),
      cxx(line.last(OPT_cxx)),
      ignores_output(line.has(OPT_ignore_output)),
      json(line.last(OPT_json)),
      csv(line.last(OPT_csv)),
      html(line.last(OPT_html)) {
  for (const auto& [id, name, value] : line.options) {
    if (id == OPT_format) add_names(formats, value, kFormatNames, parse_format);
    if (id == OPT_enumerate) add_names(enumerations, value, kEnumerationNames, parse_enumeration);
    if (id == OPT_distribute) add_pair(distributions, value, parse_distribution);
    if (id == OPT_onto) add_pair(meshes, value, parse_mesh);
    if (id == OPT_threads) add_counts(threads, name, value);
    if (id == OPT_ranks) add_counts(ranks, name, value);
    if (id == OPT_offload) offload = name;
    if (id == OPT_offload_to) offload = name + "=" + value;
    if (id == OPT_rounds) rounds = count_of(name, value);
    if (id == OPT_timeout) timeout = count_of(name, value);
  }
  for (const std::string& operand : line.others)
    (Arguments({operand}).has(driver::Role::source) ? sources : matrices).push_back(operand);
}

OptionSet compare_options() { return {kOptionTable, DefaultVis, list_strategies()}; }

}  // namespace quartet::compare
