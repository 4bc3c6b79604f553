find_package(simdjson REQUIRED)

farframe_component(. USES geometry LIBRARIES simdjson::simdjson)
farframe_embed(farframe_protocol schema scene.json)
