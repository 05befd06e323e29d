option(TREFOIL_CLIME "Frame LIME records with c-lime, if it is found" ON)

trefoil_layer(io USES lattice LIBRARIES ZLIB::ZLIB pugixml::pugixml Boost::headers HDF5::HDF5)
set(libraries "HDF5 ${HDF5_VERSION}" "zlib ${ZLIB_VERSION_STRING}" "pugixml ${pugixml_VERSION}"
              "Boost ${Boost_VERSION}")

if(TREFOIL_MPI)
  target_link_libraries(trefoil_io PRIVATE MPI::MPI_CXX)
endif()

# c-lime is usually installed by autotools, without a CMake package.
find_library(CLIME_LIBRARY lime)
find_path(CLIME_INCLUDE_DIR lime.h)
if(TREFOIL_CLIME AND CLIME_LIBRARY AND CLIME_INCLUDE_DIR)
  message(STATUS "Framing LIME records with ${CLIME_LIBRARY}")
  set_source_files_properties(lime_header.cpp PROPERTIES COMPILE_DEFINITIONS TREFOIL_CLIME)
  target_include_directories(trefoil_io SYSTEM PRIVATE ${CLIME_INCLUDE_DIR})
  target_link_libraries(trefoil_io PRIVATE ${CLIME_LIBRARY})
  list(APPEND libraries c-lime)
else()
  list(APPEND libraries "built-in LIME framing")
endif()
set(TREFOIL_IO_LIBRARIES ${libraries} PARENT_SCOPE)
