option(TREFOIL_FUZZ "Build the libFuzzer target fuzz_readers; needs Clang" OFF)
if(NOT TREFOIL_FUZZ)
  # Compiled all the same, so that it keeps up with the readers.
  add_library(fuzz_readers OBJECT readers.cpp)
  target_link_libraries(fuzz_readers PRIVATE trefoil_communication)
  return()
endif()

# Only the readers are compiled with the instrumentation. The input's terms and monitors come from the libraries.
set(src ${PROJECT_SOURCE_DIR}/src)
file(GLOB_RECURSE config_sources CONFIGURE_DEPENDS ${src}/config/*.cpp ${src}/keys/*.cpp)
list(FILTER config_sources EXCLUDE REGEX "/reference\\.cpp$")
set(io_sources block checksum file header ildg inspection labels lime lime_header milc nersc openqcd payload)
list(TRANSFORM io_sources REPLACE ".+" "${src}/io/\\0.cpp")

add_executable(fuzz_readers readers.cpp ${config_sources} ${io_sources})
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(fuzz_readers PRIVATE ${sanitizers} -g1 -D_GLIBCXX_ASSERTIONS)
target_link_options(fuzz_readers PRIVATE ${sanitizers})
target_include_directories(fuzz_readers PRIVATE ${src})
target_link_libraries(fuzz_readers PRIVATE trefoil_measure fmt::fmt yaml-cpp::yaml-cpp pugixml::pugixml ZLIB::ZLIB Boost::headers)
set_target_properties(fuzz_readers PROPERTIES UNITY_BUILD_BATCH_SIZE 0 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
