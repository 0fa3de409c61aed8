#include "arrow_export.hpp"

namespace ecsnap::c {
namespace {

template <class Owner, class Struct>
void hand_over(std::unique_ptr<Owner> owner, Struct& out) noexcept {
  out.n_children = static_cast<std::int64_t>(owner->pointers.size());
  out.children = owner->pointers.data();
  out.dictionary = owner->dictionary.release == nullptr ? nullptr : &owner->dictionary;
  out.private_data = owner.release();
  out.release = [](Struct* self) {
    delete static_cast<Owner*>(self->private_data);
    self->release = nullptr;
  };
}

}  // namespace

void export_schema(std::unique_ptr<ExportedSchema> schema, ArrowSchema& out) noexcept {
  out.format = schema->format.c_str();
  out.name = schema->name.c_str();
  out.metadata = schema->metadata.empty() ? nullptr : schema->metadata.data();
  out.flags = ARROW_FLAG_NULLABLE;
  hand_over(std::move(schema), out);
}

void export_array(std::unique_ptr<ExportedArray> array, std::size_t length, std::size_t nulls, ArrowArray& out) {
  // It is also the one offset of a list or a text column that has no rows.
  alignas(64) static constexpr std::int64_t nothing[8] = {};
  for (const BulkVector<std::byte>& buffer : array->buffers)
    array->addresses.push_back(buffer.empty() ? static_cast<const void*>(nothing) : buffer.data());
  if (nulls == 0) array->addresses[0] = nullptr;
  out.length = static_cast<std::int64_t>(length);
  out.null_count = static_cast<std::int64_t>(nulls);
  out.offset = 0;
  out.n_buffers = static_cast<std::int64_t>(array->addresses.size());
  out.buffers = array->addresses.data();
  hand_over(std::move(array), out);
}

}  // namespace ecsnap::c
