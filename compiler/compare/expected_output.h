// What a variant must print: the words of the plain build, but for those that rightly differ. Which they are
// is learnt from further runs of the original loops.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "llvm/ADT/StringRef.h"

namespace quartet::compare {

class ExpectedOutput {
 public:
  explicit ExpectedOutput(std::string text) : text_(std::move(text)), lines_(split_lines(text_)) {}
  ExpectedOutput(const ExpectedOutput&) = delete;
  ExpectedOutput& operator=(const ExpectedOutput&) = delete;

  // Words that differ in this text, such as timings, are no longer compared.
  void ignore_changes(llvm::StringRef text) { learn(text, false); }
  // Numbers that rounding moved in this text may move some way further. Other words that differ are ignored.
  void allow_changes(llvm::StringRef text) { learn(text, true); }

  // Empty if the text agrees.
  std::string first_difference(llvm::StringRef text) const;

  long words() const;
  long words_compared() const;

 private:
  struct Word {
    explicit Word(llvm::StringRef written);
    // Whether the two could be the same word with another number.
    bool is_like(const Word& other) const;
    bool admits(const Word& other) const;

    llvm::StringRef text;
    llvm::StringRef number;  // with which the text starts; empty if there is none
    double value = 0;
    double slack = 0;
    bool is_ignored = false;
  };

  struct Line {
    bool is_like(const Line& other) const;
    bool admits(const Line& other) const;
    void learn(const Line& other, bool is_rounding);

    llvm::StringRef text;
    std::vector<Word> words;
    bool is_ignored = false;
  };

  static std::vector<Line> split_lines(llvm::StringRef text);
  void learn(llvm::StringRef text, bool is_rounding);

  const std::string text_;
  std::vector<Line> lines_;
  // The number of lines varies, as where each step of a solver has one. The comparison then ends at the first
  // line of another form.
  bool is_open_ended_ = false;
};

}  // namespace quartet::compare
