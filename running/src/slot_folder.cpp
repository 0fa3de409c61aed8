#include "slot_folder.hpp"

#include <algorithm>

#include "ecsnap/backends/detail/folder.hpp"
#include "ecsnap/backends/detail/portable_names.hpp"
#include "ecsnap/backends/memory_backend.hpp"
#include "ecsnap/core/detail/parse.hpp"
#include "snapshots/repairing.hpp"
#include "snapshots/slot_keys.hpp"
#include "snapshots/sources.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::string_view slot_extension = ".snap";
constexpr std::string_view autosave_prefix = "autosave-";
// Each byte may take three in a file name, which holds 255.
constexpr std::size_t longest_slot_name = 80;
// Far from overflow, whatever a file claims.
constexpr std::uint64_t highest_slot_number = std::uint64_t{1} << 62;

std::optional<std::uint64_t> autosave_number(std::string_view name) {
  if (!name.starts_with(autosave_prefix)) return std::nullopt;
  const auto number = parse_whole<std::uint64_t>(name.substr(autosave_prefix.size()));
  return number && name == autosave_name(*number) ? number : std::nullopt;
}

std::string slot_name_of(std::string_view stem) {
  std::string name;
  for (std::size_t i = 0; i < stem.size(); ++i) {
    const auto byte =
        stem[i] == '%' && i + 2 < stem.size() ? parse_whole<std::uint64_t>(stem.substr(i + 1, 2), 16) : std::nullopt;
    name += byte ? static_cast<char>(*byte) : stem[i];
    i += byte ? 2 : 0;
  }
  return name;
}

Result<void> read_slot(Slot& slot, const Limits& limits, std::string_view thumbnail) {
  Budget budget(limits);
  auto manifest = public_call(slot.info.path, [&] { return read_source_manifest(slot.info.path, budget); });
  // The manifest says where the slot comes in the order, so a save that can be repaired must not fall behind.
  if (const auto whole = manifest ? std::nullopt : repaired_file(slot.info.path, manifest.error(), limits))
    manifest = read_source_manifest(MemoryBackend(ByteSpan(*whole)), budget);
  if (!manifest) {
    if (manifest.error().code == ErrorCode::out_of_memory) return failure(manifest.error());
    slot.info.error = manifest.error();
    return {};
  }
  slot.info.metadata = std::move(manifest->metadata);
  slot.has_thumbnail = std::ranges::count(manifest->attachments, thumbnail, &AttachmentInfo::name) != 0;
  const std::string_view record = slot_record_in(slot.info.metadata);
  const auto number = parse_whole<std::uint64_t>(record.substr(0, record.find(' ')));
  if (number && *number <= highest_slot_number) {
    slot.number = *number;
    slot.numbered = true;
    slot.lineage = Lineage::parse(record);
  }
  erase_slot_keys(slot.info.metadata);
  return {};
}

}  // namespace

Result<void> check_slot_name(std::string_view name) {
  if (name.empty() || name.size() > longest_slot_name) {
    return fail(ErrorCode::invalid_argument, "the slot name ", quote(name), " has ", name.size(),
                " bytes; it must have from 1 to ", longest_slot_name);
  }
  if (!autosave_number(lower_case(name))) return {};
  return fail(ErrorCode::invalid_argument, "the slot name ", quote(name),
              " is that of an autosave, which would be removed");
}

std::string autosave_name(std::uint64_t number) { return concat(autosave_prefix, number); }

bool is_renamed_autosave(const Slot& slot) {
  return !slot.info.autosave && slot.numbered && slot.info.name.find(autosave_name(slot.number)) != std::string::npos;
}

std::filesystem::path slot_file_name(std::string_view name) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string file;
  for (const char letter : name) {
    const bool bad_start = file.empty() && (name.find_first_of(".- ") == 0 || names_a_device(name));
    const auto byte = static_cast<unsigned char>(letter);
    file += safe_in_file_name(letter) && !bad_start ? std::string{letter}
                                                    : std::string{'%', digits[byte / 16], digits[byte % 16]};
  }
  return file.append(slot_extension);
}

Result<std::vector<Slot>> find_slots(const std::filesystem::path& folder) {
  ECSNAP_TRY_VALUE(files, list_files(folder));
  std::vector<Slot> slots;
  for (FileEntry& file : files) {
    const std::string_view name = file.name;
    if (name.starts_with('.') || !name.ends_with(slot_extension)) continue;
    Slot& slot = slots.emplace_back(
        Slot{{slot_name_of(name.substr(0, name.size() - slot_extension.size())), std::move(file.path)}});
    slot.info.bytes = file.size;
    slot.info.written = file.written;
    // Its name places an autosave even when it is damaged.
    const std::optional<std::uint64_t> number = autosave_number(slot.info.name);
    slot.info.autosave = slot.numbered = number && *number <= highest_slot_number;
    if (slot.numbered) slot.number = number.value_or(0);
  }
  return slots;
}

Result<std::vector<Slot>> read_slots(const std::filesystem::path& folder, const Limits& limits,
                                     std::string_view thumbnail) {
  ECSNAP_TRY_VALUE(slots, find_slots(folder));
  for (Slot& slot : slots) ECSNAP_TRY(read_slot(slot, limits, thumbnail));
  // One that has gone since the listing was rotated away.
  std::erase_if(slots, [](const Slot& one) { return one.info.error && one.info.error->code == ErrorCode::not_found; });
  std::ranges::sort(slots, {}, [](const Slot& one) { return std::pair(one.info.written, !one.numbered); });
  std::uint64_t highest = 0;
  for (Slot& slot : slots) {
    if (!slot.numbered) slot.number = highest;
    highest = std::max(highest, slot.number);
  }
  std::ranges::sort(slots, std::greater(), [](const Slot& one) {
    return std::tuple(one.number, !one.numbered, one.info.written, std::string_view(one.info.name));
  });
  return std::move(slots);
}

}  // namespace ecsnap::detail
