#include <gtest/gtest.h>

#include <climits>
#include <random>

#include "runtime/distributions/distribution.h"
#include "runtime/distributions/mesh_row.h"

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

TEST(Descriptors, ReproduceFigure1) {
  const std::vector<std::int64_t> offsets{0, 1, 3, 5, 7, 9, 12, 15, 16};
  const std::vector<std::uint32_t> column{1, 0, 3, 4, 9, 0, 1, 1, 9, 3, 4, 8, 4, 6, 8, 5};
  const std::vector data{53.3, 0.5,  6.2, 3.1,  2.5, 11.1, 20.8, 7.7,
                         4.5,  12.2, 5.2, 13.9, 8.8, 7.0,  1.2,  13.7};
  const GlobalMatrix matrix{{0, 7, 1}, false, {}, offsets, column, 0, data.data(), sizeof(double)};
  const MeshRow mesh_row(matrix, Axis::cyclic(0, 7, 2, 3).share(0), Axis::cyclic(0, 9, 2, 3),
                         Descriptor::quartet);

  const LocalMatrix& local = mesh_row.matrices()[0];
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
    return Axis::balanced(lowest, weights, processors);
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
  const Axis axis = Axis::balanced(10, std::vector<std::int64_t>{6, 1, 1, 1, 1, 2}, 2);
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

// An entry's datum is its own number.
struct RandomNest {
  explicit RandomNest(Random& random) {
    const long count = random.between(1, 25), low = random.between(-20, 20), stride = random.between(1, 11);
    matrix.rows = {low, low + (count - 1) * stride, stride};
    matrix.rows_fall = random.between(0, 1) == 1;
    matrix.section = normal({random.between(-2, 3), random.between(-2, 3), random.between(1, 3)});
    matrix.column_base = random.between(-5, 5);
    for (long run = 0; run < count; ++run) {
      for (long left = random.between(0, 6); left > 0; --left) {
        column.push_back(random.between(0, kLastColumn));
        row_of.push_back(matrix.rows_fall ? matrix.rows.high - run * stride : low + run * stride);
        data.push_back(std::ssize(data));
      }
      offsets.push_back(std::ssize(column));
    }
    matrix.offsets = offsets;
    matrix.column = column;
    matrix.data = data.data();
    matrix.datum_bytes = sizeof(long);
  }

  static constexpr long kLastColumn = 40;
  std::vector<std::int64_t> offsets{0};
  std::vector<std::uint32_t> column;
  std::vector<long> row_of, data;
  GlobalMatrix matrix;
};

TEST(Descriptors, GiveEachIterationOnceToItsOwner) {
  for (int seed = 0; seed < kCases; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const RandomNest nest(random);
    const GlobalMatrix& matrix = nest.matrix;
    const Axis rows = random.axis(matrix.rows.low, matrix.rows.high);
    const Axis columns = random.axis(matrix.column_base, matrix.column_base + RandomNest::kLastColumn);
    const auto descriptor = static_cast<Descriptor>(seed % 3);
    std::vector<int> row_runs(nest.offsets.size() - 1), entry_runs(nest.data.size());

    for (int p1 = 0; p1 < rows.processors(); ++p1) {
      const MeshRow mesh_row(matrix, rows.share(p1), columns, descriptor);
      const LocalRows& own = mesh_row.rows();
      ASSERT_EQ(rows_by_course(own), std::vector<long>(own.dense_table, own.dense_table + own.nlr));
      for (const long i : rows_by_course(own)) {
        ASSERT_EQ(rows.owner(own.l2g(i)), p1);
        ++row_runs.at(matrix.ordinal(own.l2g(i)));
        for (int p2 = 0; p2 < columns.processors(); ++p2) {
          const LocalBlock& block = mesh_row.blocks()[p2];
          for (const long place : places(block, i, matrix.section, descriptor)) {
            const long entry = static_cast<const long*>(block.data)[place];
            const long column = matrix.column_base + nest.column.at(entry);
            ASSERT_EQ(nest.row_of[entry], own.l2g(i));
            ASSERT_EQ(columns.owner(column), p2);
            ASSERT_EQ(columns.share(p2).l2g(block.column[place]), column);
            ++entry_runs[entry];
          }
        }
      }
    }
    ASSERT_EQ(row_runs, std::vector(row_runs.size(), 1));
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
