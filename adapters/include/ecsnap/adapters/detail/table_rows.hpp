// What a store of tables and pairs, such as flecs, gathers for a save. Nothing here knows the store.
#pragma once

#include <memory>
#include <unordered_map>

#include "ecsnap/core/adapter.hpp"
#include "ecsnap/snapshots/built_ins.hpp"
#include "ecsnap/snapshots/relations.hpp"

namespace ecsnap::tables {

/// What an entity can have: a component, a tag or a pair, by live handles. A switch has the role `switched_on`.
struct Column {
  Entity first;
  Entity second = {};
  Term::Role role = Term::Role::has;
  std::optional<std::uint32_t> number = {};  ///< As in `TableOrder::Column`.

  auto operator<=>(const Column&) const = default;
};

/// The tag of an entity that has no children now, and would keep those that it gets in order.
inline constexpr std::string_view keeps_order_tag = "ecsnap.keeps_order";
/// The pool of a relation whose rows are of pairs that have its type second. Their `target` is the first.
inline constexpr std::string_view second_instance = "second";

/// An array of values that a save has made, because the store keeps them in another form.
class Copies {
 public:
  virtual ~Copies() = default;
  /// Adds a default value.
  virtual void append() = 0;
  [[nodiscard]] virtual void* at(std::size_t row) noexcept = 0;
};

template <class T>
class CopiesOf final : public Copies {
 public:
  void append() override { values_.emplace_back(); }
  void* at(std::size_t row) noexcept override { return values_.data() + row; }

 private:
  std::vector<T> values_;
};

/// Reaches into one row of a relation.
class PairAccess {
 public:
  virtual ~PairAccess() = default;
  [[nodiscard]] virtual std::size_t size(const void* row) const noexcept = 0;
  [[nodiscard]] virtual Entity target(const void* row, std::size_t index) const noexcept = 0;
  /// Gives null for a relation without values.
  [[nodiscard]] virtual void* value(void* row, std::size_t index) const noexcept = 0;
  /// Adds a pair with a default value.
  virtual void append(void* row, Entity target) const = 0;
};

template <class T>
class PairsOf final : public PairAccess {
 public:
  std::size_t size(const void* row) const noexcept override { return of(row).size(); }
  Entity target(const void* row, std::size_t index) const noexcept override { return of(row)[index].target; }
  void* value([[maybe_unused]] void* row, [[maybe_unused]] std::size_t index) const noexcept override {
    if constexpr (!std::is_void_v<T>) return std::addressof(of(row)[index].value);
    return nullptr;
  }
  void append(void* row, Entity target) const override { of(row).emplace_back().target = target; }

 private:
  static Relation<T>& of(const void* row) noexcept { return *static_cast<Relation<T>*>(const_cast<void*>(row)); }
};

/// The rows of one pool, in the order in which they are added.
class SavedPool {
 public:
  /// Adds rows whose values lie together in the store, or that have none.
  void lend(std::span<const std::uint32_t> owners, const void* values);
  /// Gives an entity's row among `copies`, which is added unless it is the last.
  [[nodiscard]] void* row_of(std::uint32_t owner);
  /// Gives a view that borrows the pool.
  [[nodiscard]] PoolView view() const;

  std::optional<TypeId> type;  ///< Empty for what cannot be saved, which has a name and advice.
  std::string instance;
  bool resource = false;
  std::string name;
  std::string advice;
  std::unique_ptr<Copies> copies;

 private:
  struct Stretch {
    std::size_t end;
    const void* values;
  };

  BulkVector<std::uint32_t> owners_;
  std::vector<Stretch> stretches_;
};

/// Builds a `TableOrder`. Its numbers depend only on the order of the calls.
class TableOrderWriter {
 public:
  /// Gives the name of one of the program's entities, and an empty one for any other.
  using Namer = std::function<std::string(Entity)>;
  explicit TableOrderWriter(Namer namer) noexcept : namer_(std::move(namer)) {}

  /// Adds a column that is not there yet, and gives its place.
  [[nodiscard]] std::uint32_t add(const Column& column);
  /// Adds a table unless one has these columns, and gives its place.
  std::size_t add_table(std::vector<std::uint32_t> columns);

  TableOrder order;

 private:
  std::uint32_t part_of(Entity entity);

  Namer namer_;
  std::unordered_map<Entity, std::uint32_t> parts_;
  std::unordered_multimap<std::uint64_t, std::size_t> tables_;
};

/// Gives one order of all the numbers that agrees with each of the lists, which are parts of one order. The numbers
/// should be small.
[[nodiscard]] std::vector<std::uint32_t> merge_orders(std::span<const std::vector<std::uint32_t>> lists);

/// Appends a name to a path, with a backslash before each character that separates names.
void append_escaped(std::string& path, std::string_view name);
/// Splits a path at its dots.
[[nodiscard]] std::vector<std::string> split_path(std::string_view path);
/// Says whether two stable ids differ at most in their versions.
[[nodiscard]] bool same_but_for_version(std::string_view a, std::string_view b) noexcept;

}  // namespace ecsnap::tables
