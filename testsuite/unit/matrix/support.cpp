#include "testsuite/unit/matrix/support.h"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>

#include <fstream>
#include <random>
#include <sstream>

namespace quartet::test {

std::string describe(const Matrix& matrix) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(12);
  text << matrix.rows << "x" << matrix.columns;
  for (int i = 0; i < matrix.rows; ++i) {
    for (int j = matrix.row.at(i); j < matrix.row.at(i + 1); ++j) {
      text << " (" << i + 1 << "," << matrix.col.at(j) + 1 << ")=" << matrix.val.at(j);
      if (!matrix.imag.empty()) text << std::showpos << matrix.imag.at(j) << std::noshowpos << "i";
    }
  }
  return text.str();
}

std::string outcome_of(const std::string& spec, const Team& team) {
  try {
    return describe(load_matrix(spec, team));
  } catch (const MatrixError& error) {
    const std::string message = error.what();
    EXPECT_TRUE(message.starts_with(spec)) << message;
    return message.substr(spec.size());
  }
}

testing::AssertionResult identical(const Matrix& a, const Matrix& b) {
  if (a.rows != b.rows || a.columns != b.columns) return testing::AssertionFailure() << "the shapes differ";
  if (a.row != b.row || a.col != b.col) return testing::AssertionFailure() << "the patterns differ";
  if (a.val != b.val || a.imag != b.imag) return testing::AssertionFailure() << "the values differ";
  return testing::AssertionSuccess();
}

std::string sample(const std::string& name) {
  return QUARTET_SOURCE_DIR "/testsuite/unit/matrix/files/" + name;
}

void expect_outcome(const std::string& spec, const std::string& outcome, const Team& team) {
  const std::string found = outcome_of(spec, team);
  const bool is_error = outcome.find(':') != std::string::npos;
  EXPECT_EQ(is_error ? found.substr(0, outcome.size()) : found, outcome) << spec << found;
}

FileTest::FileTest() : folder(testing::TempDir() + "matrix_test." + std::to_string(getpid())) {
  std::filesystem::create_directories(folder);
}

FileTest::~FileTest() { std::filesystem::remove_all(folder); }

std::string FileTest::write(const std::string& text, const std::string& name) const {
  std::filesystem::remove(folder / name);  // some file systems flush a file that is overwritten
  std::ofstream(folder / name, std::ios::binary) << text;
  return folder / name;
}

std::string FileTest::pack(const char* format, const char* filter, const std::vector<Member>& members) const {
  const std::string path = folder / "packed";
  archive* const out = archive_write_new();
  EXPECT_EQ(archive_write_set_format_by_name(out, format), ARCHIVE_OK);
  if (filter) archive_write_add_filter_by_name(out, filter);
  EXPECT_EQ(archive_write_open_filename(out, path.c_str()), ARCHIVE_OK);
  for (const Member& member : members) {
    archive_entry* const entry = archive_entry_new();
    archive_entry_set_pathname(entry, member.name.c_str());
    archive_entry_set_filetype(entry, member.name.ends_with('/') ? AE_IFDIR : AE_IFREG);
    archive_entry_set_size(entry, std::ssize(member.text));
    archive_write_header(out, entry);
    archive_write_data(out, member.text.data(), member.text.size());
    archive_entry_free(entry);
  }
  archive_write_free(out);
  return path;
}

void FileTest::expect_cases(std::initializer_list<Case> cases) const {
  for (const Case& each : cases) {
    SCOPED_TRACE(each.input.substr(0, 400));
    expect_outcome(write(each.input), each.outcome);
  }
}

void FileTest::expect_survives_damage(const std::string& text) const {
  ASSERT_EQ(outcome_of(write(text)).find(':'), std::string::npos);
  const std::string alphabet = "0129 \t\r\n.,+-%()DPXI\xff";
  std::mt19937 random(1);
  for (int round = 0; round < 400; ++round) {
    std::string damaged = text;
    for (int edit = 0; edit <= round % 3; ++edit) {
      const std::size_t place = random() % damaged.size();
      const std::size_t removed = random() % 3;
      damaged.replace(place, removed, 1, alphabet[random() % alphabet.size()]);
    }
    if (round % 10 == 0) damaged.resize(random() % damaged.size());
    const std::string path = write(damaged);
    ASSERT_EQ(outcome_of(path), outcome_of(path, Team())) << damaged;
  }
}

}  // namespace quartet::test
