troupe_library(cluster PUBLIC troupe::net USES nats msgpack json)
target_compile_definitions(troupe_cluster PRIVATE MSGPACK_NO_BOOST)
