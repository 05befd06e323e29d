add_library(reference STATIC dirac.cpp fields.cpp matrix.cpp)
target_link_libraries(reference PUBLIC test_support)
add_subdirectory(tests)
