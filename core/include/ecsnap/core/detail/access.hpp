// A public class shows its private parts to the rest of the library in one way: it befriends one of these structs,
// which is defined at the end of its header.
#pragma once

namespace ecsnap::detail {

struct AdapterAccess;
struct BackendAccess;
struct EntityTableAccess;
struct FormatterAccess;
struct RegistryAccess;
struct TypeIdAccess;
struct TypeInfoAccess;
struct ValueAccess;
struct WorldAccess;

}  // namespace ecsnap::detail
