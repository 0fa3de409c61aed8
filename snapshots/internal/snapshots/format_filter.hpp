#pragma once

#include <list>
#include <optional>

#include "ecsnap/core/detail/block_source.hpp"
#include "ecsnap/formatters/detail/value_io.hpp"

namespace ecsnap::detail {

/// Whether it has anything that format 1.0 lacks.
[[nodiscard]] bool uses_format_1_1(const Catalog& catalog);
/// Fails, and names the migration or the component, if format 1.0 cannot hold the world's state.
[[nodiscard]] Result<void> check_fits_format_1_0(const Catalog& catalog);

/// Gives the same state in one format. For format 1.0 it drops the hints, which takes no C++ types.
class FormatFilter final : public BlockFilter {
 public:
  /// With no `format`, it is the manifest's. The limits bound the walk over values that nothing has checked yet.
  FormatFilter(IBlockSource& source, std::optional<Format> format, const Limits& limits)
      : BlockFilter(source), format_(format), budget_(limits) {
    plain_.hints = false;
  }

 private:
  Result<void> begin(const Manifest& manifest) override;
  Result<void> begin_world(const Catalog& catalog) override;
  [[nodiscard]] bool takes_pieces() const override { return next().takes_pieces(); }
  Result<void> put(Block& block) override;
  Result<void> drop_hints(Block& block);

  std::optional<Format> format_;
  Manifest manifest_;
  const Catalog* catalog_ = nullptr;
  std::list<Catalog> plain_catalogs_;
  Budget budget_;
  ValueWriter plain_{CodecContext{budget_}};
};

}  // namespace ecsnap::detail
