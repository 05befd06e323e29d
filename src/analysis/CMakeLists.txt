find_package(pugixml REQUIRED)

trefoil_layer(analysis USES run LIBRARIES pugixml::pugixml)
