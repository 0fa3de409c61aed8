// Owners of what Arrow's structs point to. A consumer may move a child out and release it alone.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ecsnap/arrow_abi.h"
#include "ecsnap/core/bulk_vector.hpp"

namespace ecsnap::c {

/// `Struct` is `ArrowSchema` or `ArrowArray`.
template <class Struct>
struct Exported {
  Exported() = default;
  Exported(const Exported&) = delete;
  Exported& operator=(const Exported&) = delete;
  ~Exported() {
    for (const auto& child : children)
      if (child->release != nullptr) child->release(child.get());
    if (dictionary.release != nullptr) dictionary.release(&dictionary);
  }

  Struct& add_child() {
    pointers.reserve(children.size() + 1);
    return *pointers.emplace_back(children.emplace_back(std::make_unique<Struct>()).get());
  }

  std::vector<std::unique_ptr<Struct>> children;
  std::vector<Struct*> pointers;
  Struct dictionary = {};
};

struct ExportedSchema : Exported<ArrowSchema> {
  std::string format;
  std::string name;
  std::string metadata;
};

struct ExportedArray : Exported<ArrowArray> {
  std::vector<BulkVector<std::byte>> buffers;  ///< The first is that of validity, which is empty without nulls.
  std::vector<const void*> addresses;
};

void export_schema(std::unique_ptr<ExportedSchema> schema, ArrowSchema& out) noexcept;
void export_array(std::unique_ptr<ExportedArray> array, std::size_t length, std::size_t nulls, ArrowArray& out);

}  // namespace ecsnap::c
