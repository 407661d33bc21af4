// Numbers as another machine stored them.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string>

namespace quartet::matrix {

struct BinaryArray {
  // As NumPy spells them.
  enum class Kind : char { boolean = 'b', integer = 'i', natural = 'u', real = 'f', complex = 'c' };

  bool is_whole() const { return kind == Kind::integer || kind == Kind::natural; }
  // The other functions need this.
  bool is_supported() const;

  std::int64_t size() const { return std::ssize(bytes) / width; }
  std::int64_t whole(std::int64_t k) const;
  double real(std::int64_t k) const;
  std::optional<double> imaginary(std::int64_t k) const;
  // Throws an Error unless element k lies in [0, end).
  int index(std::int64_t k, std::int64_t end) const;

  std::string name;  // for messages
  Kind kind = Kind::integer;
  int width = 0;  // in bytes
  std::endian order = std::endian::big;
  std::string bytes = {};
};

}  // namespace quartet::matrix
