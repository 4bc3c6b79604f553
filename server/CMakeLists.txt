find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS url)
find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)

add_compile_definitions(FARFRAME_VERSION="${PROJECT_VERSION}")

farframe_component(worker USES protocol import draw PACKAGES libseccomp)
farframe_component(pool USES protocol LIBRARIES Boost::headers spdlog::spdlog)
farframe_component(store USES protocol PACKAGES libcrypto libisal LIBRARIES spdlog::spdlog)
farframe_component(batch USES protocol pool store PACKAGES libnats)
farframe_component(net LIBRARIES Boost::url)
farframe_component(api USES protocol net pool store batch PACKAGES prometheus-cpp-core)
farframe_embed_table(farframe_api web_client ${PROJECT_SOURCE_DIR}/web_client html css js svg)
farframe_embed_table(farframe_api sign_in ${PROJECT_SOURCE_DIR}/web_client/sign-in html css js)
farframe_embed_table(farframe_api examples ${PROJECT_SOURCE_DIR}/examples json)
farframe_embed(farframe_api api openapi.json)
farframe_component(cli USES api worker LIBRARIES CLI11::CLI11)
farframe_embed(farframe_cli cli/thumbnails sheet.*)

add_executable(farframe main.cpp)
target_link_libraries(farframe PRIVATE farframe_cli)
# Cached pictures are keyed by it.
target_link_options(farframe PRIVATE LINKER:--build-id)
