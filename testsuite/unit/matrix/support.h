#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "quartet/matrix.h"

namespace quartet::test {

// As in "2x3 (1,1)=1.5 (2,3)=0+1i": the entries in stored order, counted from 1.
std::string describe(const Matrix& matrix);

// The description of the matrix, or else its error without the name that every error must start with.
std::string outcome_of(const std::string& spec, const Team& team = openmp_team(2));

testing::AssertionResult identical(const Matrix& a, const Matrix& b);

// A file of testsuite/unit/matrix/files.
std::string sample(const std::string& name);

struct Case {
  std::string input;
  std::string outcome;  // an error may go on beyond this
};

void expect_outcome(const std::string& spec, const std::string& outcome, const Team& team = openmp_team(2));

struct Member {
  std::string name;
  std::string text;
};

// Gives each test an empty folder.
class FileTest : public testing::Test {
 protected:
  FileTest();
  ~FileTest() override;

  std::string write(const std::string& text, const std::string& name = "matrix") const;
  // Writes an archive, with libarchive's names for its format and compression.
  std::string pack(const char* format, const char* filter, const std::vector<Member>& members) const;
  // Each input is the text of a file.
  void expect_cases(std::initializer_list<Case> cases) const;
  // Damages a valid file in many seeded ways. Each result must be read or refused, the same by any team.
  void expect_survives_damage(const std::string& text) const;

  std::filesystem::path folder;
};

}  // namespace quartet::test
