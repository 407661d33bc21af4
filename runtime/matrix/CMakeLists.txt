# Apart from quartet_runtime, so that programs which read no files link no libarchive.
find_package(FastFloat REQUIRED)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_library(MATIO_LIBRARY matio REQUIRED)
file(REAL_PATH ${MATIO_LIBRARY} matio_file)
string(REGEX MATCH "libmatio\\.so\\.[0-9]+" matio_name ${matio_file})

add_library(quartet_matrix STATIC
  assemble.cpp structure.cpp text.cpp
  generators/graphs.cpp generators/meshes.cpp generators/spec.cpp generators/stencils.cpp
  io/binary_array.cpp io/byte_source.cpp io/dimacs.cpp io/edge_list.cpp io/edges.cpp io/foreign.cpp
  io/harwell_boeing.cpp io/input_file.cpp io/listing.cpp io/load.cpp io/matlab.cpp io/matrix_market.cpp io/metis.cpp
  io/petsc.cpp io/recognise.cpp io/sample.cpp io/save.cpp io/scipy.cpp io/text_file.cpp)
target_include_directories(quartet_matrix PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include>
                                          PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(quartet_matrix PRIVATE $<BUILD_INTERFACE:FastFloat::fast_float> LibArchive::LibArchive ZLIB::ZLIB)
target_precompile_headers(quartet_matrix PRIVATE <algorithm> <complex> <functional> <memory> <optional> <string> <vector>)
set_source_files_properties(io/matlab.cpp PROPERTIES COMPILE_DEFINITIONS "QUARTET_MATIO_LIBRARY=\"${matio_name}\"")
