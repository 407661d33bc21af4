// The program whose variants are compared, built in as few ways as they need.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/compare/variants.h"
#include "compiler/driver/process.h"

namespace quartet::compare {

using driver::Command;
using driver::ProcessResult;

class Program {
 public:
  // Throws, after showing the compiler's errors, unless it builds with no variant's options.
  Program(const Options& options, const std::vector<Variant>& variants);

  // Empty if the variant was built.
  const std::string& build_error(const Variant& variant) const { return builds_.at(variant.options()).error; }

  // These leave the program's arguments to be added. The first writes its report to report_path().
  Command command(const Variant& variant) const;
  // Built by the host compiler alone, which ignores the directives.
  Command plain_command(int threads) const;
  // The same, with clocks that tell nonsense.
  Command plain_command_with_false_clock(int threads) const;

  const std::string& report_path() const { return report_; }

 private:
  struct Build {
    std::string executable;
    std::string error;
  };

  std::string report_ = driver::temporary_path("report"), plain_ = driver::temporary_path("plain");
  std::map<Words, Build> builds_;  // by their options
};

// How a process failed, with the line of its output that best says why.
std::string complaint(const ProcessResult& result);

}  // namespace quartet::compare
