#pragma once

#include <ecsnap/ecsnap.hpp>

#include "peers/peers.hpp"

namespace bench {

// A codec of ours and the peer that it is measured against.
struct Pairing {
  const char* name;
  ecsnap::Codec codec;
  Peer peer;

  ecsnap::SaveOptions save_options() const {
    ecsnap::SaveOptions options;
    options.codec = codec;
    return options;
  }
};

inline constexpr Pairing raw_pairing{"none", ecsnap::Codec::none, Peer::raw};
inline constexpr Pairing arrays_pairing{"none", ecsnap::Codec::none, Peer::arrays};
inline constexpr Pairing lz4_pairing{"lz4", ecsnap::Codec::lz4, Peer::lz4};
inline constexpr Pairing zstd_pairing{"zstd", ecsnap::Codec::zstd, Peer::zstd};

inline constexpr const char* pairings_legend =
    "Peers: whole arrays in FlatBuffers (none), cereal and LZ4 (lz4), cereal and zstd 3 (zstd).";

}  // namespace bench
