// Lossless ways to store a matrix's values in fewer bytes. Values are equal only if their bits are.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <vector>

#include "runtime/formats/format.h"
#include "runtime/simd/semiring.h"

namespace quartet::formats {

enum class Coding : std::uint8_t {
  absent,  // a complex matrix has no values
  same,    // nothing is stored: every value is the table's only one
  table,   // one byte, an index into the table
  single,  // a float that converts to the double exactly
  whole,   // the value itself
};

template <class T>
bool have_same_bits(const T* left, const T* right, std::size_t count) {
  return std::memcmp(left, right, count * sizeof(T)) == 0;
}

// Numbers up to 256 distinct reals in the order of their arrival.
template <class T>
class ValueTable {
 public:
  static constexpr std::size_t kCapacity = 256;

  // False if the value is new and the table is full.
  bool insert(T value) {
    Slot& slot = slots_[find(value)];
    if (slot.used) return true;
    if (values_.size() == kCapacity) return false;
    slot = {std::bit_cast<Bits>(value), static_cast<std::uint8_t>(values_.size()), true};
    values_.push_back(value);
    return true;
  }

  // The value must have been inserted.
  std::uint8_t code(T value) const { return slots_[find(value)].code; }

  std::span<const T> values() const { return values_; }

 private:
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  struct Slot {
    Bits bits;
    std::uint8_t code;
    bool used;
  };
  // Mostly empty, so that nearly every search ends at its first slot.
  static constexpr std::size_t kSlots = 8 * kCapacity;

  std::size_t find(T value) const {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    const std::uint64_t bits = std::bit_cast<Bits>(value);
    std::size_t at = (bits ^ (bits >> 32)) * kGoldenRatio / (UINT64_MAX / kSlots + 1);
    while (slots_[at].used && slots_[at].bits != bits) at = (at + 1) % kSlots;
    return at;
  }

  std::array<Slot, kSlots> slots_{};
  std::vector<T> values_;
};

template <class T>
struct ValueCoding {
  Coding coding = Coding::whole;
  std::vector<T> table;
};

// The coding that a kernel reads fastest. Complex values are absent or whole. A real matrix without values
// gets the one that changes no term, which costs nothing and saves a kernel.
template <class T>
ValueCoding<T> choose_coding(const MatrixView& matrix, const Team& team);

// The bytes that choose_coding() would store for each entry, judged from a sample.
std::size_t forecast_value_bytes(const MatrixView& matrix);

// Calls `visit` with `coding` as a std::integral_constant. choose_coding() must be able to give it for T.
template <class T, class Visitor>
decltype(auto) visit_coding(Coding coding, const Visitor& visit) {
  using enum Coding;
  if constexpr (simd::kIsComplex<T>) {
    if (coding == absent) return visit(std::integral_constant<Coding, absent>());
  } else {
    if (coding == same) return visit(std::integral_constant<Coding, same>());
    if (coding == table) return visit(std::integral_constant<Coding, table>());
  }
  if constexpr (std::is_same_v<T, double>) {
    if (coding == single) return visit(std::integral_constant<Coding, single>());
  }
  return visit(std::integral_constant<Coding, whole>());
}

// Calls `visit(encode)`, where `encode(value)` is what to store, unless the coding stores nothing.
template <class T, class Visitor>
void visit_encoder(const ValueCoding<T>& values, const Visitor& visit) {
  if (values.coding == Coding::whole) return visit([](T value) { return value; });
  if constexpr (std::is_same_v<T, double>) {
    if (values.coding == Coding::single) return visit([](T value) { return static_cast<float>(value); });
  }
  if constexpr (!simd::kIsComplex<T>) {
    if (values.coding == Coding::table) {
      ValueTable<T> table;
      for (const T value : values.table) table.insert(value);
      visit([&table](T value) { return table.code(value); });
    }
  }
}

}  // namespace quartet::formats
