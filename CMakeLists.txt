cmake_minimum_required(VERSION 3.25)
project(farframe VERSION 0.2.0 DESCRIPTION "Remote rendering service" LANGUAGES C CXX)

option(BUILD_TESTING "Build the unit tests" ON)
# Off unless asked for, so that a newer compiler's new warnings stop nobody's build.
option(FARFRAME_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)

add_compile_options(-Wall -Wextra $<$<BOOL:${FARFRAME_WERROR}>:-Werror> -Wno-missing-field-initializers
                    -fstack-protector-strong -fno-math-errno
                    # Fused multiply-adds would round differently from one processor to the next.
                    -ffp-contract=off)

find_package(PkgConfig REQUIRED)
include(cmake/components.cmake)

add_subdirectory(base)
add_subdirectory(renderer)
add_subdirectory(protocol)
add_subdirectory(server)
add_subdirectory(cli)
add_subdirectory(renderer/brep)
add_subdirectory(server/converter)
add_subdirectory(packaging)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(fuzz)
endif()
