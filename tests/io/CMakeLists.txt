trefoil_tests(io trefoil_io)
