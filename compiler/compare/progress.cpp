#include "compiler/compare/progress.h"

#include "llvm/Support/raw_ostream.h"

namespace quartet::compare {
namespace {

constexpr std::size_t kBarWidth = 30;
constexpr const char* kWipeLine = "\r\033[K";

}  // namespace

Progress::Progress(std::string title, std::size_t steps)
    : title_(std::move(title)), steps_(steps), is_shown_(llvm::errs().is_displayed()) {
  draw();
}

Progress::~Progress() {
  if (is_shown_) llvm::errs() << kWipeLine;
}

void Progress::advance() {
  ++done_;
  draw();
}

void Progress::draw() const {
  if (!is_shown_) return;
  std::string bar(kBarWidth * done_ / steps_, '#');
  bar.resize(kBarWidth, '.');
  llvm::errs() << kWipeLine + ("[" + bar + "] ") + std::to_string(done_) + "/" + std::to_string(steps_) +
                      " " + title_;
}

}  // namespace quartet::compare
