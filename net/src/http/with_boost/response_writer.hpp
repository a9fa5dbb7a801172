#pragma once

#include "troupe/net/http/response.hpp"

namespace troupe::detail {

/// What the request means for the form of its response.
struct ResponseForm {
  bool is_head = false;
  bool keeps_alive = false;
  bool is_http_1_0 = false;
};

void write_response(net::Connection& peer, const net::http::Response& response, ResponseForm form);

}  // namespace troupe::detail
