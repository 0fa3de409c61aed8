// Options and results. Later releases add members only at the end.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ecsnap/archive/codec.hpp"
#include "ecsnap/archive/threads.hpp"
#include "ecsnap/core/limits.hpp"
#include "ecsnap/core/manifest.hpp"
#include "ecsnap/saves/subset.hpp"
#include "ecsnap/snapshots/link.hpp"

namespace ecsnap {

namespace detail {

// A string literal is left out, since its last zero would be saved too.
template <class Range>
concept ByteRange = std::ranges::contiguous_range<Range> && sizeof(std::ranges::range_value_t<Range>) == 1 &&
                    !std::is_same_v<std::decay_t<Range>, const char*>;

}  // namespace detail

/// Named bytes beside the worlds, such as a thumbnail.
class Attachment {
 public:
  /// Borrows the bytes, until the last call that is given them returns.
  Attachment(std::string its_name, std::span<const std::byte> borrowed) : name(std::move(its_name)), bytes(borrowed) {}
  /// Any array, vector or string of bytes or characters. It owns a temporary one, and borrows any other.
  template <detail::ByteRange Range>
  Attachment(std::string its_name, Range&& range) : name(std::move(its_name)) {
    if constexpr (std::ranges::borrowed_range<Range>) {
      bytes = std::as_bytes(std::span(std::data(range), std::size(range)));
    } else {
      const auto held = std::make_shared<const std::remove_cvref_t<Range>>(std::forward<Range>(range));
      bytes = std::as_bytes(std::span(std::data(*held), std::size(*held)));
      held_ = held;
    }
  }
  /// Borrows one of `LoadResult::attachments`.
  Attachment(const std::pair<const std::string, std::vector<std::byte>>& loaded)
      : Attachment(loaded.first, loaded.second) {}
  Attachment(std::pair<const std::string, std::vector<std::byte>>&&) = delete;

  std::string name;
  std::span<const std::byte> bytes;

 private:
  std::shared_ptr<const void> held_;
};

struct SaveOptions {
  Codec codec = Codec::zstd;
  int level = 3;  ///< For zstd, from 1 to 22.
  /// What is left unset here is as in `Snapshotter::threads`.
  Threads threads = {};
  /// Stored in the manifest. When a `Snapshot` is saved, this and the attachments are added to its own.
  Metadata metadata = {};
  std::vector<Attachment> attachments = {};
  /// For a world; a `Snapshot` is saved whole.
  Subset subset = {};
  /// Leaves out the pools that have no formatter and lists them in the result, where the save would otherwise fail.
  bool allow_dropped = false;
  /// Lets a world that was loaded in part replace the file that it came from, which loses the rest.
  bool overwrite_partial_source = false;
  /// For formatters and hooks.
  Context context = {};
  /// `Format::v1_0` gives a file that release 1.0 loads. Unset, a world gets the newest, and a `Snapshot` keeps its
  /// own.
  std::optional<Format> format = {};
  /// Gives a compressed file of format 1.1 the parity with which `salvage` and `load_latest` undo one burst of damage.
  bool parity = true;
};

struct SaveResult {
  std::uint64_t bytes = 0;
  /// The C++ names of the types that `allow_dropped` left out.
  std::vector<std::string> dropped;
  /// Those that were saved, if the subset chose among entities.
  std::vector<Entity> entities;

  [[nodiscard]] bool complete() const noexcept { return dropped.empty(); }
};

/// What a load does with a pool whose id nothing registers, once migrations have had their chance to use it.
enum class UnknownPools : std::uint8_t {
  keep,  ///< The world carries it, and the next save writes it.
  skip,  ///< It is dropped, with the record of its plugin.
  fail,
};

/// What a merge makes of a reference that leaves the copy, unless the world has an entity with its key.
enum class Outside : std::uint8_t {
  dead,  ///< A handle that never comes alive. Each entity that is meant takes a slot for good.
  null,
  keep,  ///< The handle that it had when it was saved, for a copy that returns to the same world. Null if it had a key.
};

/// What a merge does with the keys of the copy.
enum class MergeKeys : std::uint8_t {
  unique,   ///< It fails if the world has one of them.
  replace,  ///< An entity of the world that has one keeps its handle, and gets the components of its copy.
  renew,    ///< Each becomes a new key, and so do the copy's links to it.
};

struct LoadOptions {
  UnknownPools unknown = UnknownPools::keep;
  Subset subset = {};
  /// Which world of a file that has several.
  std::optional<std::string> world = {};
  /// False leaves the attachments out of the result, and compressed.
  bool attachments = true;
  /// Loads a file whose game has had migrations later than this build's last. For tools; a game would misread it.
  /// Those of a loaded plugin are still checked, and fail if they ask for a type that the tool may be keeping unread.
  bool allow_newer_migrations = false;
  /// In place of the `Snapshotter`'s own.
  std::optional<Limits> limits = {};
  /// As in `SaveOptions`.
  Threads threads = {};
  /// For formatters and hooks.
  Context context = {};
  /// What happens to an object behind a pointer whose class nothing registers, such as an absent mod's. `keep` holds
  /// the whole row out of play until the class returns, and `skip` leaves a null pointer.
  UnknownPools unknown_classes = UnknownPools::fail;
  /// False refuses, as `incompatible`, a file with a field that today's type lacks and the next save would lose.
  bool allow_skipped_fields = true;
  /// Touches only the rows that differ from the world's own, and lists them in `LoadResult::changes`. A merge, the
  /// load of a `Model` and the calls that unload a plugin refuse it.
  bool in_place = false;

  /// For a merge. A load refuses it, but for `null` where the ECS has entities of the program's: the load then goes on
  /// where the program lacks an entity that the file names.
  Outside outside = Outside::dead;

  // The rest are for a merge, and a load or a restore refuses them.
  MergeKeys keys = MergeKeys::unique;
  /// For `MergeKeys::renew`: gives the new key for an old one. Without it the new keys are random.
  std::function<Link(const Link&)> new_key = {};
  /// Sets the source's resources too. The world's other resources stay.
  bool merge_resources = false;
};

/// What a load in place has changed. Each list is in ascending order.
struct Changes {
  std::vector<Entity> created;
  /// Those that were there before and after, and have gained a row, lost one, or have another value in one.
  std::vector<Entity> changed;
  std::vector<Entity> destroyed;
  std::vector<std::string> resources;  ///< The keys of those that came, went or changed.
  /// False where the world was replaced whole all the same, as with an adapter that cannot do less.
  bool in_place = false;
};

struct FieldName {
  std::string component;
  std::string path;
  auto operator<=>(const FieldName&) const = default;
};

/// An entity that a load has given another handle.
struct MovedEntity {
  Entity saved;
  Entity loaded;
  bool operator==(const MovedEntity&) const = default;
};

struct LoadResult {
  Metadata metadata;
  std::map<std::string, std::vector<std::byte>, std::less<>> attachments;
  /// Those that ran, in order.
  std::vector<MigrationInfo> migrations;
  /// The pools that nothing registers, and the plugins of the file that are not loaded.
  std::vector<std::string> unknown_pools;
  std::vector<PluginInfo> missing_plugins;
  /// Stored fields that today's types do not have.
  std::vector<FieldName> skipped_fields;
  /// Fields that lost precision: a double in a float, or a clock's ticks in longer ones.
  std::vector<FieldName> rounded_fields;
  /// In order: those that a merge added, or those that were loaded if the subset chose among entities.
  std::vector<Entity> entities;
  /// The ids of the classes that nothing registers, whose rows were kept or whose pointers are null.
  std::vector<std::string> unknown_classes;
  /// What a migration of only some values could not see or could not keep, with each dropped value. Also what may be a
  /// mistake in JSON that loaded all the same, such as an id that is nearly a registered one.
  std::vector<std::string> warnings;
  /// Filled only with `LoadOptions::in_place`.
  Changes changes;
  /// The entities whose slots the program has taken, in the order of their saved handles. References have followed.
  std::vector<MovedEntity> moved;
};

struct MergeResult;
namespace detail {
inline std::vector<std::uint32_t>& places_of(MergeResult& result) noexcept;
}  // namespace detail

struct MergeResult : LoadResult {
  /// The copy of an entity of the source, or null if it was not copied. A compact source numbers its entities from 0:
  /// there, the copy of `SaveResult::entities[i]` is `entities[i]`.
  [[nodiscard]] Entity translate(Entity source) const noexcept;
  /// Gives a `Handle`. For a handle that also holds its world, which a result does not know, it gives what
  /// `EntityTraits::to_id` makes.
  template <EntityHandle Handle>
  [[nodiscard]] auto translate(const Handle& source) const {
    const Entity copy = translate(ecsnap::as_entity(source));
    if constexpr (requires { EntityTraits<Handle>::to_id(copy); }) {
      return EntityTraits<Handle>::to_id(copy);
    } else {
      return as_handle<Handle>(copy);
    }
  }

  /// The source's handle for each of `entities`.
  std::vector<Entity> sources;
  /// References that became dead handles, by `Outside::dead`.
  std::uint64_t dead_references = 0;
  /// The source's resources that were not copied.
  std::vector<std::string> skipped_resources;
  /// Pools whose records do not say where their references are, and so were copied untranslated.
  std::vector<std::string> untranslated;
  /// Those of `entities` that the world had already, by `MergeKeys::replace`.
  std::vector<Entity> replaced;
  /// The keys that references of the copy named and the world lacks, in order.
  std::vector<Link> missing_keys;

 private:
  friend std::vector<std::uint32_t>& detail::places_of(MergeResult& result) noexcept;

  std::vector<std::uint32_t> places_;  // For each slot of the source, its place in `sources`.
};

inline std::vector<std::uint32_t>& detail::places_of(MergeResult& result) noexcept { return result.places_; }

}  // namespace ecsnap
