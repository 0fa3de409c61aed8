// Writes a value only to learn something about it.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "ecsnap/formatters/detail/shared.hpp"

namespace ecsnap::detail {

/// Stores every pointer as null, since addresses differ between runs, and lists the pointers beside the bytes.
class ScratchWriter final : public ISharedWriter {
 public:
  struct Pointer {
    std::uint64_t place;  ///< In the side lane. Items that tie count as lying in one place.
    std::shared_ptr<void> owner;
    Pointee pointee;
  };

  ScratchWriter(const CodecContext& around, Budget& budget);

  /// Replaces what was written before. False leaves the error in `bytes`.
  bool write(const TypeInfo& type, const void* value);
  /// The side lane, a zero, the shape lane and the keys.
  [[nodiscard]] std::string text() const;

  bool number(const TypeInfo& type, const void* pointer, ValueWriter& out, std::uint32_t& result) override;
  bool renumber(std::uint32_t& /*number*/, ValueWriter& /*out*/) override { return true; }
  void item_ties(std::size_t side_bytes) override { tied_bytes_ += side_bytes; }
  void see_container(const ListOps& ops, const void* list) override;

  ValueWriter bytes;
  std::vector<Pointer> pointers;
  bool checks_order = false;
  bool in_order = true;  ///< With `checks_order`: every container finds its own items.

 private:
  std::size_t tied_bytes_ = 0;
};

/// Gives each shared pointer a number, and the same pointee back for it.
class LocalPointers final : public ISharedWriter, public ISharedReader {
 public:
  bool number(const TypeInfo& type, const void* pointer, ValueWriter& out, std::uint32_t& result) override;
  bool renumber(std::uint32_t& /*number*/, ValueWriter& /*out*/) override { return true; }
  bool check(std::uint32_t /*number*/, ValueReader& /*in*/) override { return true; }
  bool assign(const TypeInfo& type, void* pointer, std::uint32_t number, ValueReader& in) override;

 private:
  struct Held {
    std::shared_ptr<void> owner;
    void* pointee;
    TypeId type;
  };
  std::map<void*, std::uint32_t> numbers_;
  std::vector<Held> held_;
};

}  // namespace ecsnap::detail
