#include "snapshots/attachments.hpp"

#include <algorithm>

#include "snapshots/entity_reader.hpp"
#include "snapshots/sources.hpp"

namespace ecsnap::detail {
namespace {

class AttachmentSink final : public IgnoringSink {
 public:
  AttachmentSink(std::string_view name, Budget& budget) noexcept : name_(name), budget_(budget) {}

  Result<void> begin(const Manifest& manifest) override {
    const auto found = std::ranges::find(manifest.attachments, name_, &AttachmentInfo::name);
    if (found == manifest.attachments.end()) return fail(ErrorCode::not_found, "it has no attachment ", quote(name_));
    info_ = &*found;
    world_ = manifest.worlds.size();
    section_ = static_cast<std::size_t>(found - manifest.attachments.begin());
    ECSNAP_TRY(budget_.charge(Cost::memory_bytes, found->size));
    bytes.reserve(static_cast<std::size_t>(found->size));
    return {};
  }
  [[nodiscard]] bool wants(std::uint32_t world, std::uint32_t section_number) const override {
    return world == world_ && section_number == section_;
  }
  Result<void> put(Block& block) override {
    if (!wants(block.place.world, block.place.section)) return {};
    ECSNAP_TRY_VALUE(part, attachment_part(*info_, block));
    bytes.insert(bytes.end(), part.begin(), part.end());
    return {};
  }

  std::vector<std::byte> bytes;

 private:
  std::string_view name_;
  Budget& budget_;
  const AttachmentInfo* info_ = nullptr;
  std::size_t world_ = 0;
  std::size_t section_ = 0;
};

}  // namespace

Result<void> Attachments::named_twice(std::string_view name) {
  return fail(ErrorCode::invalid_argument, "two attachments are named ", quote(name));
}

Result<void> Attachments::list_in(Manifest& manifest, Budget& budget) const {
  manifest.attachments.clear();
  for (const auto& [name, bytes] : all) {
    manifest.attachments.push_back({std::string(name), bytes.size()});
    ECSNAP_TRY(budget.charge(Cost::memory_bytes, bytes.size()));
  }
  return {};
}

Result<void> Attachments::send_blocks(IBlockSink& sink, std::size_t worlds) const {
  std::uint32_t number = 0;
  for (const auto& entry : all) ECSNAP_TRY(send_attachment(entry.second, worlds, number++, sink));
  return {};
}

Result<void> send_attachment(ByteSpan bytes, std::size_t worlds, std::uint32_t number, IBlockSink& sink) {
  Block block;
  for (std::uint32_t row = 0; !bytes.empty();) {
    const ByteSpan part =
        bytes.first(std::min(bytes.size(), block_bytes / attachment_row_bytes * attachment_row_bytes));
    const auto rows = static_cast<std::uint32_t>(attachment_rows(part.size()));
    block.reset({static_cast<std::uint32_t>(worlds), number, std::exchange(row, row + rows), rows});
    block.side().lend(part);
    ECSNAP_TRY(sink.put(block));
    bytes = bytes.subspan(part.size());
  }
  return {};
}

Result<void> AmendedSource::send(IBlockSink& sink) {
  Manifest manifest = data_.manifest;
  for (const auto& [key, value] : metadata_) manifest.metadata[key] = value;
  ECSNAP_TRY(added_.list_in(manifest, budget_));  // The snapshot's own are counted already.
  Attachments joined = added_;
  ECSNAP_TRY_VALUE(own, data_.attachment_bytes());
  for (std::size_t i = 0; i < own.size(); ++i) joined.all.emplace(data_.manifest.attachments[i].name, own[i]);
  Budget counted(no_limits);
  ECSNAP_TRY(joined.list_in(manifest, counted));
  ECSNAP_TRY(sink.begin(manifest));
  ECSNAP_TRY(data_.send_blocks(sink, false));
  ECSNAP_TRY(joined.send_blocks(sink, data_.catalogs.size()));
  return sink.finish();
}

Result<ByteSpan> attachment_part(const AttachmentInfo& info, Block& block) {
  const std::uint64_t before = std::min(info.size, std::uint64_t{block.place.first_row} * attachment_row_bytes);
  const std::uint64_t size = std::min(info.size - before, std::uint64_t{block.place.rows} * attachment_row_bytes);
  if (block.side().size() != size || block.size() != size) return wrong_lanes();
  return block.side().view();
}

Result<std::vector<std::byte>> read_source_attachment(const LoadSource& source, std::string_view name, Budget& budget,
                                                      const Threads& threads) {
  AttachmentSink sink(name, budget);
  ECSNAP_TRY(OpenedSource(source, budget, threads, Reading::indexed).blocks().send(sink));
  return std::move(sink.bytes);
}

}  // namespace ecsnap::detail
