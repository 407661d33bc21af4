# The build tree is laid out as an installed one, and no file in either names its prefix:
#
#   bin/                   the commands
#   include/quartet/       the public headers
#   lib/                   the libraries, cmake/Quartet/ and pkgconfig/
#   lib/quartet/include/   a link to the public headers, in a folder that holds nothing else
#   lib/quartet/compare/   what `quartet compare` runs
#   share/doc/quartet/     the manual and the examples, once installed

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include ${PROJECT_BINARY_DIR}/lib/quartet/include)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/runtime/include/quartet ${PROJECT_BINARY_DIR}/include/quartet SYMBOLIC)
file(CREATE_LINK ../../../include/quartet ${PROJECT_BINARY_DIR}/lib/quartet/include/quartet SYMBOLIC)

include(CMakePackageConfigHelpers)
configure_file(cmake/QuartetConfig.cmake.in lib/cmake/Quartet/QuartetConfig.cmake @ONLY)
write_basic_package_version_file(lib/cmake/Quartet/QuartetConfigVersion.cmake COMPATIBILITY SameMajorVersion)
configure_file(cmake/quartet.pc.in lib/pkgconfig/quartet.pc @ONLY)
if(MPI_FOUND)
  configure_file(cmake/quartet-mpi.pc.in lib/pkgconfig/quartet-mpi.pc @ONLY)
  install(TARGETS quartet_ranks quartet_mpi quartet_mpi_shared ARCHIVE DESTINATION lib LIBRARY DESTINATION lib)
  add_dependencies(quartet-c++ quartet_ranks quartet_mpi_shared)
endif()

add_dependencies(quartet-c++ quartet_cuda)
install(TARGETS quartet quartet-c++ quartet-cc quartet_cuda quartet_matrix quartet_runtime quartet_shared
        RUNTIME DESTINATION bin ARCHIVE DESTINATION lib LIBRARY DESTINATION lib)
install(DIRECTORY runtime/include/quartet DESTINATION include)
install(DIRECTORY docs examples DESTINATION share/doc/quartet)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/quartet)
foreach(folder cmake pkgconfig quartet)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/${folder} DESTINATION lib)
endforeach()
