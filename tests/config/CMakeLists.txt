trefoil_tests(config trefoil_run)
target_compile_definitions(test_config PRIVATE TREFOIL_SOURCE="${PROJECT_SOURCE_DIR}")
