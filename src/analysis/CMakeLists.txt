trefoil_layer(analysis USES run LIBRARIES pugixml::pugixml)
