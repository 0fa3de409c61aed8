// Objects behind pointers. A shared object is stored once, as a row of the shared section, and pointers hold its
// number.
#pragma once

#include <array>
#include <memory>

#include "ecsnap/core/detail/component.hpp"
#include "ecsnap/core/type_info.hpp"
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
/// Null for a class that is not registered, which fails `in` unless the load skips such classes.
const DerivedType* find_derived(const TypeData& pointer, std::string_view id, ValueReader& in);
/// Lists the class in `in`, and fails.
bool refuse_unknown_class(std::string_view id, ValueReader& in);
/// Points `pointer` at a default object that it alone owns, and gives that, or null past a limit. `derived` is null
/// unless the pointee is polymorphic.
void* make_pointee(const TypeInfo& type, void* pointer, const DerivedType* derived, ValueReader& in);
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
  /// What tells objects apart in every run, as their addresses do not: a digest of all that an object reaches, and then
  /// its number if it has one yet.
  using Rank = std::array<std::uint64_t, 2>;
  virtual Rank rank(const std::shared_ptr<void>& /*owner*/, const Pointee& /*pointee*/) { return {}; }
  /// Says that the next item of a container ties with the one before, which took these bytes of the side lane.
  virtual void item_ties(std::size_t /*side_bytes*/) {}
  /// Shown each container that places its items by their keys.
  virtual void see_container(const ListOps& /*ops*/, const void* /*list*/) {}

 protected:
  ~ISharedWriter() = default;
};

class ISharedReader {
 public:
  /// Points `pointer` at the object. Where `type` is no shared pointer, the object becomes that value, and its only
  /// one.
  virtual bool assign(const TypeInfo& type, void* pointer, std::uint32_t number, ValueReader& in) = 0;
  /// For a pointer in a kept row.
  virtual bool check(std::uint32_t number, ValueReader& in) = 0;

 protected:
  ~ISharedReader() = default;
};

bool number_shared(const TypeInfo& type, const void* pointer, ValueWriter& out, std::uint32_t& number);
bool assign_shared(const TypeInfo& type, void* pointer, std::uint32_t number, ValueReader& in);

}  // namespace ecsnap::detail
