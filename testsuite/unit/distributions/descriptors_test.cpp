#include <gtest/gtest.h>

#include <climits>
#include <random>

#include "runtime/distributions/distribution.h"
#include "runtime/distributions/local_matrices.h"

namespace quartet::distributions {
namespace {

constexpr int kCases = 1500;

// The paper counts from 1.
template <class T>
std::vector<long> from_one(const std::vector<T>& indices) {
  std::vector<long> result(indices.begin(), indices.end());
  for (long& index : result) ++index;
  return result;
}

template <class T>
std::vector<std::byte> as_data(const std::vector<T>& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {bytes.begin(), bytes.end()};
}

TEST(Descriptors, ReproduceFigure1) {
  const std::vector<std::uint32_t> row{0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 5, 6, 6, 6, 7};
  const std::vector<std::uint32_t> column{1, 0, 3, 4, 9, 0, 1, 1, 9, 3, 4, 8, 4, 6, 8, 5};
  const std::vector data{53.3, 0.5,  6.2, 3.1,  2.5, 11.1, 20.8, 7.7,
                         4.5,  12.2, 5.2, 13.9, 8.8, 7.0,  1.2,  13.7};
  LocalMatrices matrices(Axis::cyclic(0, 7, 2, 3), Axis::cyclic(0, 9, 2, 3), {0, 7, 1},
                         {{}, Descriptor::quartet, sizeof(double)}, {0});
  matrices.fill([&](const auto& receive) { receive({row, column, as_data(data)}); }, Team());
  EXPECT_TRUE(matrices.matrix(1).column.empty());

  const LocalMatrix& local = matrices.matrix(0);
  const auto* const own_data = static_cast<const double*>(local.view().data);
  EXPECT_EQ(std::vector(own_data, own_data + local.data.size() / sizeof(double)),
            (std::vector{53.3, 0.5, 7.0, 1.2}));
  EXPECT_EQ(from_one(local.column), (std::vector<long>{2, 1, 4, 6}));
  EXPECT_EQ(from_one(local.row), (std::vector<long>{1, 2, 3, 3, 5, 5}));
  EXPECT_EQ(local.cs, (std::vector{1, 2, -4, -5, -10, -5, 3, 4, -6}));
  EXPECT_EQ(from_one(local.ra), (std::vector<long>{1, 2, 4, 6, 9, 10}));
}

class Random {
 public:
  explicit Random(int seed) : engine_(seed) {}

  long between(long low, long high) { return std::uniform_int_distribution(low, high)(engine_); }

  Axis axis(long lowest, long highest) {
    const int processors = static_cast<int>(between(1, 7));
    const long kind = between(0, 4);
    if (kind == 0) return Axis::block(lowest, highest, processors);
    if (kind > 1)
      return Axis::cyclic(lowest, highest, processors, between(0, 9) == 0 ? LONG_MAX : between(1, 9));
    std::vector<std::int64_t> weights(highest - lowest + 1);
    for (std::int64_t& weight : weights) weight = between(0, 1) * between(0, 50);
    return Axis::balanced(lowest, highest, weights, 1, processors);
  }

 private:
  std::mt19937 engine_;
};

TEST(Axis, NumbersEachShareFromZeroInOrder) {
  for (int seed = 0; seed < kCases; ++seed) {
    Random random(seed);
    const long lowest = random.between(-30, 30), highest = lowest + random.between(0, 60);
    const Axis axis = random.axis(lowest, highest);
    std::vector<long> owned(axis.processors());
    for (long index = lowest; index <= highest; ++index) {
      const int owner = axis.owner(index);
      ASSERT_EQ(axis.share(owner).g2l(index), owned[owner]) << seed;
      const long place = axis.start(owner) + owned[owner];
      ASSERT_EQ(axis.place(index), place) << seed;
      ASSERT_EQ(axis.places(owner, {lowest, index}).size(), owned[owner]) << seed;
      ASSERT_EQ(axis.places(owner, {index, highest + 1}).first, place) << seed;
      ASSERT_EQ(axis.share(owner).l2g(owned[owner]++), index) << seed;
    }
    for (int p = 0; p < axis.processors(); ++p) ASSERT_EQ(axis.share(p).count, owned[p]) << seed;
    ASSERT_EQ(axis.size(), highest - lowest + 1) << seed;
  }
}

TEST(Axis, CyclicOwnershipIgnoresTheRange) {
  for (const long k : {1, 3, 50}) {
    const Axis axis = Axis::cyclic(17, 140, 4, k);
    for (long index = 17; index <= 140; ++index) ASSERT_EQ(axis.owner(index), index / k % 4);
  }
}

TEST(Axis, BalancesByWeight) {
  const Axis axis = Axis::balanced(10, 15, std::vector<std::int64_t>{6, 1, 1, 1, 1, 2}, 1, 2);
  EXPECT_EQ(axis.share(0).count, 1);
  EXPECT_EQ(axis.share(1).count, 5);
}

std::vector<long> rows_by_course(const LocalRows& rows) {
  std::vector<long> local;
  for (long course = 0; course < rows.courses(); ++course) {
    const auto [first, last] = rows.offsets(course);
    for (long offset = first; offset <= last; offset += rows.triplet.stride)
      local.push_back(rows.g2l(rows.global(course, offset)));
  }
  return local;
}

// The places in Data of a row's entries.
std::vector<long> places(const LocalBlock& block, long i, Section section, Descriptor descriptor) {
  std::vector<long> found;
  if (descriptor == Descriptor::quartet) {
    for (long j = block.ra[i] + section.loff; j <= block.ra[i + 1] - section.roff; j += section.stride)
      if (block.cs[j] > 0) found.push_back(block.cs[j] - 1);
  } else if (descriptor == Descriptor::sparse_table) {
    found.assign(block.sp_index + block.sp_bounds[i], block.sp_index + block.sp_bounds[i + 1]);
  } else {
    for (long j = block.row[i]; j < block.row[i + 1]; ++j) found.push_back(j);
  }
  return found;
}

// An entry's datum is its own number. Entries come in no order of rows, as those of a scatter do.
struct RandomNest {
  explicit RandomNest(Random& random) : count(random.between(1, 25)), lowest_column(random.between(-5, 5)) {
    const long low = random.between(-20, 20), stride = random.between(1, 11);
    triplet = {low, low + (count - 1) * stride, stride};
    section = normal({random.between(-2, 3), random.between(-2, 3), random.between(1, 3)});
    for (long left = random.between(0, 6 * count); left > 0; --left) {
      row.push_back(random.between(0, count - 1) * stride);
      column.push_back(random.between(0, kLastColumn));
    }
  }

  // In batches of one entry.
  void operator()(const std::function<void(const Entries&)>& receive) const {
    for (long k = 0; k < std::ssize(row); ++k) receive({{row[k]}, {column[k]}, as_data(std::vector{k})});
  }

  static constexpr long kLastColumn = 40;
  long count, lowest_column;
  Triplet triplet;
  Section section;
  std::vector<std::uint32_t> row, column;
};

TEST(Descriptors, GiveEachIterationOnceToItsOwner) {
  for (int seed = 0; seed < kCases; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const RandomNest nest(random);
    const Axis rows = random.axis(nest.triplet.low, nest.triplet.high);
    const Axis columns = random.axis(nest.lowest_column, nest.lowest_column + RandomNest::kLastColumn);
    const auto descriptor = static_cast<Descriptor>(seed % 3);
    std::vector<int> row_runs(nest.count), entry_runs(nest.row.size());

    // Each processor is alone, as on a rank of its own.
    for (int processor = 0; processor < rows.processors() * columns.processors(); ++processor) {
      LocalMatrices matrices(rows, columns, nest.triplet, {nest.section, descriptor, sizeof(long)},
                             {processor});
      matrices.fill(std::cref(nest), Team());
      const LocalRows& own = matrices.rows_of(processor);
      const LocalBlock block = matrices.matrix(processor).view();
      const int p2 = matrices.mesh_column(processor);
      ASSERT_EQ(rows_by_course(own), std::vector<long>(own.dense_table, own.dense_table + own.nlr));
      for (const long i : rows_by_course(own)) {
        ASSERT_EQ(rows.owner(own.l2g(i)), matrices.mesh_row(processor));
        ++row_runs.at((own.l2g(i) - nest.triplet.low) / nest.triplet.stride);
        for (const long place : places(block, i, nest.section, descriptor)) {
          const long entry = static_cast<const long*>(block.data)[place];
          const long column = nest.lowest_column + nest.column.at(entry);
          ASSERT_EQ(nest.triplet.low + nest.row[entry], own.l2g(i));
          ASSERT_EQ(columns.owner(column), p2);
          ASSERT_EQ(columns.share(p2).l2g(block.column[place]), column);
          ++entry_runs[entry];
        }
      }
    }
    ASSERT_EQ(row_runs, std::vector(row_runs.size(), columns.processors()));
    ASSERT_EQ(entry_runs, std::vector(entry_runs.size(), 1));
  }
}

TEST(Distribution, SettlesWhatIsLeftOnAuto) {
  const auto settled = [](const Distribution& wanted) {
    const Distribution made = resolve(wanted, 8);
    return name_of(made) + " " + std::to_string(made.mesh.rows) + "x" + std::to_string(made.mesh.columns);
  };
  EXPECT_EQ(settled({}), "balanced,* 8x1");
  EXPECT_EQ(settled({Spread::whole(), Spread()}), "*,balanced 1x8");
  EXPECT_EQ(settled({Spread::cyclic(3), Spread::block()}), "cyclic(3),block 4x2");
  EXPECT_EQ(settled({Spread(), Spread(), Mesh::of(3, 5)}), "balanced,balanced 3x5");
  EXPECT_EQ(settled({Spread::block(), Spread::whole(), Mesh::of(3, 5)}), "block,* 3x1");
}

}  // namespace
}  // namespace quartet::distributions
