#include "ecsnap/archive/detail/tables.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "section_patch.hpp"
#include "snapshots/attachments.hpp"

namespace ecsnap::detail {
namespace {

Result<Bytes> take_changed_bytes(Cursor& in, ByteSpan before, Budget& budget, Cost cost) {
  ECSNAP_TRY_VALUE(edit, take_byte_edit(in, before.size(), budget, cost));
  const Rope base(before);
  Bytes after;
  RunReader(edit.runs, base, edit.fresh, 1).take(edit.runs.size, after);
  return after;
}

class EditReader {
 public:
  EditReader(const SnapshotData& before, const Limits& limits, SnapshotData& after)
      : before_(before), after_(after), budget_(limits), scanning_(limits) {}

  Result<void> read(ByteSpan stored) {
    ECSNAP_TRY(in_.open(stored, budget_));
    ECSNAP_TRY_VALUE(old_outline, outline_of(before_));
    ECSNAP_TRY_VALUE(outline, take_changed_bytes(in_.in, old_outline, budget_, Cost::memory_bytes));
    ECSNAP_TRY(read_outline(outline, budget_.limits(), after_));
    ECSNAP_TRY_VALUE(old_worlds, rows_of(before_));
    const auto places = places_by_name(before_.manifest.worlds);
    for (Catalog& catalog : after_.catalogs) {
      const std::string& name = after_.manifest.worlds[catalog.world].name;
      const auto found = places.find(name);
      WorldRows* const base = found == places.end() ? nullptr : &old_worlds[found->second];
      ECSNAP_TRY(in_world(read_world(base, catalog), name, after_.catalogs.size()));
    }
    ECSNAP_TRY(read_attachments());
    if (!in_.in.finished()) return fail(ErrorCode::corrupt, "bytes follow its edits");
    return {};
  }

 private:
  Result<void> read_world(WorldRows* base, Catalog& catalog) {
    catalog.unused = in_.in.varint32();
    std::deque<SectionPatch> sections;
    for (std::uint32_t number = 0; number < section::first_pool + catalog.pools.size(); ++number) {
      const SectionKind kind(number, catalog.pool(number));
      SectionPatch& one = sections.emplace_back(kind, base == nullptr ? nullptr : base->find(kind));
      if (const auto done = one.read(in_, sections, budget_, scanning_); !done)
        return failure(done.error().within(catalog.name(number)));
    }
    catalog.slot_count = sections[section::slot_table].rows();
    after_.manifest.worlds[catalog.world].entities = catalog.live = sections[section::live].rows();
    catalog.free = sections[section::free].rows();
    for (std::size_t i = 0; i < catalog.pools.size(); ++i) {
      catalog.pools[i].rows = sections[section::first_pool + i].rows();
      catalog.pools[i].holes = sections[section::first_pool + i].holes();
    }
    ECSNAP_TRY(check_catalog(catalog));
    after_.lanes.reserve(static_cast<std::size_t>(budget_.used(Cost::decoded_bytes)));
    return make_blocks(sections, catalog);
  }

  Result<void> make_blocks(std::deque<SectionPatch>& sections, const Catalog& catalog) {
    SectionPatch& objects = sections[section::shared];
    const ObjectNumbers numbers = objects.object_numbers();
    for (SectionPatch& one : sections) one.begin(numbers);
    const auto make = [&](SectionPatch& one) {
      const std::uint32_t number = one.next_place().section;
      return one.make_block(catalog.world, budget_, after_).map_error([&](const Error& error) {
        return error.within(catalog.name(number));
      });
    };
    for (SectionPatch& one : sections) {
      while (&one != &objects && !one.done())
        ECSNAP_TRY(make(!objects.done() && objects.comes_before(one.next_place()) ? objects : one));
    }
    while (!objects.done()) ECSNAP_TRY(make(objects));
    return {};
  }

  Result<void> read_attachments() {
    ECSNAP_TRY_VALUE(old_bytes, before_.attachment_bytes());
    const auto places = places_by_name(before_.manifest.attachments);
    SnapshotBuilder builder(after_);
    std::uint32_t number = 0;
    for (const AttachmentInfo& info : after_.manifest.attachments) {
      const auto found = places.find(info.name);
      const ByteSpan base = found == places.end() ? ByteSpan() : old_bytes[found->second];
      ECSNAP_TRY_VALUE(bytes, take_changed_bytes(in_.in, base, budget_, Cost::decoded_bytes));
      if (bytes.size() != info.size)
        return fail(ErrorCode::corrupt, "attachment ", quote(info.name), " does not have its declared size");
      ECSNAP_TRY(send_attachment(bytes, after_.catalogs.size(), number++, builder));
    }
    return {};
  }

  const SnapshotData& before_;
  SnapshotData& after_;
  Budget budget_;
  Budget scanning_;  // For the rows of the base.
  BareReader in_;
};

}  // namespace

Result<void> apply_edits(const SnapshotData& before, ByteSpan stored, const Limits& limits, SnapshotData& after) {
  return EditReader(before, limits, after).read(stored);
}

}  // namespace ecsnap::detail
