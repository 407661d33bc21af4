// What `dag` makes of regular matrices. formats_test.cpp checks its results on odd ones.
#include "quartet/openmp.h"
#include "runtime/simd/isa.h"
#include "testsuite/unit/formats/generated.h"
#include "testsuite/unit/formats/problem.h"

namespace quartet::test {
namespace {

const formats::Format kDag = formats::dag_format();

// Checks the results too, under every instruction set.
double bytes_per_entry(const Generated& generated) {
  double bytes = 0;
  for (const simd::Isa isa : simd::supported_isas()) {
    const simd::ScopedIsa scope(isa);
    const auto packed = kDag.pack(generated.view(), openmp_team(2));
    EXPECT_TRUE(generated.is_solved_by(*packed)) << simd::name(isa);
    bytes = generated.bytes_per_entry(*packed);
  }
  return bytes;
}

TEST(Dag, StoresRepeatedSlicesOnce) {
  for (const char* spec : {"stencil27:37", "stencil7:51", "stencil5:301", "stencil7:51,layered"}) {
    EXPECT_LT(bytes_per_entry(Generated(spec)), 0.5) << spec;
  }
}

TEST(Dag, StoresRepeatedLinesOnce) {
  Generated periodic("stencil27:37");
  for (int row = 0; row < periodic.matrix.rows; ++row) {
    for (int j = periodic.matrix.row[row]; j < periodic.matrix.row[row + 1]; ++j)
      periodic.matrix.val[j] *= 1 + row % 3;
  }
  EXPECT_LT(bytes_per_entry(periodic), 1);
}

TEST(Dag, LosesTheIndicesWhereAllValuesDiffer) {
  EXPECT_LT(bytes_per_entry(Generated("stencil7:51,distinct")), 8.6);
}

// The sides give every shift of a mirrored diagonal against its lines, and none.
TEST(Dag, StoresOneTriangleOfASymmetricStencil) {
  for (int side = 64; side < 96; ++side) {
    EXPECT_LT(bytes_per_entry(Generated("stencil5:" + std::to_string(side) + ",variable")), 7) << side;
  }
  EXPECT_LT(bytes_per_entry(Generated("stencil27:37,variable")), 5.5);
}

TEST(Dag, KeepsValuesThatBreakTheSymmetry) {
  Generated nearly("stencil27:21,variable");
  for (int j = 0; j < nearly.matrix.entries(); j += 1 + scramble(j) % 3000) nearly.matrix.val[j] += 1;
  EXPECT_LT(bytes_per_entry(nearly), 9);
}

TEST(Dag, StillGainsWhereSomeEntriesStray) {
  Generated mostly("stencil27:37");
  for (int j = 0; j < mostly.matrix.entries(); j += 1 + scramble(j) % 10000) {
    mostly.matrix.col[j] = static_cast<int>(scramble(j, 1) % mostly.matrix.columns);
  }
  EXPECT_LT(bytes_per_entry(mostly), 1);
}

// In a band whose values depend only on row + column, mirrored diagonals meet every scalar and semiring.
TEST(Dag, MirrorsInEveryAlgebra) {
  const Pattern band = make_pattern(
      1500, 1500, [](std::int64_t row) { return row >= 37 && row < 1463 ? 5 : 0; },
      [](std::int64_t row, std::int64_t entry) { return row + std::array{-37, -3, 0, 3, 37}[entry]; });
  for (const auto& [scalar, semiring] : supported_algebras(kDag)) {
    const auto symmetric = Problem::make(band, scalar, semiring, Values::symmetric);
    const auto special = Problem::make(band, scalar, semiring, Values::special);
    const auto general = Problem::make(band, scalar, semiring, Values::integers);
    for (const simd::Isa isa : simd::supported_isas()) {
      const simd::ScopedIsa scope(isa);
      const auto packed = kDag.pack(symmetric->view(), Team());
      EXPECT_TRUE(symmetric->is_solved_by(*packed));
      EXPECT_LT(packed->bytes(), kDag.pack(general->view(), Team())->bytes());
      EXPECT_TRUE(special->is_solved_by(*kDag.pack(special->view(), openmp_team(2))));
    }
  }
}

TEST(Dag, RefreshesBetweenAllKindsOfValues) {
  const auto packed = kDag.pack(Generated("stencil7:21").view(), openmp_team(2));
  for (const char* kind : {",variable", ",layered", ",distinct", ""}) {
    const Generated next(std::string("stencil7:21") + kind);
    ASSERT_TRUE(packed->refresh(next.view(), openmp_team(3)));
    EXPECT_TRUE(next.is_solved_by(*packed)) << kind;
    EXPECT_EQ(packed->bytes(), kDag.pack(next.view(), openmp_team(2))->bytes()) << kind;
  }
}

TEST(Dag, IsChosenForStencilsAlone) {
  for (const char* spec :
       {"stencil5:301", "stencil7:51,layered", "stencil7:51,distinct", "stencil27:37,variable"}) {
    EXPECT_EQ(test::chosen_format(spec), "dag") << spec;
  }
  for (const char* spec : {"fem:3000", "rmat:13", "geometric:30000", "random:10000"})
    EXPECT_NE(test::chosen_format(spec), "dag") << spec;
}

}  // namespace
}  // namespace quartet::test
