// Matrices made from a *spec*: NAME:SIZE, then flags and settings after commas, as in
// rmat:20,weighted,seed=3.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "runtime/matrix/error.h"
#include "runtime/matrix/window.h"

namespace quartet::matrix {

// Whether the text was meant as a spec, be it right or wrong.
bool looks_like_generator(std::string_view text);
void generate(std::string_view text, const Team& team, const Destination& into);

// Every function throws an Error on an option that is unknown or out of range.
class Spec {
 public:
  // `known` lists the generator's options between blanks, settings as "seed=N".
  Spec(std::string_view size_and_options, std::string_view known, const Destination& into);

  const Destination& destination() const { return into_; }
  int size() const { return size_; }
  bool flag(const std::string& name) const { return options_.contains(name); }
  int whole(const std::string& name, int otherwise, int least = 1) const;
  // Above 0, and at most `most`.
  double real(const std::string& name, double otherwise, int most) const;
  std::uint64_t seed() const { return whole("seed", 1, 0); }

 private:
  Destination into_;
  int size_ = 0;
  std::map<std::string, std::string> options_;
};

void stencil5(const Spec& spec, const Team& team);
void stencil7(const Spec& spec, const Team& team);
void stencil27(const Spec& spec, const Team& team);
void fem(const Spec& spec, const Team& team);
void geometric(const Spec& spec, const Team& team);
void rmat(const Spec& spec, const Team& team);
void uniform_random(const Spec& spec, const Team& team);

}  // namespace quartet::matrix
