trefoil_layer(random USES lattice)
target_link_libraries(trefoil_random PUBLIC Random123::Random123)
