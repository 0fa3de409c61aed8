// What each thing counts against the limits, beyond its own bytes.
//
// A save fails where its load would, so these numbers are a promise: raising one can make a save that was written near
// a limit stop loading. A test pins what the golden files cost. A cost that grows with a size has its base here, and
// its rate where it is charged.
#pragma once

#include <cstdint>

namespace ecsnap::detail {

/// In bytes of `Limits::decoded_bytes`.
namespace decoded_cost {
inline constexpr std::uint32_t chunk = 256;  ///< So that empty chunks are not free.
}  // namespace decoded_cost

/// In bytes of `Limits::memory_bytes`.
namespace memory_cost {
inline constexpr std::uint64_t allocation = 16;  ///< What the allocator adds.
inline constexpr std::uint64_t slot = 14;        ///< Its generation, its place, its place in a list, and marks.
inline constexpr std::uint64_t found_chunk = 256;
/// The reader, its summary, the staged world and the result may each hold a copy of a manifest or a catalog.
inline constexpr std::uint64_t table_copies = 4;
inline constexpr std::uint64_t table_pool = 1024;
inline constexpr std::uint64_t table_entry = 192;
inline constexpr std::uint64_t plugin_of_world = 256;
inline constexpr std::uint64_t key = 128;
inline constexpr std::uint64_t bound_node = 384;  ///< Of a stored schema, for each place that it is used in.
inline constexpr std::uint64_t bound_enumerator = 128;
inline constexpr std::uint64_t manual_item = 32;  ///< Of an array that a `serialize` function fills by hand.
inline constexpr std::uint64_t key_look_up_entry = 20 * sizeof(void*);
inline constexpr std::uint64_t pointee = 32;
inline constexpr std::uint64_t shared_object = 448;    ///< Beside its record.
inline constexpr std::uint64_t dead_reference = 80;    ///< The slot that a merge retires for it.
inline constexpr std::uint64_t named_row = 128;        ///< One that a late migration may have changed.
inline constexpr std::uint64_t compared_member = 160;  ///< One that waits for its twin in the other save.
}  // namespace memory_cost

/// In steps of `Cost::work`.
namespace work_cost {
inline constexpr std::uint64_t allowed_per_element = 32;  ///< `Limits::elements` times this is the allowance.
inline constexpr std::uint64_t key = 512;
inline constexpr std::uint64_t record = 48;
inline constexpr std::uint64_t shared_object = 384;
inline constexpr std::uint64_t guarded_object = 64;
inline constexpr std::uint64_t container_node = 128;
inline constexpr std::uint64_t near_collision = 4;   ///< Each comparison in a long bucket.
inline constexpr std::uint64_t far_collision = 512;  ///< The same, in a bucket that is too long for the cache.
inline constexpr std::uint64_t random_engine = 512;
inline constexpr std::uint64_t decimal = 96;
inline constexpr std::uint64_t unit_conversion = 32;
inline constexpr std::uint64_t map_key_from_text = 64;
inline constexpr std::uint64_t field_search = 32;
inline constexpr std::uint64_t alternative_search = 8;
inline constexpr std::uint64_t key_look_up_table = 32;
inline constexpr std::uint64_t early_look_up_entry = 8;
inline constexpr std::uint64_t late_look_up_entry = 64;
inline constexpr std::uint64_t note = 32;          ///< Of a field that was skipped or rounded.
inline constexpr std::uint64_t pool_search = 256;  ///< Passing over one pool or layer, in the search for a free one.
inline constexpr std::uint64_t pool_visit = 64;
inline constexpr std::uint64_t slot_visit = 4;
inline constexpr std::uint64_t named_row = 128;
inline constexpr std::uint64_t held_row = 2048;  ///< An error was made for it, with its text.
inline constexpr std::uint64_t new_dead_reference = 256;
inline constexpr std::uint64_t known_dead_reference = 64;
inline constexpr std::uint64_t compared_value = 1;
inline constexpr std::uint64_t compared_member = 4;  ///< One that is looked up by its name.
/// A value with no bytes has whatever parts its schema says, so no size of the file accounts for them.
inline constexpr std::uint64_t empty_container = 512;
}  // namespace work_cost

}  // namespace ecsnap::detail
