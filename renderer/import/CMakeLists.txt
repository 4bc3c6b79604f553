farframe_component(. USES scene image PACKAGES assimp draco expat libisal libzip simdjson
                   LIBRARIES meshoptimizer::meshoptimizer)
