trefoil_layer(analysis USES results LIBRARIES pugixml::pugixml nlohmann_json::nlohmann_json Boost::headers Eigen3::Eigen)
