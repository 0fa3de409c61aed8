#include "ecsnap/core/formatter.hpp"

namespace ecsnap {

void IBoxedFormatter::write_boxed(const Box& value, ISnapshotBackend& out) const {
  if (value.holds(type())) return write_value(value.data(), out);
  out.fail(Error(ErrorCode::invalid_argument, "the formatter of " + type().name() + " was given another type"));
}

Box IBoxedFormatter::read_boxed(ISnapshotBackend& in) const {
  Box value(value_type(), [&](void* storage) { return read_value(storage, in); });
  return in.ok() ? std::move(value) : Box();
}

}  // namespace ecsnap
