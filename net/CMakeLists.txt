troupe_library(net PUBLIC troupe::troupe USES openssl boost utfcpp)

# The headers of a feature that is left out say so, rather than leave it to the linker.
foreach(library openssl boost utfcpp)
  if(NOT library IN_LIST TROUPE_FEATURES)
    string(TOUPPER ${library} library)
    target_compile_definitions(troupe_net PUBLIC TROUPE_WITHOUT_${library})
  endif()
endforeach()
