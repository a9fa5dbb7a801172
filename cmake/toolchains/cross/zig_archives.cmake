# The host's ar and ranlib do not know Mach-O.
set(CMAKE_CXX_CREATE_STATIC_LIBRARY "${zig} ar rcs <TARGET> <OBJECTS>")
