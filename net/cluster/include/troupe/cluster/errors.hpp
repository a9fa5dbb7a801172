#pragma once

#include "troupe/core/errors.hpp"

namespace troupe::cluster {

/// No actor has that name, so the message reached nobody.
class NobodyThere : public ActorGone {
 public:
  using ActorGone::ActorGone;
};

/// The remote handler threw, or its node could not read the message. A handler's `Refused` and an
/// actor's `ActorGone` keep their own types.
class RemoteError : public Error {
 public:
  using Error::Error;
};

/// NATS or JetStream cannot be reached or said no, or the send buffer is full.
class Unavailable : public Error {
 public:
  using Error::Error;
};

using troupe::NameTaken;

/// A name is empty or too long.
class BadName : public Error {
 public:
  using Error::Error;
};

/// Bytes from another node are not the message that they should be.
class Unreadable : public Error {
 public:
  using Error::Error;
};

}  // namespace troupe::cluster
