#include "compiler/compare/variants.h"

#include <algorithm>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "quartet/distribution.h"
#include "quartet/strategy.h"

namespace quartet::compare {
namespace {

// The default set varies one thing at a time, to take seconds. Of the HICAMP trees, which are slow to build
// and to walk, it has only hcsr. A device takes slices without being asked.
std::vector<Strategy> default_strategies() {
  constexpr llvm::StringRef kLeftOut[] = {"slices", "rma", "qts", "nzd", "hcoo"};
  std::vector<Strategy> strategies(1);
  for (const char* format : kFormatNames)
    if (!llvm::is_contained(kLeftOut, format)) strategies.push_back({.format = format});
  for (const char* enumeration : kEnumerationNames) strategies.push_back({.enumeration = enumeration});
  for (const char* distribution : {"cyclic(64),*", "*,balanced"})
    strategies.push_back({.distribution = distribution});
  return strategies;
}

Words or_auto(const Words& names) { return names.empty() ? Words{""} : names; }

// An enumeration implies csr, so it stands in place of a format.
std::vector<Strategy> crossed_strategies(const Options& options) {
  std::vector<Strategy> layouts, strategies;
  for (const std::string& format : options.formats) layouts.push_back({.format = format});
  for (const std::string& enumeration : options.enumerations) layouts.push_back({.enumeration = enumeration});
  if (layouts.empty()) layouts.emplace_back();
  for (const Strategy& layout : layouts)
    for (const std::string& distribution : or_auto(options.distributions))
      for (const std::string& mesh : or_auto(options.meshes))
        strategies.push_back({layout.format, layout.enumeration, distribution, mesh});
  return strategies;
}

std::vector<Hardware> list_hosts(const Options& options, int cores) {
  std::vector<Hardware> hosts;
  const auto add = [&](int ranks) {
    if (options.threads.empty()) hosts.push_back({std::max(cores / std::max(ranks, 1), 1), ranks});
    for (const int threads : options.threads) hosts.push_back({threads, ranks});
  };
  add(0);
  std::ranges::for_each(options.ranks, add);
  return hosts;
}

// The report settles `auto`, and names the sides of a scatter in the other order.
bool has_distribution(llvm::StringRef reported, llvm::StringRef wanted) {
  const auto fits = [](llvm::StringRef side, llvm::StringRef wish) { return wish == "auto" || side == wish; };
  const auto [first, second] = reported.split(',');
  const auto [rows, columns] = wanted.split(',');
  return (fits(first, rows) && fits(second, columns)) || (fits(first, columns) && fits(second, rows));
}

}  // namespace

std::string Strategy::clauses() const {
  Words words;
  const auto add = [&](const std::string& clause, llvm::StringRef arguments) {
    if (!arguments.empty())
      words.push_back(clause + "(" + llvm::join(llvm::split(arguments, ','), ", ") + ")");
  };
  add("format", format);
  add("distribute", distribution);
  add("onto", mesh);
  add("enumerate", enumeration);
  return words.empty() ? "auto" : llvm::join(words, " ");
}

Words Hardware::options() const {
  if (!offload.empty()) return {offload};
  return ranks > 0 ? Words{"--mpi"} : Words{};
}

std::string Variant::name() const {
  if (is_original) return "original";
  return hardware.offload.empty() ? strategy.clauses() : "target(device)";
}

Words Variant::options() const {
  Words words = hardware.options();
  if (!strategy.enumeration.empty()) words.push_back("--enumerate=" + strategy.enumeration);
  if (!strategy.distribution.empty()) words.push_back("--distribute=" + strategy.distribution);
  if (!strategy.mesh.empty()) words.push_back("--onto=" + strategy.mesh);
  return words;
}

bool Variant::is_followed_by(const ReportLine& line) const {
  if (!hardware.offload.empty()) return line.target == "device";
  if (hardware.ranks > 0 && line.ranks != hardware.ranks) return false;
  if (strategy.is_auto()) return true;
  return line.is_sparse() && (strategy.format.empty() || line.format == strategy.format) &&
         (strategy.enumeration.empty() || line.enumeration == strategy.enumeration) &&
         (strategy.distribution.empty() || has_distribution(line.distribution, strategy.distribution));
}

std::vector<Variant> list_variants(const Options& options, int cores) {
  const bool is_default = options.formats.empty() && options.enumerations.empty() &&
                          options.distributions.empty() && options.meshes.empty() && options.ranks.empty() &&
                          options.offload.empty();
  const std::vector<Strategy> strategies = is_default ? default_strategies() : crossed_strategies(options);
  const std::vector<Hardware> hosts = list_hosts(options, cores);

  const int most_threads = std::ranges::max(hosts, {}, &Hardware::threads).threads;
  std::vector<Variant> variants = {{Strategy(), Hardware{most_threads}, true}};
  const auto add = [&](const Strategy& strategy, const Hardware& hardware) {
    const auto is_same = [&](const Variant& other) {
      return !other.is_original && other.strategy == strategy && other.hardware == hardware;
    };
    if (llvm::none_of(variants, is_same)) variants.push_back({strategy, hardware});
  };
  for (const Hardware& host : hosts) {
    for (const Strategy& strategy : strategies) add(strategy, host);
    if (host.ranks == 0 && !options.offload.empty()) add(Strategy(), {host.threads, 0, options.offload});
  }
  return variants;
}

}  // namespace quartet::compare
