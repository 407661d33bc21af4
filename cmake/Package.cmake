# `cpack` makes a Debian package of the installed tree.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME quartet)
set(CPACK_PACKAGE_CONTACT "Quartet maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "compiler for sparse loops in C and C++")
set(CPACK_PACKAGE_DESCRIPTION
  "Quartet translates loops marked with sparse directives into code for threads,\nMPI ranks or a device, and compares the variants on your matrices.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)

# The commands' own libraries are found from the executables. The front end also reads Clang's builtin headers and
# omp.h, and users' programs are compiled, and linked to what the matrix readers need.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(llvm ${LLVM_VERSION_MAJOR})
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libclang-common-${llvm}-dev, libomp-${llvm}-dev, g++, libarchive-dev, zlib1g-dev")
# For --mpi, for --offload, and for MATLAB's files.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libopenmpi-dev, openmpi-bin, clang-${llvm}, clang-tools-${llvm}, libmatio-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, pkgconf")

include(CPack)
