// Matrices made from a *spec*: NAME:SIZE, then flags and settings after commas, as in
// rmat:20,weighted,seed=3.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "runtime/matrix/fault.h"
#include "runtime/matrix/window.h"

namespace quartet::matrix {

// Whether the text was meant as a spec, be it right or wrong.
bool looks_like_generator(std::string_view text);
Matrix generate(std::string_view text, Window window, const Team& team);

// Every function throws a Fault on an option that is unknown or out of range.
class Spec {
 public:
  // `known` lists the generator's options between blanks, settings as "seed=N".
  Spec(std::string_view size_and_options, std::string_view known, Window window);

  Window window() const { return window_; }
  int size() const { return size_; }
  bool flag(const std::string& name) const { return options_.contains(name); }
  int whole(const std::string& name, int otherwise, int least = 1) const;
  // Above 0, and at most `most`.
  double real(const std::string& name, double otherwise, int most) const;
  std::uint64_t seed() const { return whole("seed", 1, 0); }

 private:
  Window window_;
  int size_ = 0;
  std::map<std::string, std::string> options_;
};

Matrix stencil5(const Spec& spec, const Team& team);
Matrix stencil7(const Spec& spec, const Team& team);
Matrix stencil27(const Spec& spec, const Team& team);
Matrix fem(const Spec& spec, const Team& team);
Matrix geometric(const Spec& spec, const Team& team);
Matrix rmat(const Spec& spec, const Team& team);
Matrix uniform_random(const Spec& spec, const Team& team);

}  // namespace quartet::matrix
