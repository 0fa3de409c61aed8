// Between `Value`s and typed values or kept records.
#pragma once

#include <string_view>

#include "ecsnap/core/detail/component.hpp"
#include "ecsnap/core/detail/pool.hpp"
#include "ecsnap/core/type_info.hpp"
#include "ecsnap/core/value.hpp"

namespace ecsnap::detail {

[[nodiscard]] Result<Value> decode_record(const KeptData& kept, const Record& record, Budget& pass);
/// `decode_record`, for `KeptData::decoder`.
[[nodiscard]] const IRecordDecoder& record_decoder() noexcept;

/// Reads the part of a live value at a path, which `FieldPath` parses.
[[nodiscard]] Result<Value> get_field(const TypeInfo& type, const void* value, std::string_view path,
                                      const ComponentTable& components, const Context& context = {});
/// Changes nothing if it fails.
[[nodiscard]] Result<void> set_field(const TypeInfo& type, void* value, std::string_view path, const Value& new_value,
                                     const ComponentTable& components, const Context& context = {});

/// Shows `visit` each place in `value` that has no parts of its own. Its type is null inside a keyed value.
using LeafVisitor =
    std::function<void(const std::string& path, const TypeInfo* type, bool read_only, const Value& value)>;
void each_leaf(const TypeInfo& type, const Value& value, const LeafVisitor& visit);

}  // namespace ecsnap::detail
