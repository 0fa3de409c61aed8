#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <optional>
#include <random>
#include <span>
#include <system_error>
#include <vector>

/// A UDP socket on the loopback interface, which drops a fifth of what it is given. A failure throws.
class LossySocket {
 public:
  struct Datagram {
    std::uint16_t port;
    std::vector<std::byte> bytes;
  };

  explicit LossySocket(unsigned seed) : chance_(seed), descriptor_(::socket(AF_INET, SOCK_DGRAM, 0)) {
    sockaddr_in own = address_of(0);
    socklen_t size = sizeof own;
    if (descriptor_ < 0 || ::bind(descriptor_, generic(own), size) != 0 ||
        ::getsockname(descriptor_, generic(own), &size) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot open a socket");
    }
    port_ = ntohs(own.sin_port);
  }
  LossySocket(const LossySocket&) = delete;
  LossySocket& operator=(const LossySocket&) = delete;
  ~LossySocket() { ::close(descriptor_); }

  [[nodiscard]] std::uint16_t port() const noexcept { return port_; }

  void send(std::uint16_t to_port, std::span<const std::byte> bytes) {
    bytes_sent += bytes.size();
    sockaddr_in to = address_of(to_port);
    if (chance_() % 5 != 0 && ::sendto(descriptor_, bytes.data(), bytes.size(), 0, generic(to), sizeof to) < 0)
      throw std::system_error(errno, std::generic_category(), "cannot send");
  }

  /// Gives nothing if no datagram is waiting.
  [[nodiscard]] std::optional<Datagram> receive() const {
    std::vector<std::byte> bytes(2048);
    sockaddr_in from{};
    socklen_t size = sizeof from;
    const ssize_t got = ::recvfrom(descriptor_, bytes.data(), bytes.size(), MSG_DONTWAIT, generic(from), &size);
    if (got < 0) return std::nullopt;
    bytes.resize(static_cast<std::size_t>(got));
    return Datagram{ntohs(from.sin_port), std::move(bytes)};
  }

  std::size_t bytes_sent = 0;

 private:
  static sockaddr_in address_of(std::uint16_t its_port) noexcept {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_port = htons(its_port);
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return address;
  }
  static sockaddr* generic(sockaddr_in& address) noexcept { return reinterpret_cast<sockaddr*>(&address); }

  std::mt19937 chance_;
  int descriptor_;
  std::uint16_t port_ = 0;
};
