add_library(reference STATIC dirac.cpp fields.cpp matrix.cpp transfer.cpp)
target_link_libraries(reference PUBLIC test_support trefoil_lattice)
add_subdirectory(tests)
