find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)

add_library(quartet_compiler STATIC translator.cpp)
target_include_directories(quartet_compiler PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/include)
target_include_directories(quartet_compiler SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_compile_options(quartet_compiler PRIVATE -O1)
target_link_directories(quartet_compiler PUBLIC ${LLVM_LIBRARY_DIRS})
target_link_libraries(quartet_compiler PUBLIC clang-cpp LLVM)

add_subdirectory(driver)
add_subdirectory(tools)
