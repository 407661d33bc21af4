#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <locale>
#include <random>
#include <sstream>

#include "testsuite/unit/matrix/support.h"

namespace quartet::test {
namespace {

using MatrixMarket = FileTest;

std::string banner(const std::string& kind) { return "%%MatrixMarket matrix " + kind + "\n"; }
std::string real_file(const std::string& body) { return banner("coordinate real general") + body; }
std::string one_value(const std::string& word) { return real_file("1 1 1\n1 1 " + word + "\n"); }

TEST_F(MatrixMarket, ReadsFilesAsPeopleSaveThem) {
  for (const std::string name :
       {"clean.mtx", "byte-order-mark.mtx", "compressed-without-suffix.mtx", "crlf.mtx", "double-field.mtx",
        "latin1-comment.mtx", "number-spellings.mtx", "one-percent-banner.mtx", "plate.tar.gz",
        "tabs-blanks-no-last-newline.mtx", "upper-case.mtx"})
    expect_outcome(sample("ordinary/" + name), "3x4 (1,1)=1.5 (1,4)=-0.25 (2,2)=1000 (3,1)=8");
  for (const Case& each :
       std::initializer_list<Case>{{"duplicates-and-zero.mtx", "2x3 (1,1)=2 (1,3)=1 (1,3)=3 (2,2)=0"},
                                   {"symmetric-diagonal-once.mtx", "2x2 (1,1)=2 (1,2)=3 (2,1)=3"},
                                   {"symmetric-upper-triangle.mtx", "2x2 (1,1)=2 (1,2)=3 (2,1)=3"},
                                   {"trailing-empty-rows.mtx", "9x9 (2,2)=2"},
                                   {"wide-integers.mtx", "2x2 (1,1)=5000000000 (2,2)=-1"}})
    expect_outcome(sample("ordinary/" + each.input), each.outcome);
  expect_cases({
      {"%%MatrixMarket matrix coordinate real general\r2 2 2\r1 1 1\r2 2 3\r", "2x2 (1,1)=1 (2,2)=3"},
      {"\n% exported\n" + banner("coordinate real general extra") + "1 1 1 % size\n1 1 2% note",
       "1x1 (1,1)=2"},
      {real_file("2.0e+00 2 1\n2.000e+00 +1 3\n"), "2x2 (2,1)=3"},
  });
}

TEST_F(MatrixMarket, RefusesTheBadSamplesWithLineAndCause) {
  for (const Case& each : std::initializer_list<Case>{
           {"cut-download.mtx.gz", ": the compressed data is damaged or ends early"},
           {"decimal-comma.mtx", ":3: the value '1,5' is not a number: write a decimal point"},
           {"empty.mtx", ": the file is empty"},
           {"huge-count.mtx", ":2: too many entries ('18446744073709551615'): the limit is 2147483647"},
           {"index-out-of-range.mtx", ":3: column '3' is out of range: the last column is 2"},
           {"missing-value.mtx", ":3: the value is missing"},
           {"symmetric-both-triangles.mtx",
            ":4: a symmetric form lists one triangle, but entry (2, 1) and its"},
           {"symmetric-not-square.mtx", ":2: a symmetric form must be square, but the matrix is 2 x 3"},
           {"too-many-entries.mtx", ":7: more entries than the 4 declared"},
           {"truncated.mtx", ":5: the file ends early: 4 entries declared, 3 found"},
           {"zero-based.mtx", ":3: row '0' is out of range: indices start at 1"}})
    expect_outcome(sample("bad/" + each.input), each.outcome);
}

TEST_F(MatrixMarket, ExpandsEveryFieldAndSymmetry) {
  expect_cases({
      {real_file("0 0 0\n"), "0x0"},
      {banner("coordinate pattern symmetric") + "3 3 2\n2 1\n2 3\n", "3x3 (1,2)=1 (2,1)=1 (2,3)=1 (3,2)=1"},
      {banner("coordinate integer skew-symmetric") + "2 2 2\n2 1 5.0\n1 1 0\n",
       "2x2 (1,1)=0 (1,2)=-5 (2,1)=5"},
      {banner("coordinate complex symmetric") + "2 2 1\n2 1 1 2\n", "2x2 (1,2)=1+2i (2,1)=1+2i"},
      {banner("coordinate complex hermitian") + "2 2 1\n2 1 1 2\n", "2x2 (1,2)=1-2i (2,1)=1+2i"},
      {banner("coordinate complex skew-symmetric") + "2 2 1\n2 1 1 2\n", "2x2 (1,2)=-1-2i (2,1)=1+2i"},
      {banner("array real general") + "2 2\n1\n2\n0\n4\n", "2x2 (1,1)=1 (1,2)=0 (2,1)=2 (2,2)=4"},
      {banner("array real general") + "3 0\n", "3x0"},
      {banner("array real skew-symmetric") + "0 0\n", "0x0"},
      {banner("array real skew-symmetric") + "3 3\n1\n2\n3\n",
       "3x3 (1,2)=-1 (1,3)=-2 (2,1)=1 (2,3)=-3 (3,1)=2 (3,2)=3"},
      {banner("array complex hermitian") + "2 2\n1 0\n2 3\n4 0\n",
       "2x2 (1,1)=1+0i (1,2)=2-3i (2,1)=2+3i (2,2)=4+0i"},
  });
}

TEST_F(MatrixMarket, ReadsNumbersAsCAndFortranWriteThem) {
  expect_cases({
      {one_value("-1.5d-3"), "1x1 (1,1)=-0.0015"},
      {one_value("0.25-100"), "1x1 (1,1)=2.5e-101"},
      {one_value("-0"), "1x1 (1,1)=-0"},
      {one_value("+Infinity"), "1x1 (1,1)=inf"},
      {one_value("NaN"), "1x1 (1,1)=nan"},
      {one_value("1e-999"), "1x1 (1,1)=0"},
      {one_value("1-2"), ":3: the value '1-2' is not a number"},
      {one_value("+-1"), ":3: the value '+-1' is not a number"},
      {one_value("1e"), ":3: the value '1e' is not a number"},
      {one_value("1.2.3"), ":3: the value '1.2.3' is not a number"},
      {one_value("0x10"), ":3: the value '0x10' is not a number"},
      {one_value("\x1b[1m"), ":3: the value '\\x1b[1m' is not a number"},
  });
}

TEST_F(MatrixMarket, RefusesWhatItWouldHaveToGuess) {
  expect_cases({
      {"2 2 1\n1 1 1\n", ":1: this line may be an edge or the size"},
      {"% no banner\n2 2 1\n1 1 1\n", ":2: this line may be an edge or the size"},
      {"%%MatrixMarkt matrix coordinate real general\n2 2 2\n1 1 1\n", ":2: expected a banner"},
      {std::string("\xFF\xFE%\0%\0", 6), ": the file is UTF-16"},
      {banner("coordinate real"),
       ":1: the banner '%%matrixmarket matrix coordinate real' must have five words"},
      {banner("coordinate rational general"),
       ":1: the banner's field is 'rational', but must be one of: real,"},
      {banner("array pattern general"), ":1: an array cannot be a pattern"},
      {"%%MatrixMarket vector array real general\n", ":1: the file holds a 'vector', not a matrix"},
      {real_file("% only comments\n"), ":2: the file ends before the line that gives its size"},
      {real_file("2 2\n1 1 1\n"), ":2: the number of entries is missing"},
      {real_file("-2 2 0\n"), ":2: the number of rows '-2' is negative"},
      {real_file("2 2 1\n1.5 1 1\n"), ":3: the row '1.5' is not a whole number"},
      {real_file("2 2 1\n4294967297 1 1\n"), ":3: row '4294967297' is out of range"},
      {real_file("2 2 1\n1 1 1 7\n"), ":3: unexpected '7' after the entry"},
      {banner("coordinate integer general") + "1 1 1\n1 1 1.5\n", ":3: the value is not a whole number"},
      {banner("coordinate complex general") + "1 1 1\n1 1 1\n", ":3: the imaginary part is missing"},
      {banner("coordinate real skew-symmetric") + "2 2 2\n2 1 1\n\n2 2 1\n",
       ":5: a skew-symmetric matrix has a"},
      {banner("array real skew-symmetric") + "2 2\n0\n5\n0\n",
       ":4: more entries than the 1 of a 2 x 2 array (a skew-symmetric one lists only those below the "
       "diagonal"},
      {banner("array real general") + "2 2\n1\n",
       ":3: the file ends early: 4 entries of a 2 x 2 array, 1 found"},
  });
}

TEST_F(MatrixMarket, RefusesSizesPastTheLimitsWithoutAllocating) {
  expect_cases({
      {real_file("2147483648 1 0\n"), ":2: too many rows"},
      {real_file("2000000000 2 1\n1 1 1\n"), ":2: 2000000000 x 2 is too large for 1 entries"},
      {real_file("2000000000 2000000000 2000000000\n1 1 1\n"), ":3: the file ends early"},
      {banner("array real general") + "50000 50000\n", ":2: too many entries"},
      {real_file("1 1 1\n" + std::string(5 << 20, '1')), ":3: a line is longer than 4 MiB"},
  });
}

TEST_F(MatrixMarket, IgnoresTheLocale) {
  struct DecimalComma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale(), new DecimalComma));
  save_matrix(load_matrix(write(one_value("1.5"))), folder / "copy");
  expect_outcome(folder / "copy", "1x1 (1,1)=1.5");
  std::locale::global(before);
}

TEST_F(MatrixMarket, SurvivesDamage) {
  expect_survives_damage(banner("coordinate complex hermitian") +
                         "% c\n4 4 3\n1 1 1 0\n3 2 1.5D0 -2\n4 1 .5 1e2\n");
  expect_survives_damage(banner("array real skew-symmetric") + "3 3\n1\n2\n3\n");
}

// A shuffled file of several blocks, with duplicates, one long row, and comments among the entries.
class LargeFile : public FileTest {
 protected:
  static constexpr int kSide = 1500;
  static constexpr int kEntries = 60'000;

  LargeFile() {
    std::mt19937 random(7);
    std::vector<std::vector<std::pair<int, double>>> rows(kSide);
    for (int k = 0; k < kEntries; ++k) {
      const int row = k % 50 == 0 ? 700 : static_cast<int>(random() % kSide);
      const auto column = static_cast<int>(random() % kSide);
      rows[row].emplace_back(column, k);
      if (k % 1000 == 0) body += "% comment\r\n\r\n";
      body += std::to_string(row + 1) + " " + std::to_string(column + 1) + " " + std::to_string(k) + "\r\n";
    }
    expected.rows = expected.columns = kSide;
    for (auto& row : rows) {
      std::sort(row.begin(), row.end());  // a value is its entry's place in the file
      for (const auto& [column, value] : row) {
        expected.col.push_back(column);
        expected.val.push_back(value);
      }
      expected.row.push_back(expected.entries());
    }
  }

  std::string declaring(int entries, const std::string& tail = "") const {
    return write(real_file("1500 1500 " + std::to_string(entries) + "\r\n" + body + tail));
  }

  std::string body;
  Matrix expected;
};

TEST_F(LargeFile, IsSortedByColumnThenByPlaceInTheFile) {
  const std::string path = declaring(kEntries);
  for (const int threads : {1, 2, 5})
    EXPECT_TRUE(identical(load_matrix(path, openmp_team(threads)), expected));
}

TEST_F(LargeFile, HasItsFirstFaultLocatedByAnyTeam) {
  for (const int threads : {1, 2, 5}) {
    const Team team = openmp_team(threads);
    expect_outcome(declaring(kEntries + 2, "1 1 x\n" + body + "1 1 y\n"), ":60123: the value 'x'", team);
    expect_outcome(declaring(45'500, "1 1 x\n"), ":45595: more entries than the 45500 declared", team);
    expect_outcome(declaring(kEntries + 1), ":60122: the file ends early", team);
  }
}

TEST_F(LargeFile, CountsALineEndOnceWhereverABlockCutsIt) {
  std::string blank_lines;
  for (int k = 0; k < 200'000; ++k) blank_lines += "\r\n";
  for (const std::string shift : {"", " "})
    expect_outcome(write(real_file("1 1 1\n" + shift + blank_lines + "1 1 x\n")), ":200003: the value 'x'");
}

using Saving = FileTest;

TEST_F(Saving, ReadsBackExactly) {
  using Limits = std::numeric_limits<double>;
  Matrix matrix = load_matrix("random:500,columns=300");
  std::ranges::copy(std::vector{-0.0, Limits::denorm_min(), -Limits::max(), Limits::infinity()},
                    matrix.val.begin());
  for (const bool complex : {false, true}) {
    if (complex) matrix.imag.assign(matrix.val.rbegin(), matrix.val.rend());
    save_matrix(matrix, folder / "saved.mtx");
    const Matrix copy = load_matrix(folder / "saved.mtx");
    EXPECT_TRUE(identical(copy, matrix));
    EXPECT_TRUE(std::signbit(copy.val[0]));
  }
}

TEST_F(Saving, WritesEveryForm) {
  for (const auto& [form, entries] : std::initializer_list<std::pair<const char*, const char*>>{
           {"coordinate pattern symmetric", "3 3 2\n1 1\n3 2\n"},
           {"coordinate integer skew-symmetric", "3 3 2\n2 1 1000000000000000000\n3 1 -4\n"},
           {"coordinate complex hermitian", "2 2 2\n1 1 1 0\n2 1 0.5 -2\n"},
           {"array real general", "2 3\n1\n0\n3\n4\n5.5\n6\n"},
           {"array integer symmetric", "2 2\n1\n2\n3\n"},
           {"array complex skew-symmetric", "2 2\n1 -1\n"}}) {
    const std::string text = "%%MatrixMarket matrix " + std::string(form) + "\n" + entries;
    save_matrix(load_matrix(write(text)), folder / "saved", form);
    std::ostringstream saved;
    saved << std::ifstream(folder / "saved").rdbuf();
    EXPECT_EQ(saved.str(), text);
  }
}

TEST_F(Saving, RefusesAFormThatWouldLoseSomething) {
  for (const auto& [form, text] : std::initializer_list<std::pair<const char*, std::string>>{
           {"coordinate pattern general", one_value("2")},
           {"coordinate integer general", one_value("1.5")},
           {"coordinate integer general", one_value("inf")},
           {"coordinate real skew-symmetric", one_value("1")},
           {"coordinate real symmetric", real_file("2 2 2\n1 2 1\n2 1 2\n")},
           {"coordinate real symmetric", real_file("2 1 0\n")},
           {"array real general", real_file("1 1 2\n1 1 1\n1 1 1\n")},
           {"coordinate real general", banner("coordinate complex general") + "1 1 1\n1 1 1 1\n"},
           {"coordinate real", one_value("1")},
           {"coordinate real lopsided", one_value("1")}}) {
    const Matrix matrix = load_matrix(write(text));
    EXPECT_THROW(save_matrix(matrix, folder / "saved", form), MatrixError) << form;
    EXPECT_FALSE(std::filesystem::exists(folder / "saved"));
  }
}

TEST_F(Saving, KeepsALinkAndThePermissions) {
  namespace fs = std::filesystem;
  const fs::path target = write("old");
  fs::permissions(target, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(target, folder / "link");
  save_matrix(Matrix(), folder / "link");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(fs::status(target).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  expect_outcome(target, "0x0");
}

TEST_F(Saving, MakesTheFileThatALinkAwaits) {
  std::filesystem::create_symlink("later", folder / "link");
  save_matrix(Matrix(), folder / "link");
  EXPECT_TRUE(std::filesystem::is_symlink(folder / "link"));
  expect_outcome(folder / "later", "0x0");
}

TEST_F(Saving, LeavesAWriteProtectedFileAlone) {
  namespace fs = std::filesystem;
  const std::string old = write(one_value("1"));
  fs::permissions(old, fs::perms::owner_read);
  fs::permissions(folder, fs::perms::all);
  // The superuser may write any file.
  constexpr uid_t kNobody = 65534;
  const uid_t user = geteuid();
  if (user == 0 && seteuid(kNobody) != 0) GTEST_SKIP() << "there is no other user to become";
  EXPECT_THROW(save_matrix(Matrix(), old), MatrixError);
  ASSERT_EQ(seteuid(user), 0);
  expect_outcome(old, "1x1 (1,1)=1");
}

TEST_F(Saving, LeavesNothingBehindWhenItFails) {
  const std::string old = write(one_value("1"));
  Matrix matrix = load_matrix("stencil5:2");
  std::filesystem::create_directory(folder / "taken");
  EXPECT_THROW(save_matrix(matrix, folder / "taken"), MatrixError);
  EXPECT_THROW(save_matrix(matrix, folder / "missing" / "matrix"), MatrixError);
  matrix.col[0] = matrix.columns;
  EXPECT_THROW(save_matrix(matrix, old), MatrixError);
  expect_outcome(old, "1x1 (1,1)=1");
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(folder)), 2);
}

}  // namespace
}  // namespace quartet::test
