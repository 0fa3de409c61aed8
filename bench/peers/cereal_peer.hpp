#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <istream>
#include <memory>
#include <span>
#include <sstream>
#include <utility>

#include "peers/compressor.hpp"
#include "peers/snapshot_peer.hpp"

namespace bench {

// A binary archive in an ostringstream, compressed in one call. The archive is never copied, in either direction.
template <class Components>
class CerealPeer final : public SnapshotPeer<Components> {
 public:
  CerealPeer(const entt::registry& source, std::unique_ptr<Compressor> compressor)
      : SnapshotPeer<Components>(source), compressor_(std::move(compressor)) {}

  std::size_t save() override {
    std::ostringstream stream;
    {
      cereal::BinaryOutputArchive archive(stream);
      this->write_to(archive);
    }
    return compressor_->compress(stream.view());
  }

  void load() override {
    BorrowedBuffer buffer(compressor_->decompress());
    std::istream stream(&buffer);
    cereal::BinaryInputArchive archive(stream);
    this->read_from(archive);
  }

 private:
  struct BorrowedBuffer : std::streambuf {
    explicit BorrowedBuffer(std::span<char> bytes) { setg(bytes.data(), bytes.data(), bytes.data() + bytes.size()); }
  };

  std::unique_ptr<Compressor> compressor_;
};

}  // namespace bench
