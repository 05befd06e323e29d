trefoil_layer(dirac USES gauge keys)

# The stencils spell out their vectors; GCC's own attempts on top of them cost a tenth of the speed.
file(GLOB stencils schur_*.kernels.cpp)
if(TREFOIL_KERNELS_APART)
  set_property(SOURCE ${stencils} APPEND PROPERTY COMPILE_OPTIONS -fno-tree-vectorize)
endif()
