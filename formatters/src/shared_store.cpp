#include "ecsnap/formatters/detail/shared_store.hpp"

namespace ecsnap::detail {

SharedStore::SharedStore(const Limits& limits)
    : rows{.info = {.id = "shared objects", .schema = keyed_schema()}, .limits = limits} {}

}  // namespace ecsnap::detail
