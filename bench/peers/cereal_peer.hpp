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

// A binary archive in an ostringstream, compressed in one call unless there is no compressor. The archive is never
// copied, in either direction.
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
    if (compressor_) return compressor_->compress(stream.view());
    plain_ = std::move(stream).str();
    return plain_.size();
  }

  void load() override {
    BorrowedBuffer buffer(compressor_ ? compressor_->decompress() : std::span<char>(plain_));
    std::istream stream(&buffer);
    cereal::BinaryInputArchive archive(stream);
    this->read_from(archive);
  }

 private:
  struct BorrowedBuffer : std::streambuf {
    explicit BorrowedBuffer(std::span<char> bytes) { setg(bytes.data(), bytes.data(), bytes.data() + bytes.size()); }
  };

  std::unique_ptr<Compressor> compressor_;
  std::string plain_;
};

}  // namespace bench
