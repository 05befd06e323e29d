trefoil_tests(system trefoil_run trefoil_analysis ZLIB::ZLIB nlohmann_json::nlohmann_json)
add_dependencies(test_system trefoil)
target_compile_definitions(test_system PRIVATE TREFOIL_PROGRAM="$<TARGET_FILE:trefoil>")
