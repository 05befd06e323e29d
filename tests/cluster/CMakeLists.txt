trefoil_tests(cluster trefoil_lattice)

# With three ranks a direction's two neighbours differ; with four, two directions are split.
trefoil_tests_on_ranks(cluster 3 --gtest_filter=*Route*:Placement.*)
trefoil_tests_on_ranks(cluster 4 --gtest_filter=*EveryRoute*)
