troupe_library(timers)
