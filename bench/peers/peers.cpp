#include "peers/peers.hpp"

#include "peers/cereal_peer.hpp"
#include "peers/raw_peer.hpp"
#include "stations/station.hpp"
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

template <class Archive>
void serialize(Archive& archive, stations::Transform& value) {
  archive(value.x, value.y, value.rot, value.anchored);
}

template <class Archive>
void serialize(Archive& archive, stations::Prototype& value) {
  archive(value.id);
}

template <class Archive>
void serialize(Archive& archive, stations::Parent<entt::entity>& value) {
  archive(value.entity);
}

}  // namespace cereal

namespace bench {
namespace {

template <class Components>
std::unique_ptr<Contender> make_peer(Peer peer, const entt::registry& source) {
  if (peer == Peer::raw) return std::make_unique<RawPeer<Components>>(source);
  if (peer == Peer::cereal) return std::make_unique<CerealPeer<Components>>(source, nullptr);
  return std::make_unique<CerealPeer<Components>>(source,
                                                  peer == Peer::lz4 ? make_lz4_compressor() : make_zstd_compressor(3));
}

}  // namespace

std::unique_ptr<Contender> make_workload_peer(Peer peer, const entt::registry& source) {
  return make_peer<workload::Components<entt::registry>>(peer, source);
}

std::unique_ptr<Contender> make_station_peer(Peer peer, const entt::registry& source) {
  return make_peer<stations::Components<entt::registry>>(peer, source);
}

}  // namespace bench
