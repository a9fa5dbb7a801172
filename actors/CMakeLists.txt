troupe_library(actors EXPORT troupe PUBLIC troupe::core)
