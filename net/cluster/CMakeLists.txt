troupe_library(cluster PUBLIC troupe::net troupe_needs::msgpack USES nats)
target_compile_definitions(troupe_cluster PUBLIC MSGPACK_NO_BOOST)
