find_package(yaml-cpp REQUIRED)
find_package(nlohmann_json REQUIRED)
# yaml-cpp put its target in a namespace with version 0.8.
if(NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

trefoil_layer(config USES measure LIBRARIES yaml-cpp::yaml-cpp nlohmann_json::nlohmann_json)
