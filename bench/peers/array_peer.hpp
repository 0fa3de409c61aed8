// The fastest save that a user could write: FlatBuffers, with one array of ids and one of values for each pool.
#pragma once

#include <flatbuffers/flatbuffers.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <stdexcept>

#include "contender.hpp"
#include "registry_access.hpp"

namespace bench {

template <class Components>
class ArrayPeer;

// A component is either trivially copyable, or wraps one string or vector of such values. The tables are:
//
//     table Pool  { ids: [uint]; values: [ubyte]; lengths: [uint]; }
//     table World { entities: [uint]; live: uint; pools: [Pool]; }
template <class... Components>
class ArrayPeer<workload::TypeList<Components...>> final : public Contender {
 public:
  explicit ArrayPeer(const entt::registry& source) : source_(source) {}

  [[gnu::flatten]] std::size_t save() override {
    builder_.Clear();
    const std::array pools = {save_pool<Components>()...};
    const auto pool_list = builder_.CreateVector(pools.data(), pools.size());
    const auto& entities = *source_.storage<entt::entity>();
    const auto ids = save_ids(entities);
    const flatbuffers::uoffset_t start = builder_.StartTable();
    builder_.AddOffset(first_field, ids);
    builder_.AddElement<std::uint32_t>(second_field, static_cast<std::uint32_t>(entities.free_list()), 0);
    builder_.AddOffset(third_field, pool_list);
    builder_.Finish(flatbuffers::Offset<Table>(builder_.EndTable(start)));
    return builder_.GetSize();
  }

  [[gnu::flatten]] void load() override {
    flatbuffers::Verifier verifier(builder_.GetBufferPointer(), builder_.GetSize());
    require(verifier.VerifyOffset(0) != 0);
    const Table& world = *flatbuffers::GetRoot<Table>(builder_.GetBufferPointer());
    require(world.VerifyTableStart(verifier) && world.VerifyField<std::uint32_t>(verifier, second_field, 4));
    const Numbers& ids = verified<std::uint32_t>(verifier, world, first_field);
    const auto& pools = verified<flatbuffers::Offset<Table>>(verifier, world, third_field);
    require(pools.size() == sizeof...(Components));

    auto& entities = loaded_.emplace().storage<entt::entity>();
    entities.reserve(ids.size());
    for (const std::uint32_t id : ids) entities.generate(entt::entity{id});
    entities.free_list(world.GetField<std::uint32_t>(second_field, 0));
    flatbuffers::uoffset_t next = 0;
    (load_pool(loaded_->storage<Components>(), verifier, *pools[next++]), ...);
  }

  std::string difference() const override {
    return workload::first_difference(source_, *loaded_, workload::TypeList<Components...>{});
  }
  void discard() override { loaded_.reset(); }

 private:
  using Table = flatbuffers::Table;
  using Numbers = flatbuffers::Vector<std::uint32_t>;
  using Bytes = flatbuffers::Vector<std::uint8_t>;
  static constexpr flatbuffers::voffset_t first_field = 4;
  static constexpr flatbuffers::voffset_t second_field = 6;
  static constexpr flatbuffers::voffset_t third_field = 8;

  static void require(bool valid) {
    if (!valid) throw std::runtime_error("the flat buffer is not valid");
  }

  template <class T>
  static const flatbuffers::Vector<T>& verified(flatbuffers::Verifier& verifier, const Table& table,
                                                flatbuffers::voffset_t field) {
    require(table.VerifyOffsetRequired(verifier, field));
    const auto* vector = table.GetPointer<const flatbuffers::Vector<T>*>(field);
    require(verifier.VerifyVector(vector));
    return *vector;
  }

  flatbuffers::Offset<Numbers> save_ids(const entt::sparse_set& set) {
    return builder_.CreateVector(reinterpret_cast<const std::uint32_t*>(set.data()), set.size());
  }

  flatbuffers::Offset<Bytes> add_bytes(std::size_t size, std::uint8_t*& room) {
    builder_.ForceVectorAlignment(size, 1, alignof(std::max_align_t));
    return builder_.CreateUninitializedVector(size, &room);
  }

  template <class T>
  flatbuffers::Offset<Table> save_pool() {
    const auto& pool = *source_.storage<T>();
    constexpr std::size_t page = entt::component_traits<T>::page_size;
    const auto ids = save_ids(pool);
    flatbuffers::Offset<Bytes> values;
    flatbuffers::Offset<Numbers> lengths;
    std::uint8_t* room = nullptr;
    if constexpr (!std::is_trivially_copyable_v<T>) {
      std::uint32_t* length = nullptr;
      lengths = builder_.CreateUninitializedVector(pool.size(), &length);
      std::size_t size = 0;
      for (std::size_t row = 0; row < pool.size(); ++row) {
        const auto& [sequence] = pool.raw()[row / page][row % page];
        length[row] = static_cast<std::uint32_t>(sequence.size());
        size += sequence.size() * sizeof sequence[0];
      }
      values = add_bytes(size, room);
      for (std::size_t row = 0; row < pool.size(); ++row) {
        const auto& [sequence] = pool.raw()[row / page][row % page];
        if (!sequence.empty()) std::memcpy(room, sequence.data(), sequence.size() * sizeof sequence[0]);
        room += sequence.size() * sizeof sequence[0];
      }
    } else if constexpr (page != 0) {
      values = add_bytes(pool.size() * sizeof(T), room);
      for (std::size_t row = 0; row < pool.size(); row += page)
        std::memcpy(room + row * sizeof(T), pool.raw()[row / page], std::min(page, pool.size() - row) * sizeof(T));
    }
    const flatbuffers::uoffset_t start = builder_.StartTable();
    builder_.AddOffset(first_field, ids);
    builder_.AddOffset(second_field, values);
    builder_.AddOffset(third_field, lengths);
    return builder_.EndTable(start);
  }

  template <class Storage>
  static void load_pool(Storage& pool, flatbuffers::Verifier& verifier, const Table& table) {
    using T = typename Storage::element_type;
    require(table.VerifyTableStart(verifier));
    const Numbers& ids = verified<std::uint32_t>(verifier, table, first_field);
    const auto* owners = reinterpret_cast<const entt::entity*>(ids.Data());
    pool.reserve(ids.size());
    if constexpr (std::is_empty_v<T>) {
      pool.insert(owners, owners + ids.size());
    } else if constexpr (std::is_trivially_copyable_v<T>) {
      const Bytes& values = verified<std::uint8_t>(verifier, table, second_field);
      require(values.size() == ids.size() * sizeof(T));
      pool.insert(owners, owners + ids.size(), reinterpret_cast<const T*>(values.data()));
    } else {
      const Bytes& values = verified<std::uint8_t>(verifier, table, second_field);
      const Numbers& lengths = verified<std::uint32_t>(verifier, table, third_field);
      require(lengths.size() == ids.size());
      std::size_t done = 0;
      for (flatbuffers::uoffset_t row = 0; row < ids.size(); ++row) {
        auto& [sequence] = pool.emplace(owners[row]);
        const auto* first =
            reinterpret_cast<const std::remove_reference_t<decltype(sequence[0])>*>(values.data() + done);
        done += lengths[row] * sizeof *first;
        require(done <= values.size());
        sequence.assign(first, first + lengths[row]);
      }
    }
    verifier.EndTable();
  }

  const entt::registry& source_;
  flatbuffers::FlatBufferBuilder builder_;
  std::optional<entt::registry> loaded_;
};

}  // namespace bench
