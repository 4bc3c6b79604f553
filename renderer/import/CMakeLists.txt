farframe_component(. USES geometry image PACKAGES assimp draco expat libisal libzip simdjson
                   LIBRARIES meshoptimizer::meshoptimizer)
