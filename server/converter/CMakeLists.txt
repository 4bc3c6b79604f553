add_executable(farframe-cad main.cpp)
target_link_libraries(farframe-cad PRIVATE farframe_worker farframe_brep)
# It lies as far from bin/farframe here as it does once installed.
set_target_properties(farframe-cad PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/farframe)
# It uses few of the libraries that the worker's code names.
target_link_options(farframe-cad PRIVATE LINKER:--as-needed)
add_dependencies(farframe farframe-cad)
