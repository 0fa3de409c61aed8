#pragma once

#include "ecsnap/core/formatter.hpp"
#include "ecsnap/formatters/detail/opaque_codec.hpp"

namespace ecsnap {

/// The base of a hand-written formatter: override `write` and `read`.
///
/// Each value has a backend of its own record, where position 0 is its first byte. `read` needs no checks, since an
/// error latches and fails the load, provided that its counts come from `read_count`. It must end at the end of the
/// record, so that no data is dropped in silence; to drop the rest on purpose, seek to `*in.length()`.
template <class T>
class BinaryComponentFormatter : public IComponentFormatter<T> {
 private:
  [[nodiscard]] Result<std::shared_ptr<const detail::IRowCodec>> codec() const final {
    return detail::make_opaque_codec(*this);
  }
};

}  // namespace ecsnap
