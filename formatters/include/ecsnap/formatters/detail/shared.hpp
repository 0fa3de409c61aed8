// Objects behind pointers. A shared object is stored once, as a row of the shared section, and pointers hold its
// number.
#pragma once

#include <memory>

#include "ecsnap/core/detail/component.hpp"
#include "ecsnap/core/type_info.hpp"
#include "ecsnap/formatters/detail/value_io.hpp"

namespace ecsnap::detail {

/// What a load holds for each shared object, beside its record, and the steps that making it takes.
inline constexpr std::uint64_t object_cost = 448;
inline constexpr std::uint64_t object_work = 384;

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

}  // namespace ecsnap::detail
