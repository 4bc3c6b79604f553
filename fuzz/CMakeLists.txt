option(FARFRAME_FUZZ "Link the fuzz targets with libFuzzer, which needs clang" OFF)

# Every test build compiles these, so that they keep up with the code.
file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(fuzz_support OBJECT ${support})
target_link_libraries(fuzz_support PUBLIC farframe_import farframe_protocol)
file(GLOB sources CONFIGURE_DEPENDS targets/*.cpp)
if(NOT FARFRAME_FUZZ)
  target_sources(fuzz_support PRIVATE ${sources})
  target_compile_options(fuzz_support PRIVATE -O0)
  return()
endif()

add_custom_target(fuzzers)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endforeach()

# No other build shares these objects through ccache, so the headers that most sources parse are parsed once.
target_precompile_headers(farframe_scene PRIVATE <algorithm> <functional> <map> <memory> <span> <unordered_map>
                          <fmt/format.h> <glm/glm.hpp>)
foreach(component geometry image import protocol)
  target_precompile_headers(farframe_${component} REUSE_FROM farframe_scene)
endforeach()
