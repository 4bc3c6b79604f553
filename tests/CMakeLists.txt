find_package(GTest REQUIRED)

# Tests are compiled without optimisation, which halves their build time. The code under test keeps it.
add_compile_options(-O0)

# farframe_test(NAME FOLDER COMPONENTS...) makes the program test_NAME from the sources under FOLDER.
function(farframe_test name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${name} ${sources})
  list(TRANSFORM ARGN PREPEND farframe_)
  target_link_libraries(test_${name} PRIVATE ${ARGN} GTest::gmock_main)
  add_test(NAME ${name} COMMAND test_${name} --gtest_brief=1)
endfunction()

farframe_test(base base base)
farframe_test(import renderer/import import)
farframe_test(scene renderer/scene geometry)
farframe_test(image renderer/image image)
farframe_test(geometry renderer/geometry geometry)
farframe_test(cpu renderer/cpu cpu)
farframe_test(gl renderer/gl gl cpu)
farframe_test(protocol protocol protocol)
farframe_test(pool server/pool pool)
farframe_test(loop server/loop loop)
farframe_test(api server/api api)
farframe_test(store server/store store)
target_link_libraries(test_store PRIVATE PkgConfig::pkg_libzip)
farframe_test(batch server/batch batch worker)
