trefoil_layer(analysis USES results LIBRARIES pugixml::pugixml)
