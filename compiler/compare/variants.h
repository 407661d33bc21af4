// A *variant* is one way to run a program: a strategy for its sparse loops, on some hardware.
#pragma once

#include <string>
#include <vector>

#include "compiler/compare/options.h"
#include "compiler/compare/report.h"

namespace quartet::compare {

// Spelt as the options are. What is empty is left on auto.
struct Strategy {
  std::string format = {}, enumeration = {}, distribution = {}, mesh = {};

  bool operator==(const Strategy&) const = default;
  bool is_auto() const { return *this == Strategy(); }
  // As they follow `#pragma sparse forall`; "auto" if there are none.
  std::string clauses() const;
};

struct Hardware {
  int threads = 1;           // on each rank
  int ranks = 0;             // 0 without MPI
  std::string offload = {};  // the option of quartet-c++, if loops run on a device

  bool operator==(const Hardware&) const = default;
  // What quartet-c++ needs for it.
  Words options() const;
};

struct Variant {
  Strategy strategy;
  Hardware hardware;
  bool is_original = false;  // its loops run as written

  // Its strategy, and whether it is on a device.
  std::string name() const;
  // For quartet-c++. Variants that differ only in format, threads or number of ranks have the same.
  Words options() const;
  // Whether the loop ran this way. Its own clauses or its shape may have prevented that.
  bool is_followed_by(const ReportLine& line) const;
};

// The original comes first. `cores` is the number of threads where the options name none.
std::vector<Variant> list_variants(const Options& options, int cores);

}  // namespace quartet::compare
