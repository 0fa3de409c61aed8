#pragma once

#include <optional>

#include "ecsnap/archive/detail/checksum.hpp"
#include "ecsnap/formatters/detail/value_io.hpp"

namespace ecsnap::detail {

/// Computes the hash of docs/format.md. Each lane of a section is hashed as one stream, so blocks leave no trace.
class Hasher final : public IBlockSink {
 public:
  /// `only` names the one world to hash.
  explicit Hasher(Budget& budget, std::optional<std::string> only = {})
      : only_(std::move(only)), in_({budget}), row_({budget}) {
    row_.hints = false;
  }

  Result<void> begin(const Manifest& manifest) override;
  Result<void> begin_world(const Catalog& catalog) override;
  [[nodiscard]] bool wants(std::uint32_t world, std::uint32_t section_number) const override;
  Result<void> put(Block& block) override;
  Result<void> finish() override;

  [[nodiscard]] std::uint64_t value() const noexcept { return value_; }

 private:
  struct Section {
    /// Appends the section's digest to `out`, and starts again.
    void close(Bytes& out);

    std::uint64_t rows = 0;
    Checksummer owners, keys, shape, fixed, side;
    KeyTable key_table;
  };

  void advance_to(std::uint32_t section_number);
  void end_world();

  std::optional<std::string> only_;
  const Manifest* manifest_ = nullptr;
  const Catalog* catalog_ = nullptr;
  std::uint32_t section_ = 0;
  Section current_;
  Section shared_;
  Bytes world_;
  std::map<std::string_view, std::uint64_t> worlds_;
  std::uint64_t value_ = 0;
  ValueReader in_;
  ValueWriter row_;
};

}  // namespace ecsnap::detail
