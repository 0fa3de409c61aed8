// Objects behind pointers. A shared object is stored once, as a row of the shared section, and pointers hold its
// number.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>

#include "ecsnap/core/detail/component.hpp"
#include "ecsnap/core/detail/pool.hpp"
#include "ecsnap/core/type_info.hpp"
#include "ecsnap/formatters/detail/shared_graph.hpp"
#include "ecsnap/formatters/detail/value_io.hpp"

namespace ecsnap::detail {

/// An object as its most derived class.
struct Pointee {
  const TypeInfo* type = nullptr;
  void* object = nullptr;
  std::string_view id;  ///< Empty unless the class is polymorphic.
};

/// Fails for a class that is not registered, so that nothing is ever sliced.
bool find_pointee(const TypeData& pointer, void* pointee, ValueStream& stream, Pointee& found);
const DerivedType* find_derived(const TypeData& pointer, std::string_view id, ValueStream& stream);
/// Charges an object, and keeps its class's code mapped.
bool charge_pointee(const TypeInfo& type, ValueStream& stream);
/// Writes an object of one member, named for the class.
bool write_pointee(const Pointee& pointee, ValueWriter& out);

/// Numbers start at 1. Neither side is asked about a null pointer, whose number is 0.
class ISharedWriter {
 public:
  virtual bool number(const TypeInfo& type, const void* pointer, ValueWriter& out, std::uint32_t& result) = 0;
  /// For a pointer in a kept row.
  virtual bool renumber(std::uint32_t& number, ValueWriter& out) = 0;

 protected:
  ~ISharedWriter() = default;
};

class ISharedReader {
 public:
  virtual bool assign(const TypeInfo& type, void* pointer, std::uint32_t number, ValueReader& in) = 0;
  /// For a pointer in a kept row.
  virtual bool check(std::uint32_t number, ValueReader& in) = 0;

 protected:
  ~ISharedReader() = default;
};

bool number_shared(const TypeInfo& type, const void* pointer, ValueWriter& out, std::uint32_t& number);
bool assign_shared(const TypeInfo& type, void* pointer, std::uint32_t number, ValueReader& in);

/// The shared objects of a file. A world keeps them only if kept rows point to them.
class SharedStore {
 public:
  struct Object {
    Record record;
    /// Once a typed pointer has needed it. While it lives, a save writes it and not the record.
    std::weak_ptr<void> made = {};
    const TypeInfo* type = nullptr;
    std::string id = {};
    std::size_t node = 0;  ///< In the graph of the load that made it.
  };

  explicit SharedStore(const Limits& limits);

  ModulePins pins;
  KeptData rows;
  std::deque<Object> objects;
};

/// Numbers the objects of one world as a save meets them. Each is written at once, so the numbers do not depend on
/// where blocks end.
class SharedWriter final : public ISharedWriter {
 public:
  /// `kept` may be null.
  SharedWriter(Surroundings around, const SharedStore* kept, std::uint32_t world, IBlockSink& sink);

  bool number(const TypeInfo& type, const void* pointer, ValueWriter& out, std::uint32_t& result) override;
  bool renumber(std::uint32_t& number, ValueWriter& out) override;
  /// Gives the sink the objects so far. It must come before any block that points to them.
  [[nodiscard]] Result<void> flush();

 private:
  struct Known {
    Pointee pointee;
    std::uint32_t number;
  };
  /// A live object, or else a kept record.
  struct Waiting {
    Pointee pointee;
    const Record* record = nullptr;
  };

  bool add(const std::shared_ptr<void>& owner, const Pointee& pointee, ValueWriter& out, std::uint32_t& result);
  bool drain(ValueWriter& out);
  bool write(const Waiting& next);

  ValueWriter rows_;
  const SharedStore* kept_;
  IBlockSink& sink_;
  std::map<std::shared_ptr<void>, Known, std::owner_less<>> known_;
  std::map<std::uint32_t, std::uint32_t> renumbered_;
  std::vector<Waiting> waiting_;
  std::uint32_t count_ = 0;
  bool draining_ = false;
};

/// Takes the shared blocks of one world, and makes each object when a pointer first needs it. Every object lives at
/// least as long as this does.
class SharedReader final : public ISharedReader {
 public:
  SharedReader(std::shared_ptr<SharedStore> store, SharedGraph& graph) noexcept
      : store_(std::move(store)), graph_(graph) {}

  bool add_block(const Block& block, ValueReader& in);
  bool assign(const TypeInfo& type, void* pointer, std::uint32_t number, ValueReader& in) override;
  bool check(std::uint32_t number, ValueReader& in) override;
  /// Fails if an object points to one that never came.
  bool finish(ValueReader& in);

  /// Null unless a kept row points into it.
  [[nodiscard]] std::shared_ptr<SharedStore> needed_store() const noexcept { return needed_ ? store_ : nullptr; }

 private:
  bool make(SharedStore::Object& object, const TypeData& pointer, ValueReader& in);
  bool fill(const SharedStore::Object& object, ValueReader& in);

  std::shared_ptr<SharedStore> store_;
  SharedGraph& graph_;
  std::size_t filling_ = SharedGraph::none;
  std::vector<std::shared_ptr<void>> made_;
  std::vector<const SharedStore::Object*> unfilled_;
  std::uint64_t outer_depth_ = 0;
  std::uint32_t highest_ = 0;
  bool in_shared_block_ = false;
  bool needed_ = false;
};

}  // namespace ecsnap::detail
