#include "runtime/formats/regu2d/features.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <sstream>
#include <string>
#include <string_view>

#include "runtime/formats/regu2d/kernel.h"
#include "runtime/support/fatal.h"

namespace quartet::formats::regu2d {
namespace {

struct Switch {
  std::string_view name;
  bool Features::* feature;
};

constexpr std::array<Switch, 8> kSwitches = {{{"partitioning", &Features::partitioning},
                                              {"arrangement", &Features::arrangement},
                                              {"merging", &Features::merging},
                                              {"balance", &Features::balance},
                                              {"compression", &Features::compression},
                                              {"values", &Features::values},
                                              {"reordering", &Features::reordering},
                                              {"quads", &Features::quads}}};

[[noreturn]] void reject(const std::string& name) {
  std::string known;
  for (const Switch& each : kSwitches) known.append(known.empty() ? "" : ", ").append(each.name);
  detail::fatal("QUARTET_REGU2D_OFF names '" + name + "'; expected any of " + known);
}

}  // namespace

Features enabled_features(const MatrixView& matrix) {
  Features features;
  const char* list = std::getenv("QUARTET_REGU2D_OFF");
  if (list == nullptr) return features;
  std::istringstream names(list);
  for (std::string name; std::getline(names, name, ',');) {
    const auto* found = std::ranges::find(kSwitches, name, &Switch::name);
    if (found == kSwitches.end()) reject(name);
    features.*found->feature = false;
  }
  if (!has_wide_kernels(matrix.scalar, matrix.semiring)) {
    features.partitioning = features.compression = true;
  }
  features.compression = features.compression && features.partitioning;
  features.values = features.values && features.compression;
  return features;
}

}  // namespace quartet::formats::regu2d
