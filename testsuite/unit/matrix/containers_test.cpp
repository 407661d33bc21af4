// Compression, archives and paths, and the collection of public files.
#include <fstream>
#include <numeric>
#include <sstream>

#include "testsuite/unit/matrix/support.h"

namespace quartet::test {
namespace {

const std::string kText = "%%MatrixMarket matrix coordinate real general\n1 2 1\n1 2 3\n";
const std::string kMatrix = "1x2 (1,2)=3";

std::string bytes_of(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

class Containers : public FileTest {
 protected:
  // Damage to the first bytes may also leave a file of no known kind, or a zip file with no known member.
  void expect_damage_is_seen(const std::string& bytes) const {
    constexpr std::size_t kSignatureBytes = 40, kPlaces = 40;
    const std::string whole = outcome_of(write(bytes), Team());
    ASSERT_EQ(whole.find(':'), std::string::npos) << whole;
    const auto is_damage = [](const std::string& outcome) {
      return outcome.find("damaged or ends early") != std::string::npos;
    };
    for (std::size_t place = bytes.size() - 1; place >= kSignatureBytes;
         place -= std::min(place, bytes.size() - place < kPlaces / 4 ? 1 : bytes.size() / kPlaces + 1)) {
      const std::string cut = outcome_of(write(bytes.substr(0, place)), Team());
      EXPECT_TRUE(is_damage(cut)) << "cut at " << place << " of " << bytes.size() << ": " << cut;
      std::string damaged = bytes;
      damaged[place] ^= 4;
      const std::string outcome = outcome_of(write(damaged), Team());
      EXPECT_TRUE(outcome == whole || is_damage(outcome)) << "damaged at " << place << ": " << outcome;
    }
  }
};

TEST_F(Containers, CompressionIsKnownByContent) {
  for (const char* filter : {"gzip", "bzip2", "xz", "zstd", "lz4", "compress"})
    expect_outcome(pack("raw", filter, {{"data", kText}}), kMatrix);
}

TEST_F(Containers, CutDataIsRefused) {
  std::string text = "%%MatrixMarket matrix coordinate real general\n1 1 50000\n";
  for (int k = 0; k < 50'000; ++k) text += "1 1 " + std::to_string(k * 7919) + "\n";
  for (const char* filter : {"gzip", "bzip2", "zstd"}) {
    const std::string path = pack("raw", filter, {{"data", text}});
    std::filesystem::resize_file(path, std::filesystem::file_size(path) * 9 / 10);
    EXPECT_NE(outcome_of(path).find("the compressed data is damaged or ends early"), std::string::npos)
        << filter;
  }
}

// A checksum comes after the matrix, and even after other members, and a zip file's directory after those.
TEST_F(Containers, NoDamageChangesTheMatrixAndNoCutPasses) {
  const std::string harwell_boeing =
      bytes_of(QUARTET_SOURCE_DIR "/testsuite/fuzz/seeds/harwell_boeing/unsymmetric.rua");
  const std::string filler(200'000, '.');
  std::vector<std::pair<const char*, const char*>> kinds = {{"zip", nullptr}};
  for (const char* filter : {"gzip", "bzip2", "xz", "lz4"})
    kinds.insert(kinds.end(), {{"raw", filter}, {"ustar", filter}});
  for (const auto& [format, filter] : kinds) {
    SCOPED_TRACE(std::string(format) + " " + (filter ? filter : ""));
    const bool is_raw = std::string_view(format) == "raw";
    const std::string path = is_raw ? pack(format, filter, {{"data", harwell_boeing + filler}})
                                    : pack(format, filter, {{"a/a.rb", harwell_boeing}, {"a/b", filler}});
    expect_damage_is_seen(bytes_of(path));
  }
  // libarchive writes no checksum for zstd.
  expect_damage_is_seen(bytes_of(sample("ordinary/plate.tar.zst")));
}

TEST_F(Containers, AnArchiveGivesItsMainOrOnlyMatrix) {
  expect_outcome(
      pack("ustar", "gzip", {{"a/", ""}, {"a/a_b.mtx", "?"}, {"a/a.txt", "?"}, {"a/a.mtx", kText}}), kMatrix);
  expect_outcome(pack("pax", "xz", {{"data/", ""}, {"data/._b.mtx", "?"}, {"data/b.mtx", kText}}), kMatrix);
  expect_outcome(pack("zip", nullptr, {{"b.mtx", kText}}), kMatrix);
  expect_outcome(pack("zip", nullptr, {{"README", "2 vertices\n"}, {"b", kText}, {"x.txt", "0.5 1.5\n"}}),
                 kMatrix);
  expect_outcome(pack("ustar", "bzip2", {{"k/meta.k", "name: K\n"}, {"k/out.k", "% bip positive\n1 2 3\n"}}),
                 kMatrix);
  expect_outcome(pack("ustar", "gzip", {{"a.mtx", kText}, {"b.txt", "1 2\n"}}),
                 ": the archive holds 2 matrices ('a.mtx', 'b.txt')");
  expect_outcome(pack("zip", nullptr, {{"README", "?"}, {"a.h5", "\x89HDF"}}),
                 ": none of the archive's 2 files is a matrix that can be read; 'a.h5' is an HDF5 file");
  expect_outcome(pack("ustar", "gzip", {{"a/a.mtx", kText + "1 1 1\n"}}), "(a/a.mtx):4: more entries");
}

TEST_F(Containers, AFormatThatIsNotReadIsNamed) {
  expect_cases({
      {"# Created by Octave 8\n# rows: 3\n1 1 2\n", ": the file is an Octave text file"},
      {"\x89HDF\r\n", ": the file is an HDF5 file"},
      {"% a comment\n*Vertices 2\n1 2\n", ": the file is a Pajek network"},
      {"\n<!DOCTYPE html>\n", ": the file is a web page"},
      {"alice bob\nbob carol\n", ":1: not a matrix file"},
  });
}

TEST_F(Containers, APathThatIsNoFileIsRefused) {
  expect_outcome(folder / "missing.mtx", ": cannot read the file: No such file or directory");
  expect_outcome(folder, ": cannot read the file: Is a directory");
  expect_outcome(write(kText, "rmat:3"), kMatrix);
  EXPECT_THROW(load_matrix(""), MatrixError);
}

// These files belong to others, so they lie beside the checkout, if anywhere.
TEST(Collection, AgreesWithItsManifest) {
  const std::string folder = QUARTET_SOURCE_DIR "/../shared/matrices/";
  std::ifstream manifest(folder + "MANIFEST.tsv");
  if (!manifest) GTEST_SKIP() << "no collection in " << folder;
  for (std::string line; std::getline(manifest, line);) {
    if (!line.starts_with("formats/")) continue;
    std::string name;
    int rows = 0;
    int columns = 0;
    std::string entries;
    double sum = 0;
    double magnitude = 0;
    std::istringstream(line) >> name >> rows >> columns >> entries >> sum >> magnitude;
    SCOPED_TRACE(name);
    const Matrix matrix = load_matrix(folder + name);
    EXPECT_EQ(matrix.rows, rows);
    EXPECT_EQ(matrix.columns, columns);
    EXPECT_TRUE(entries == "-" || entries == std::to_string(matrix.entries()));
    EXPECT_NEAR(std::accumulate(matrix.val.begin(), matrix.val.end(), 0.0), sum, 1e-10 * magnitude);
  }
}

}  // namespace
}  // namespace quartet::test
