// The store, and what the paper claims of its five formats. formats_test.cpp checks their results at
// degree 4.
#include "runtime/formats/hicamp/hicamp.h"

#include <map>

#include "runtime/formats/hicamp/encoding.h"
#include "runtime/formats/hicamp/iterator.h"
#include "testsuite/unit/formats/generated.h"
#include "testsuite/unit/formats/problem.h"
#include "testsuite/unit/formats/property.h"

namespace quartet::test {
namespace {

using namespace formats::hicamp;
using Words = std::map<Position, Word>;

Segment build(Store& store, Position size, Paths paths, const Words& words) {
  Builder builder(store, size, paths);
  for (const auto& [position, word] : words) builder.set(position, word);
  return std::move(builder).finish();
}

Words nonzero_words(const Segment& segment) {
  Words words;
  Iterator iterator(segment);
  for (Position at = iterator.seek(0); at != Iterator::kEnd; at = iterator.seek(at + 1))
    words[at] = iterator.word();
  return words;
}

// Clustered at every scale, and with words that look like PLIDs and paths.
Words any_words(Position size) {
  Words words;
  Position position = 0;
  for (const std::uint64_t seed : *rc::gen::arbitrary<std::vector<std::uint64_t>>()) {
    const Position step = Position{scramble(seed, 1)} << 32 | scramble(seed, 2);
    position = (position + (step >> scramble(seed, 3) % 64)) % size;
    words[position] = std::array{1U, 2U, 5U, kPathFlag | 1, ~0U}[scramble(seed, 4) % 5];
  }
  return words;
}

Position any_size() { return *rc::gen::element<Position>(1, 7, 8, 65, 5000, Position{1} << 40, kMostWords); }
Paths any_paths() { return *rc::gen::element(Paths::compacted, Paths::plain); }

class EveryDegree : public testing::TestWithParam<int> {};

TEST_P(EveryDegree, TheIteratorFindsWhatWasBuilt) {
  expect_always([] {
    Store store(GetParam());
    const Position size = any_size();
    const Words words = any_words(size);
    const Segment segment = build(store, size, any_paths(), words);
    RC_ASSERT(nonzero_words(segment) == words);
    Iterator iterator(segment);
    const Words starts = any_words(size);
    for (auto from = starts.rbegin(); from != starts.rend(); ++from) {
      const auto next = words.lower_bound(from->first);
      RC_ASSERT(iterator.seek(from->first) == (next != words.end() ? next->first : Iterator::kEnd));
    }
  });
}

TEST_P(EveryDegree, AListReadsBackFromAnyPlace) {
  expect_always([] {
    Store store(GetParam());
    const auto size = *rc::gen::element<Position>(1, 9, 64, 700);
    Words words = any_words(size);
    const Segment segment = build(store, size, Paths::plain, words);
    const auto first = *rc::gen::inRange<Position>(0, size);
    const auto end = *rc::gen::inRange<Position>(first, size + 1);
    std::vector<Word> scratch(Segment::scratch_words(end - first));
    const Word* read = segment.read(first, end, scratch.data());
    for (Position at = first; at < end; ++at) RC_ASSERT(read[at - first] == words[at]);
  });
}

TEST_P(EveryDegree, EqualContentHasEqualRootsHoweverItWasWritten) {
  expect_always([] {
    Store store(GetParam());
    const Position size = any_size();
    const Paths paths = any_paths();
    const Words before = any_words(size);
    const Words after = any_words(size);
    Segment segment = build(store, size, paths, before);
    const Segment snapshot = segment;
    for (auto word = after.rbegin(); word != after.rend(); ++word) segment.write(word->first, word->second);
    for (const auto& [position, word] : before) {
      if (!after.contains(position)) segment.write(position, 0);
    }
    RC_ASSERT(segment.root() == build(store, size, paths, after).root());
    RC_ASSERT((segment.root() == snapshot.root()) == (before == after));
    RC_ASSERT(nonzero_words(snapshot) == before);
  });
}

TEST_P(EveryDegree, LinesGoWithTheirLastReferenceAndAreUsedAgain) {
  expect_always([] {
    Store store(GetParam());
    const Position size = any_size();
    const Words passing = any_words(size);
    Segment kept = build(store, size, Paths::compacted, any_words(size));
    const std::size_t lines = store.lines();
    const auto come_and_go = [&] {
      Segment copy = kept;
      for (const auto& [position, word] : passing) copy.write(position, word);
    };
    come_and_go();
    RC_ASSERT(store.lines() == lines);
    const std::size_t bytes = store.bytes();
    come_and_go();
    RC_ASSERT(store.bytes() == bytes);
    kept = Segment(store, size, Paths::compacted);
    RC_ASSERT(store.lines() == 0U);
  });
}

TEST_P(EveryDegree, APathTakesOneLine) {
  Store store(GetParam());
  const Segment segment = build(store, 1 << 30, Paths::compacted, {{123456789, 7}});
  EXPECT_EQ(store.lines(), 2);
}

// Equation 1 for the lists, and a path from the root for each word of the others.
TEST_P(EveryDegree, FormatsGiveThePlainLoopsResultsWithinThePapersBounds) {
  expect_always([] {
    const int degree = GetParam();
    const auto columns = *rc::gen::element(1, 40, 70000);
    const auto seed = *rc::gen::arbitrary<std::uint32_t>();
    const Pattern pattern = make_pattern(
        *rc::gen::inRange(0, 150), columns, [&](auto row) { return scramble(row, seed) % 9; },
        [&](auto row, auto entry) { return scramble(row * 9 + entry, seed + 1) % columns; });
    const Scalar scalar = *rc::gen::element(Scalar::float32, Scalar::float64, Scalar::complex128);
    const auto problem =
        Problem::make(pattern, scalar, Semiring::plus_times,
                      *rc::gen::elementOf(std::vector(std::begin(kAllValues), std::end(kAllValues))));
    const std::size_t entries = pattern.column.size();
    const std::size_t words = value_words(problem->view());
    const std::size_t height = 40 / std::countr_zero(static_cast<unsigned>(degree));
    const std::size_t hcoo = entries * (2 + words) / (degree - 1) + 2 * height;
    const std::size_t hcsr = (entries * (1 + words) + pattern.rows()) / (degree - 1) + 3 * height;
    for (const Scheme scheme : kSchemes) {
      const auto store = std::make_shared<Store>(degree);
      const auto solved = problem->is_solved_by(*pack_into(store, scheme, problem->view(), Team()));
      if (!solved) RC_FAIL(solved.message());
      RC_ASSERT(store->lines() == 0U);
      const auto packed = pack_into(store, scheme, problem->view(), Team());
      RC_ASSERT(store->lines() <= (scheme == Scheme::hcoo   ? hcoo
                                   : scheme == Scheme::hcsr ? hcsr
                                                            : entries * height + hcoo));
    }
  });
}

INSTANTIATE_TEST_SUITE_P(Hicamp, EveryDegree, testing::ValuesIn(kDegrees));

TEST(Hicamp, QtsListsTheDiagonalQuartersThenTheMirroredPair) {
  constexpr Cell kCells[4][4] = {{0, 3, 12, 14}, {2, 1, 13, 15}, {8, 9, 4, 7}, {10, 11, 6, 5}};
  for (Word row = 0; row < 4; ++row) {
    for (Word column = 0; column < 4; ++column) {
      EXPECT_EQ(QuadTreeSymmetric::cell_at({row, column}), kCells[row][column]);
      const Spot spot = QuadTreeSymmetric::spot_of(kCells[row][column]);
      EXPECT_EQ(std::pair(spot.row, spot.column), std::pair(row, column));
    }
  }
}

double stored_bytes(Scheme scheme, const Generated& generated) {
  const auto packed = format(scheme).pack(generated.view(), Team());
  EXPECT_TRUE(generated.is_solved_by(*packed));
  return static_cast<double>(packed->bytes());
}

TEST(Hicamp, QtsFindsAnyAmountOfSymmetry) {
  Generated generated("stencil27:12,variable");
  const double general = stored_bytes(Scheme::qts, Generated("stencil27:12,distinct"));
  const double symmetric = stored_bytes(Scheme::qts, generated);
  for (int j = 0; j < generated.matrix.entries() / 2; ++j) generated.matrix.val[j] += j;
  const double half = stored_bytes(Scheme::qts, generated);
  EXPECT_LT(symmetric, 0.65 * general);
  EXPECT_LT(symmetric, 0.9 * half);
  EXPECT_LT(half, 0.9 * general);
}

// The ratio grows with the side, so this is the harder case.
TEST(Hicamp, AStencilShrinksAHundredfold) {
  const Generated stencil("stencil27:32");
  for (const Scheme scheme : {Scheme::qts, Scheme::nzd, Scheme::hcsr, Scheme::hcoo}) {
    EXPECT_GT(stencil.csr_bytes() / stored_bytes(scheme, stencil), 100) << format(scheme).name;
  }
  EXPECT_GT(stencil.csr_bytes() / formats::dag_format().pack(stencil.view(), Team())->bytes(), 100);
}

TEST(Hicamp, MatricesInOneStoreShareLinesAndKeepTheirOwnValues) {
  for (const Scheme scheme : {Scheme::hcsr, Scheme::hcoo}) {
    const auto store = std::make_shared<Store>(4);
    const Generated original("stencil7:9,distinct");
    const auto first = pack_into(store, scheme, original.view(), Team());
    const std::size_t lines = store->lines();
    auto second = pack_into(store, scheme, original.view(), Team());
    EXPECT_EQ(store->lines(), lines);

    Generated edited("stencil7:9,distinct");
    edited.matrix.val[1000] = 42;
    ASSERT_TRUE(second->refresh(edited.view(), Team()));
    EXPECT_LE(store->lines(), lines + 7);
    EXPECT_TRUE(edited.is_solved_by(*second));
    EXPECT_TRUE(original.is_solved_by(*first));
    second.reset();
    EXPECT_EQ(store->lines(), lines);
  }
}

}  // namespace
}  // namespace quartet::test
