// The program whose variants are compared, built in as few ways as they need.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/compare/variants.h"
#include "compiler/compare/workshop.h"

namespace quartet::compare {

struct Recipe {
  driver::Words sources;  // none for the built-in product
  driver::Words flags;
  std::string cxx;
};

class Program {
 public:
  // Throws, after showing the compiler's errors, unless it builds with no variant's options.
  Program(const Workshop& workshop, const Recipe& recipe, const std::vector<Variant>& variants);

  // Then it checks itself, and has no plain build.
  bool is_built_in() const { return is_built_in_; }
  // Empty if the variant was built.
  const std::string& build_error(const Variant& variant) const { return builds_.at(variant.options()).error; }

  // These leave the program's arguments to be added. The first writes its report to report_path().
  Task task(const Variant& variant) const;
  // Built by the back end alone, which ignores the directives.
  Task plain_task(int threads) const;
  // The same, with clocks that tell nonsense.
  Task plain_task_with_false_clock(int threads) const;

  std::string report_path() const { return workshop_.path("report"); }

 private:
  struct Build {
    std::string executable;
    std::string error;
  };

  const Workshop& workshop_;
  bool is_built_in_;
  std::map<driver::Words, Build> builds_;  // by their options
};

}  // namespace quartet::compare
