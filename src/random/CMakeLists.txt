find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

trefoil_layer(random USES lattice)
target_include_directories(trefoil_random SYSTEM PUBLIC ${RANDOM123_INCLUDE_DIR})
