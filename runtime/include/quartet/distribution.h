// How a matrix is dealt to a mesh of processors, and how each enumerates its part: see docs/distributions.md.
#pragma once

#include <cstdint>
#include <type_traits>

namespace quartet {

enum class Enumeration : std::uint8_t { global, local, dense_table, sparse_table, tables, full, automatic };

// What `enumerate(E)` and `--enumerate` accept besides `auto`, in the order of Enumeration.
inline constexpr const char* kEnumerationNames[] = {"global",       "local",  "dense_table",
                                                    "sparse_table", "tables", "full"};

// How the indices of one dimension are dealt out.
struct Spread {
  enum class Kind : std::uint8_t { automatic, whole, block, cyclic, balanced };

  static constexpr Spread whole() { return {Kind::whole, 1}; }
  static constexpr Spread block() { return {Kind::block, 1}; }
  static constexpr Spread balanced() { return {Kind::balanced, 1}; }
  template <class Integer>
  static constexpr Spread cyclic(Integer k) {
    static_assert(!std::is_floating_point_v<Integer>, "the k of cyclic(k) must be an integer");
    return {Kind::cyclic, static_cast<long>(k)};
  }

  Kind kind = Kind::automatic;
  long k = 1;
};

struct Mesh {
  template <class Rows, class Columns>
  static constexpr Mesh of(Rows p1, Columns p2) {
    static_assert(!std::is_floating_point_v<Rows> && !std::is_floating_point_v<Columns>,
                  "the arguments of onto must be integers");
    return {static_cast<long>(p1), static_cast<long>(p2), true};
  }

  long rows = 1, columns = 1;
  bool is_given = false;
};

struct Distribution {
  Spread rows = {}, columns = {};
  Mesh mesh = {};

  constexpr bool is_given() const {
    return rows.kind != Spread::Kind::automatic || columns.kind != Spread::Kind::automatic || mesh.is_given;
  }
};

namespace detail {

// Stops the program if a block size or a side of the mesh is below 1.
void check_distribution(const Distribution& distribution, const char* file, int line);

}  // namespace detail
}  // namespace quartet
