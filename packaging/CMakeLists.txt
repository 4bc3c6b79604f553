include(GNUInstallDirs)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME main)
install(TARGETS farframe)
# The program looks for it here, relative to its own folder.
install(TARGETS farframe-cad DESTINATION libexec/farframe COMPONENT cad)
install(FILES farframe.service DESTINATION lib/systemd/system)
install(FILES farframe.thumbnailer DESTINATION ${CMAKE_INSTALL_DATADIR}/thumbnailers)
install(FILES mime-types.xml RENAME farframe.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages)
install(FILES ../README.md TYPE DOC)
install(DIRECTORY ../docs ../examples TYPE DOC PATTERN __pycache__ EXCLUDE)

# The page is written from the program's own help, and only when it is installed.
set(man_page ${CMAKE_CURRENT_BINARY_DIR}/farframe.1)
install(CODE "include(\"${CMAKE_CURRENT_SOURCE_DIR}/man_page.cmake\")
              write_man_page(\"$<TARGET_FILE:farframe>\" \"${man_page}\")")
install(FILES ${man_page}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "Farframe's developers" CACHE STRING "The package's Maintainer field")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL main cad)
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME farframe)
set(CPACK_DEBIAN_CAD_PACKAGE_NAME farframe-cad)
set(CPACK_DEBIAN_CAD_PACKAGE_DEPENDS "farframe (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_CAD_DESCRIPTION "The module that reads STEP, IGES, BREP and FreeCAD files.")
set(CPACK_DEBIAN_MAIN_DESCRIPTION "Turns 3D scenes and model files into pictures, over HTTP or from the command
line, with no display and no GPU. It includes a viewer for the browser and a
thumbnailer for file managers.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Libraries that are loaded with dlopen, which dpkg-shlibdeps can't see. The image can leave out those for GL.
set(CPACK_DEBIAN_MAIN_PACKAGE_RECOMMENDS
    "farframe-cad, libegl1, libegl-mesa0, libgl1-mesa-dri, libosmesa6, libcurl4, ca-certificates")
set(CPACK_DEBIAN_MAIN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/postinst ${CMAKE_CURRENT_SOURCE_DIR}/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
