file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(trefoil ${sources})
target_link_libraries(trefoil PRIVATE trefoil_tune trefoil_bench trefoil_archive CLI11::CLI11 nlohmann_json::nlohmann_json)
set_target_properties(trefoil PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)
