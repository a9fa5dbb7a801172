troupe_library(net PUBLIC troupe::troupe USES openssl boost utfcpp)
