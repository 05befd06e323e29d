# cmake --install and the CPack archive. No installed file names the prefix, so the tree can be moved.

include(GNUInstallDirs)
set(data ${CMAKE_INSTALL_DATADIR}/trefoil)

# Libraries from modules are found again without the modules loaded.
set_target_properties(trefoil PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS trefoil)
install(DIRECTORY configs scripts/slurm DESTINATION ${data} USE_SOURCE_PERMISSIONS PATTERN build EXCLUDE)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md LICENSE CITATION.cff DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME trefoil-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
include(CPack)
