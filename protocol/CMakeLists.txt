find_package(simdjson REQUIRED)

farframe_component(. USES scene LIBRARIES simdjson::simdjson)
farframe_embed(farframe_protocol schema scene.json)
