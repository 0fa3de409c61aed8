// The floor for an EnTT snapshot: an archive that is a bare pointer and memcpy, and checks nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <vector>

#include "peers/snapshot_peer.hpp"

namespace bench {

// A component is either trivially copyable, or wraps one string or vector of such values.
template <class Sink>
struct RawWriter {
  Sink sink;

  template <class T>
  void operator()(const T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      sink.put(&value, sizeof value);
    } else {
      const auto& [sequence] = value;
      (*this)(static_cast<std::uint32_t>(sequence.size()));
      if (!sequence.empty()) sink.put(sequence.data(), sequence.size() * sizeof sequence[0]);
    }
  }
};

struct CountingSink {
  std::size_t total = 0;

  void put(const void*, std::size_t size) { total += size; }
};

struct CopyingSink {
  std::byte* cursor;

  void put(const void* data, std::size_t size) {
    std::memcpy(cursor, data, size);
    cursor += size;
  }
};

struct RawReader {
  const std::byte* cursor;

  template <class T>
  void operator()(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      take(&value, sizeof value);
    } else {
      auto& [sequence] = value;
      std::uint32_t count = 0;
      (*this)(count);
      sequence.resize(count);
      if (count != 0) take(sequence.data(), count * sizeof sequence[0]);
    }
  }

  void take(void* data, std::size_t size) {
    std::memcpy(data, cursor, size);
    cursor += size;
  }
};

template <class Components>
class RawPeer final : public SnapshotPeer<Components> {
 public:
  RawPeer(const entt::registry& source, std::size_t buffers) : SnapshotPeer<Components>(source), ring_(buffers) {
    RawWriter<CountingSink> counter;
    this->write_to(counter);
    for (std::vector<std::byte>& buffer : ring_) buffer.resize(counter.sink.total);
  }

  // Both are flattened, so that the cursor stays in a register and no call is made for each row.
  [[gnu::flatten]] std::size_t save() override {
    last_ = (last_ + 1) % ring_.size();
    RawWriter<CopyingSink> writer{{ring_[last_].data()}};
    this->write_to(writer);
    return ring_[last_].size();
  }

  [[gnu::flatten]] void load() override {
    RawReader reader{ring_[last_].data()};
    this->read_from(reader);
  }

 private:
  std::vector<std::vector<std::byte>> ring_;
  std::size_t last_ = 0;
};

}  // namespace bench
