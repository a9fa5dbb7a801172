#include "with_cluster/ledger.hpp"

#include <utility>

namespace chat {

std::vector<Message> messages_in(Ledger::Entries entries) {
  std::vector<Message> messages;
  for (auto& [entry, batch] : entries) {
    Sequence sequence = last_sequence_in(entry) - std::ssize(batch.lines);
    for (auto& [time, nick, text] : batch.lines) {
      messages.push_back({++sequence, time, std::move(nick), std::move(text)});
    }
  }
  return messages;
}

troupe::Task<troupe::cluster::Node> connect_to_nats(const NatsSettings& nats) {
  return troupe::cluster::Node::connect({.url = nats.url,
                                         .cluster = nats.cluster,
                                         .user = nats.user,
                                         .password = nats.password,
                                         .credentials_file = nats.credentials_file,
                                         .ca_file = nats.ca_file,
                                         .certificate_file = nats.cert_file,
                                         .key_file = nats.key_file,
                                         .lease_time = nats.lease_time,
                                         .replicas = nats.replicas});
}

troupe::Task<Ledger> open_ledger(troupe::cluster::Node node, const Settings& settings) {
  troupe::cluster::Retention retention;
  if (settings.retention) retention.max_age = *settings.retention;
  return Ledger::open(std::move(node), "history", retention);
}

}  // namespace chat
