# Writes build_facts.h. It runs at every build, so that the commit is never stale, and leaves an unchanged
# header alone.
execute_process(COMMAND git --git-dir=${SOURCE}/.git --work-tree=${SOURCE} describe --always --dirty --exclude=*
                OUTPUT_VARIABLE COMMIT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT COMMIT)
  set(COMMIT unknown)
endif()
set(text "#pragma once\n")
foreach(fact VERSION COMMIT BACK_ENDS COMPILER LIBRARIES)
  string(APPEND text "#define TREFOIL_${fact} \"${${fact}}\"\n")
endforeach()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "${text}")
