trefoil_layer(tune USES analysis run LIBRARIES nlohmann_json::nlohmann_json Eigen3::Eigen)
