// Turns a matrix into the text of a Matrix Market file.
#pragma once

#include <functional>
#include <string>

#include "runtime/matrix/market_form.h"
#include "runtime/matrix/values.h"

namespace quartet::matrix {

class MarketWriter {
 public:
  // An empty form is general coordinates, real or complex. Throws a Fault if the form cannot hold the matrix.
  MarketWriter(const View& matrix, const std::string& form);

  // Hands over the text, a piece at a time.
  void write(const std::function<void(std::string_view)>& put) const;

 private:
  // Calls `use(row, column, real, imaginary)` for what the file lists, in its order.
  template <class Use>
  void for_each_listed(const Use& use) const;
  bool reads_back() const;

  View matrix_;
  std::string form_;
  Layout layout_;
  Header header_;
};

}  // namespace quartet::matrix
