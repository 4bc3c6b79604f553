find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS url)
find_package(spdlog REQUIRED)

farframe_component(worker USES protocol import cpu gl PACKAGES libseccomp)
farframe_component(loop USES protocol LIBRARIES Boost::headers)
farframe_component(pool USES loop LIBRARIES spdlog::spdlog)
farframe_component(store USES loop PACKAGES libcrypto libisal LIBRARIES spdlog::spdlog)
farframe_component(batch USES protocol pool store PACKAGES libnats)
farframe_component(net USES loop LIBRARIES Boost::url)
farframe_component(api USES protocol net pool store batch PACKAGES prometheus-cpp-core)
farframe_embed_table(farframe_api web_client ${PROJECT_SOURCE_DIR}/web_client html css js svg)
# Each script at the top of web_client is served as one small file with all that it imports. The table above has CMake
# run again when a module changes.
file(GLOB web_entries ${PROJECT_SOURCE_DIR}/web_client/*.js)
find_program(ESBUILD esbuild REQUIRED)
execute_process(
  COMMAND ${ESBUILD} ${web_entries} --bundle --minify --format=esm --target=es2022 --log-level=warning
          --outdir=${CMAKE_CURRENT_BINARY_DIR}/web_bundles
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/web_client COMMAND_ERROR_IS_FATAL ANY)
farframe_embed_table(farframe_api web_bundles ${CMAKE_CURRENT_BINARY_DIR}/web_bundles js)
farframe_embed_table(farframe_api examples ${PROJECT_SOURCE_DIR}/examples json)
farframe_embed(farframe_api api/routes openapi.json)
target_compile_definitions(farframe_api PUBLIC FARFRAME_VERSION="${PROJECT_VERSION}")
