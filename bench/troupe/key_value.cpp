// The key-value sample itself. Its headers come first, so that they stay out of the namespace.
#include <array>
#include <charconv>
#include <cstdio>
#include <troupe/net.hpp>
#include <unordered_map>
#include <vector>

#include "serving.hpp"

namespace bench::key_value {

#include "../../samples/key_value.cpp"

namespace {

troupe::Task<> serve(Arguments) { return announce_and_wait(serve_keys("127.0.0.1:0")); }

const Workload workload{"key_value", in_service<serve>};

}  // namespace
}  // namespace bench::key_value
