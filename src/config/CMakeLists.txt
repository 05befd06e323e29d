trefoil_layer(config USES measure LIBRARIES nlohmann_json::nlohmann_json)
