troupe_library(sim PUBLIC troupe::net)
