#pragma once

#include <map>
#include <memory>

#include "ecsnap/formatters/detail/shared.hpp"
#include "ecsnap/formatters/detail/shared_store.hpp"

namespace ecsnap::detail {

class CycleTrial;
class ObjectDigests;

/// Numbers the objects of one world as a save meets them. Each is written at once, so the numbers do not depend on
/// where blocks end.
class SharedWriter final : public ISharedWriter {
 public:
  /// `kept` may be null.
  SharedWriter(CodecContext around, const SharedStore* kept, std::uint32_t world, IBlockSink& sink);
  SharedWriter(const SharedWriter&) = delete;
  SharedWriter& operator=(const SharedWriter&) = delete;
  ~SharedWriter();

  bool number(const TypeInfo& type, const void* pointer, ValueWriter& out, std::uint32_t& result) override;
  bool renumber(std::uint32_t& number, ValueWriter& out) override;
  Rank rank(const std::shared_ptr<void>& owner, const Pointee& pointee) override;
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
    const TypeInfo* pointer = nullptr;  ///< Null unless a typed pointer led to the object.
  };

  bool add(const std::shared_ptr<void>& owner, const Waiting& object, ValueWriter& out, std::uint32_t& result);
  bool drain(ValueWriter& out);
  bool write(const Waiting& next);

  ValueWriter rows_;
  const SharedStore* kept_;
  IBlockSink& sink_;
  std::map<std::shared_ptr<void>, Known, std::owner_less<>> known_;
  std::map<std::uint32_t, std::uint32_t> renumbered_;
  std::vector<Waiting> waiting_;
  std::unique_ptr<CycleTrial> trial_;  // Made for the first object.
  std::unique_ptr<ObjectDigests> digests_;
  std::uint32_t count_ = 0;
  bool draining_ = false;
};

}  // namespace ecsnap::detail
