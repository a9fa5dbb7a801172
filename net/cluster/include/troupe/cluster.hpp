#pragma once

// Actors across machines, on NATS. See docs/cluster.md.

#include "troupe/cluster/errors.hpp"
#include "troupe/cluster/lease.hpp"
#include "troupe/cluster/message.hpp"
#include "troupe/cluster/node.hpp"
#include "troupe/cluster/remote.hpp"
#include "troupe/cluster/stream.hpp"
#include "troupe/cluster/topic.hpp"
#include "troupe/troupe.hpp"
