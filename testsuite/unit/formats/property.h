#pragma once

#include <rapidcheck.h>

#include "gtest/gtest.h"

namespace quartet::test {

// Checks a RapidCheck property, on the same cases in every run.
template <class Property>
void expect_always(const Property& property) {
  rc::detail::TestParams params;
  params.seed = 1;
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata(), params);
  EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << result;
}

}  // namespace quartet::test
