#pragma once

#include "snapshots/attachments.hpp"
#include "snapshots/snapshot_data.hpp"
#include "worlds/world_encoder.hpp"

namespace ecsnap::detail {

/// The blocks of live worlds, for one save, capture or hash. After `release` it serves the next, and has its memory
/// still.
class WorldSource final : public IBlockSource {
 public:
  explicit WorldSource(const Registries& registries) noexcept : budget(registries.limits), registries_(registries) {}

  /// Runs the hooks, finds what there is to send, and borrows the worlds and the options until `release`.
  [[nodiscard]] Result<void> survey(const Worlds& given, const SaveOptions& options);
  /// The same for a world that a load is working on, and that no hook is told of.
  [[nodiscard]] Result<void> survey_without_hooks(const Worlds& given, const SaveOptions& options,
                                                  const Limits& limits);
  /// Once for each survey.
  Result<void> send(IBlockSink& sink) override;
  /// In place of `send`: gives the blocks of a subset as the encoder makes them, with the world's own references.
  [[nodiscard]] Result<void> send_as_encoded(IBlockSink& sink);
  [[nodiscard]] bool trusted() const noexcept override { return true; }

  /// Surveys the worlds and sends them to `data`. After a failure `data` is good only to be filled again.
  [[nodiscard]] Result<void> capture(const Worlds& given, const SaveOptions& options, SnapshotData& data);
  void release() noexcept;
  /// As in `WorldEncoder`.
  void trim() noexcept;

  Threads threads = 1;  ///< For the adapters, until `release`.
  Budget budget;
  SaveResult result;
  std::vector<std::string_view> partial_sources;

 private:
  Result<void> survey_worlds(const SaveOptions& options);

  const Registries& registries_;
  std::vector<NamedWorld> worlds_;
  Manifest manifest_;
  Attachments attachments_;
  std::vector<WorldEncoder> encoders_;
  // A world whose references may leave it is captured first, since its catalog depends on them.
  bool is_part_ = false;
  SnapshotData part_;
  std::vector<PartOrigin> origins_;
  std::optional<PartSource> part_source_;
};

}  // namespace ecsnap::detail
