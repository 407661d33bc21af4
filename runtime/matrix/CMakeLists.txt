# Apart from quartet_runtime, so that programs which read no files link no libarchive.
find_package(FastFloat REQUIRED)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)

add_library(quartet_matrix STATIC
  assemble.cpp
  byte_source.cpp
  generators/graphs.cpp
  generators/meshes.cpp
  generators/spec.cpp
  generators/stencils.cpp
  harwell_boeing.cpp
  listing.cpp
  load.cpp
  market_form.cpp
  market_writer.cpp
  matrix_market.cpp
  save.cpp
  structure.cpp
  text.cpp
  text_file.cpp
  window.cpp)
target_include_directories(quartet_matrix PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include>
                                          PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(quartet_matrix PRIVATE $<BUILD_INTERFACE:FastFloat::fast_float> LibArchive::LibArchive ZLIB::ZLIB)
