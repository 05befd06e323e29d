# Only Boost's headers are used, and not every installation has its CMake package. Defines Boost::headers.

find_path(BoostHeaders_INCLUDE_DIR boost/version.hpp HINTS ENV BOOST_ROOT PATH_SUFFIXES include)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(BoostHeaders REQUIRED_VARS BoostHeaders_INCLUDE_DIR)
if(BoostHeaders_FOUND AND NOT TARGET Boost::headers)
  add_library(Boost::headers INTERFACE IMPORTED)
  target_include_directories(Boost::headers INTERFACE ${BoostHeaders_INCLUDE_DIR})
  file(STRINGS ${BoostHeaders_INCLUDE_DIR}/boost/version.hpp Boost_VERSION REGEX "define BOOST_LIB_VERSION")
  string(REGEX REPLACE ".*\"([0-9]+)_([0-9]+).*" "\\1.\\2" Boost_VERSION "${Boost_VERSION}")
endif()
