#pragma once

#include <string_view>

#include "../../loops/fixture.h"

// Prints a hash of the elements' bytes, so the sign of a zero counts. They must have no padding.
template <class T>
void print_bits(const char* name, const std::vector<T>& v) {
  const std::string_view bytes(reinterpret_cast<const char*>(v.data()), v.size() * sizeof(T));
  std::printf("%s %016zx\n", name, std::hash<std::string_view>()(bytes));
}
