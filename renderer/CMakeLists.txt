find_package(embree REQUIRED)
find_package(GIF REQUIRED)
find_package(meshoptimizer REQUIRED)

farframe_component(scene USES base)
farframe_component(geometry USES scene LIBRARIES meshoptimizer::meshoptimizer)
farframe_component(image USES scene PACKAGES libisal libjpeg libtiff-4 libwebp libwebpmux OpenEXR spng stb vpx zlib
                   LIBRARIES GIF::GIF)
# Their inner loops are plain C++, which only this level turns into vectors.
set_source_files_properties(image/video/palette.cpp image/video/vp9.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
add_subdirectory(import)
farframe_component(plan USES geometry image)
farframe_component(cpu USES plan LIBRARIES embree)
farframe_component(gl USES plan LIBRARIES ${CMAKE_DL_LIBS})
farframe_embed_table(farframe_gl shading ${CMAKE_CURRENT_SOURCE_DIR}/shading glsl)
farframe_embed_table(farframe_gl gl_shaders ${CMAKE_CURRENT_SOURCE_DIR}/gl/shaders glsl)
