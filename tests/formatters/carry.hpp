// Takes one value through a file.
#pragma once

#include "support/test.hpp"

namespace ecsnap::test {

/// Saves a `T` in the keyed form.
template <class T>
struct AsKeyed {
  T value;
  void serialize(Serializer& s) { s("value", value); }
};

template <class T>
Result<std::vector<std::byte>> file_of(T value, Snapshotter snap = {}) {
  snap.components().add<T>("value");
  World world;
  world.add(world.create(), std::move(value));
  MemoryBackend out;
  return snap.save(world, out, {.codec = Codec::none}).map([&](const auto&) {
    return std::vector<std::byte>(out.bytes().begin(), out.bytes().end());
  });
}

template <class T>
Result<T> value_of(const std::vector<std::byte>& file, Snapshotter snap = {}) {
  snap.components().add<T>("value");
  World world;
  if (const auto loaded = snap.load(world, MemoryBackend{std::span(file)}); !loaded) return failure(loaded.error());
  return std::move(*world.get<T>(Entity{0, 0}));
}

template <class T>
T carried(T value) {
  return must(value_of<T>(must(file_of(std::move(value)))));
}

template <class T>
std::string schema_of() {
  return must(type_info<T>().schema()).text();
}

}  // namespace ecsnap::test
