trefoil_tests(archive trefoil_archive pugixml::pugixml)
