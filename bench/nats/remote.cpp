// Bare nats.c. Where a reply is awaited it writes at once, rather than after the library's 1 ms.

#include <nats/nats.h>

#include <cstring>

#include "posix/nats_server.hpp"
#include "workload.hpp"

namespace bench {
namespace {

constexpr Count kWindow = 20'000;
constexpr std::int64_t kPatienceMs = 60'000;

void check(natsStatus status) {
  if (status != NATS_OK) fail(natsStatus_GetText(status));
}

natsConnection* connect_to(const aids::NatsServer& server, bool writes_at_once) {
  natsOptions* options = nullptr;
  natsConnection* connection = nullptr;
  check(natsOptions_Create(&options));
  check(natsOptions_SetURL(options, server.url().c_str()));
  check(natsOptions_SetAllowReconnect(options, false));
  check(natsOptions_SetSendAsap(options, writes_at_once));
  check(natsOptions_UseGlobalMessageDelivery(options, true));
  check(natsConnection_Connect(&connection, options));
  natsOptions_Destroy(options);
  return connection;
}

Count take_number(natsMsg* message) {
  Count number = 0;
  std::memcpy(&number, natsMsg_GetData(message), sizeof number);
  natsMsg_Destroy(message);
  return number;
}

Count request(natsConnection* connection, const char* subject, Count number) {
  natsMsg* reply = nullptr;
  check(natsConnection_Request(&reply, connection, subject, &number, sizeof number, kPatienceMs));
  return take_number(reply);
}

void listen(natsConnection* connection, const char* subject, natsMsgHandler handler, void* state,
            bool is_grouped = false) {
  natsSubscription* subscription = nullptr;
  check(is_grouped
            ? natsConnection_QueueSubscribe(&subscription, connection, subject, "q", handler, state)
            : natsConnection_Subscribe(&subscription, connection, subject, handler, state));
  check(natsConnection_Flush(connection));
}

void add(natsConnection* connection, natsSubscription*, natsMsg* message, void* state) {
  Count& total = *static_cast<Count*>(state);
  if (const char* reply = natsMsg_GetReply(message)) {
    check(natsConnection_Publish(connection, reply, &total, sizeof total));
  }
  total += take_number(message);
}

void send(Arguments args) {
  const aids::NatsServer server{{}};
  natsConnection* near = connect_to(server, false);
  natsConnection* far = connect_to(server, true);
  std::vector<Count> totals(args["receivers"]);
  std::vector<std::string> names;
  for (Count& total : totals) {
    listen(far, names.emplace_back(std::to_string(names.size())).c_str(), add, &total,
           args["grouped"] != 0);
  }
  const Count count = args["count"];
  const Stopwatch stopwatch;
  Count total = 0;
  for (Count n = 0; n < count;) {
    for (const Count end = n + kWindow; n < end; ++n) {
      check(natsConnection_Publish(near, names[n % names.size()].c_str(), &n, sizeof n));
    }
    total = 0;
    for (const std::string& name : names) total += request(near, name.c_str(), 0);
  }
  stopwatch.report(total);
}

void answer(natsConnection* connection, natsSubscription*, natsMsg* message, void* state) {
  const Count in_flight = *static_cast<Count*>(state);
  const std::string reply = natsMsg_GetReply(message);
  const Count next = take_number(message) + 1;
  check(natsConnection_Publish(connection, reply.c_str(), &next, sizeof next));
  if (in_flight > 1 && next % in_flight == 0) check(natsConnection_Flush(connection));
}

void ask(Arguments args) {
  const aids::NatsServer server{{}};
  Count in_flight = args["in_flight"];
  natsConnection* near = connect_to(server, in_flight == 1);
  listen(connect_to(server, in_flight == 1), "next", answer, &in_flight);
  natsSubscription* replies = nullptr;
  check(natsConnection_SubscribeSync(&replies, near, "replies"));
  const Count count = args["count"];
  const Stopwatch stopwatch;
  Count sum = 0;
  for (Count n = 0; n < count;) {
    for (const Count end = n + in_flight; n < end; ++n) {
      check(natsConnection_PublishRequest(near, "next", "replies", &n, sizeof n));
    }
    if (in_flight > 1) check(natsConnection_Flush(near));
    for (Count left = in_flight; left > 0; --left) {
      natsMsg* reply = nullptr;
      check(natsSubscription_NextMsg(&reply, replies, kPatienceMs));
      sum += take_number(reply);
    }
  }
  stopwatch.report(sum);
}

const Workload send_workload{"remote_send", send};
const Workload ask_workload{"remote_ask", ask};

}  // namespace
}  // namespace bench
