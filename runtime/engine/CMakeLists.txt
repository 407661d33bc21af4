target_sources(quartet_runtime PRIVATE
  adapt.cpp choose.cpp entry.cpp execute.cpp futility.cpp original.cpp run.cpp workshare.cpp)
