target_sources(quartet_runtime PRIVATE
  check.cpp choice.cpp cover.cpp fingerprint.cpp history.cpp holds.cpp inspected_matrix.cpp level_copy.cpp levels.cpp
  packed_product.cpp plan.cpp plan_table.cpp sweep.cpp)
