find_package(fmt REQUIRED)
find_package(TBB REQUIRED)

farframe_component(scene LIBRARIES fmt::fmt TBB::tbb)
farframe_component(image USES scene PACKAGES libisal libturbojpeg libwebp spng stb zlib)
add_subdirectory(import)
