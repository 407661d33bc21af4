target_sources(quartet_runtime PRIVATE mappings.cpp page_watch.cpp soft_dirty_log.cpp userfault_log.cpp)
