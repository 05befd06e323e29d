trefoil_layer(base LIBRARIES spdlog::spdlog)
target_link_libraries(trefoil_base PUBLIC fmt::fmt)
