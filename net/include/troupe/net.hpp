#pragma once

#include "troupe/net/broadcast.hpp"
#include "troupe/net/connect.hpp"
#include "troupe/net/connection.hpp"
#include "troupe/net/server.hpp"
#include "troupe/net/signals.hpp"
#include "troupe/net/traffic.hpp"
#include "troupe/net/udp.hpp"
#include "troupe/troupe.hpp"
