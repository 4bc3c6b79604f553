# Open CASCADE's own CMake package needs the headers of its viewer and of all that the viewer uses.
find_path(OCCT_INCLUDE_DIR Standard_Version.hxx PATH_SUFFIXES opencascade REQUIRED)
set(libraries "")
# From version 7.8, TKIGES is TKDEIGES.
foreach(names TKDEIGES|TKIGES TKXSBase TKMesh TKShHealing TKTopAlgo TKGeomAlgo TKBRep TKGeomBase TKG3d TKG2d TKMath TKernel)
  string(REPLACE | ";" names ${names})
  list(GET names 0 name)
  find_library(OCCT_${name} NAMES ${names} REQUIRED)
  list(APPEND libraries ${OCCT_${name}})
endforeach()

farframe_component(. USES import LIBRARIES ${libraries})
target_include_directories(farframe_brep SYSTEM PRIVATE ${OCCT_INCLUDE_DIR})
