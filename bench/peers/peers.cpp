#include "peers/peers.hpp"

#include "peers/array_peer.hpp"
#include "peers/cereal_peer.hpp"
#include "peers/raw_peer.hpp"
#include "workload/components.hpp"

// In cereal's namespace, so that ecsnap cannot take these for keyed serializers.
namespace cereal {

template <class Archive>
void serialize(Archive& archive, workload::Position& value) {
  archive(value.x, value.y, value.z);
}

template <class Archive>
void serialize(Archive& archive, workload::Rotation& value) {
  archive(value.x, value.y, value.z, value.w);
}

template <class Archive>
void serialize(Archive& archive, workload::Velocity& value) {
  archive(value.x, value.y, value.z);
}

template <class Archive>
void serialize(Archive& archive, workload::Health& value) {
  archive(value.hp, value.max, value.regenerates);
}

template <class Archive>
void serialize(Archive& archive, workload::Target<entt::entity>& value) {
  archive(value.entity);
}

template <class Archive>
void serialize(Archive& archive, workload::Label& value) {
  archive(value.text);
}

template <class Archive>
void serialize(Archive& archive, workload::Item& value) {
  archive(value.id, value.count);
}

template <class Archive>
void serialize(Archive& archive, workload::Inventory& value) {
  archive(value.items);
}

}  // namespace cereal

namespace bench {

std::unique_ptr<Contender> make_workload_peer(Peer peer, const entt::registry& source) {
  using Components = workload::Components<entt::registry>;
  if (peer == Peer::arrays) return std::make_unique<ArrayPeer<Components>>(source);
  if (peer == Peer::raw || peer == Peer::raw_ring)
    return std::make_unique<RawPeer<Components>>(source, peer == Peer::raw ? 1 : 9);
  if (peer == Peer::cereal) return std::make_unique<CerealPeer<Components>>(source, nullptr);
  return std::make_unique<CerealPeer<Components>>(source,
                                                  peer == Peer::lz4 ? make_lz4_compressor() : make_zstd_compressor(3));
}

}  // namespace bench
