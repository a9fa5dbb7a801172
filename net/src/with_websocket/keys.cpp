#include "with_websocket/keys.hpp"

#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <span>
#include <stdexcept>

namespace troupe::detail {
namespace {

void fill_randomly(void* bytes, int size) {
  if (RAND_bytes(static_cast<unsigned char*>(bytes), size) != 1) {
    throw std::runtime_error("OpenSSL has no random numbers for a WebSocket");
  }
}

std::string to_base64(std::span<const unsigned char> bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), bytes.data(),
                  static_cast<int>(bytes.size()));
  return text;
}

}  // namespace

FrameMask random_frame_mask() {
  // One call for each frame would cost more than the rest of sending it.
  thread_local std::array<FrameMask, 128> masks;
  thread_local std::size_t left = 0;
  if (left == 0) {
    fill_randomly(masks.data(), sizeof masks);
    left = masks.size();
  }
  return masks[--left];
}

std::string random_websocket_key() {
  std::array<unsigned char, 16> nonce{};
  fill_randomly(nonce.data(), sizeof nonce);
  return to_base64(nonce);
}

bool is_websocket_key(std::string_view key) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  return key.size() == 24 && key.ends_with("==") && key.find_first_not_of(digits) == 22;
}

std::string websocket_accept_for(std::string_view key) {
  const std::string salted = std::string{key} + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
  std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
  if (EVP_Digest(salted.data(), salted.size(), digest.data(), nullptr, EVP_sha1(), nullptr) != 1) {
    throw std::runtime_error("OpenSSL refuses SHA-1, which the WebSocket handshake needs");
  }
  return to_base64(digest);
}

}  // namespace troupe::detail
