trefoil_layer(keys USES base LIBRARIES yaml-cpp::yaml-cpp)
