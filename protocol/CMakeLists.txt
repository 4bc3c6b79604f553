find_package(simdjson REQUIRED)

farframe_component(. USES scene LIBRARIES simdjson::simdjson)
