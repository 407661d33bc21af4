target_sources(quartet_runtime PRIVATE compressed.cpp dense.cpp encoding.cpp hicamp.cpp iterator.cpp segment.cpp
                                       store.cpp subtree.cpp)
