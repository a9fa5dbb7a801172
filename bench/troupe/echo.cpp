#include "serving.hpp"

namespace bench::echo {
namespace {

troupe::Task<> app(Arguments) { return announce_and_wait(troupe::net::serve<Echo>("127.0.0.1:0")); }

const Workload workload{"echo", in_service<app>};

}  // namespace
}  // namespace bench::echo
