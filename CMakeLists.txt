cmake_minimum_required(VERSION 3.22)
project(trefoil VERSION 0.2.0 LANGUAGES C CXX)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(cmake/Options.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

# In the order of the architecture: each layer may use those before it.
foreach(layer base keys profile device communication lattice random io gauge dirac solvers hmc measure config results
              analysis archive run tune bench)
  add_subdirectory(src/${layer})
endforeach()
add_subdirectory(app)
include(cmake/Install.cmake)

if(TREFOIL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
