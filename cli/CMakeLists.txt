find_package(CLI11 REQUIRED)

farframe_component(. USES api worker LIBRARIES CLI11::CLI11)
farframe_embed(farframe_cli thumbnails sheet.*)

add_executable(farframe main.cpp)
target_link_libraries(farframe PRIVATE farframe_cli)
# Cached pictures are keyed by it.
target_link_options(farframe PRIVATE LINKER:--build-id)
