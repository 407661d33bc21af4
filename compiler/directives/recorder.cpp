#include "compiler/directives/recorder.h"

#include "clang/Lex/Pragma.h"
#include "clang/Lex/Preprocessor.h"

namespace quartet::compiler {
namespace {

class Recorder : public clang::PragmaHandler {
 public:
  Recorder(const Tokens& tokens, std::vector<RecordedDirective>& recorded)
      : PragmaHandler("sparse"), tokens_(tokens), recorded_(recorded) {}

  void HandlePragma(clang::Preprocessor& preprocessor, clang::PragmaIntroducer /*introducer*/,
                    clang::Token& token) override {
    RecordedDirective directive{tokens_.size() - 1, {}};
    for (preprocessor.LexUnexpandedToken(token); token.isNot(clang::tok::eod); preprocessor.Lex(token))
      directive.words.push_back({preprocessor.getSpelling(token), token.getLocation()});
    directive.words.push_back({"", token.getLocation()});
    recorded_.push_back(std::move(directive));
  }

 private:
  const Tokens& tokens_;
  std::vector<RecordedDirective>& recorded_;
};

}  // namespace

void record_directives(clang::Preprocessor& preprocessor, const Tokens& tokens,
                       std::vector<RecordedDirective>& recorded) {
  // The preprocessor owns its handlers.
  preprocessor.AddPragmaHandler(std::make_unique<Recorder>(tokens, recorded).release());
}

}  // namespace quartet::compiler
