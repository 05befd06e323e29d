trefoil_layer(config USES measure LIBRARIES yaml-cpp::yaml-cpp nlohmann_json::nlohmann_json)
