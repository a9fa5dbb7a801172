troupe_library(core PUBLIC troupe::timers fmt::fmt Threads::Threads USES concurrentqueue liburing)
