// The other ways of doing a product: plain OpenMP, and the libraries that were found when building.
#pragma once

#include <string>
#include <vector>

#include "testsuite/benchmarks/product.h"

namespace quartet::bench {

struct Peer {
  const char* name;
  void (*enter)(const Operands& operands, const Use& use);
  bool takes_triangle = false;
  bool takes_only_double = false;
};

extern const Peer kEigen;
extern const Peer kGraphBlas;
extern const Peer kLibrsb;
extern const Peer kMkl;
extern const Peer kPetsc;

std::vector<std::string> peer_names();

Contender plain_openmp(const Operands& operands);
// Each peer that can take the operands.
std::vector<Contender> peers_on(const Operands& operands);

// A peer enters twice under one name where it can use symmetry.
template <class T>
std::vector<Contender> peers_on(ProductOf<T>& product) {
  std::vector<Contender> contenders = peers_on(product.operands());
  if (!product.lower_triangle) return contenders;
  for (Contender& contender : peers_on(product.operands(true))) contenders.push_back(std::move(contender));
  return contenders;
}

// Calls `visit(val, x, y)` with the operands' arrays in their own type.
template <class Visitor>
void visit_arrays(const Operands& operands, const Visitor& visit) {
  const auto visit_as = [&]<class T>(T /*zero*/) {
    visit(static_cast<T*>(operands.val), static_cast<T*>(operands.x), static_cast<T*>(operands.y));
  };
  if (operands.scalar == Scalar::float32) return visit_as(0.0F);
  return operands.scalar == Scalar::float64 ? visit_as(0.0) : visit_as(Complex());
}

}  // namespace quartet::bench
