#pragma once

#include <optional>

#include "ecsnap/core/detail/block_source.hpp"
#include "ecsnap/formatters/detail/shared_reader.hpp"
#include "ecsnap/formatters/detail/shared_writer.hpp"

namespace ecsnap::detail {

/// Numbers shared objects as a save of a live world does, in the order in which pointers reach them, and drops those
/// that nothing reaches. The hash depends on that order. It holds one world's objects at a time.
class SharedOrderFilter final : public BlockFilter {
 public:
  SharedOrderFilter(IBlockSource& source, const Limits& limits) noexcept
      : BlockFilter(source), reading_(limits), writing_(limits) {}

 private:
  struct Objects {
    Objects(const Catalog& its_catalog, Budget& reading, Budget& writing, IBlockSink& sink);

    const Catalog& catalog;
    std::shared_ptr<SharedStore> store;
    SharedGraph graph;
    SharedReader reader;
    SharedWriter writer;
    ValueReader in;
    ValueWriter out;
  };

  Result<void> begin_world(const Catalog& catalog) override;
  [[nodiscard]] bool wants(std::uint32_t /*world*/, std::uint32_t /*section*/) const override { return true; }
  Result<void> put(Block& block) override;
  Result<void> finish() override;
  Result<void> renumber(Block& block, const Schema& schema);
  Result<void> end_world();

  Budget reading_;
  Budget writing_;
  std::optional<Objects> objects_;
};

}  // namespace ecsnap::detail
