trefoil_layer(archive USES config io LIBRARIES pugixml::pugixml Boost::headers)
