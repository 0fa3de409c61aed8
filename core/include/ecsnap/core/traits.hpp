// Specialise these to teach ecsnap a type from outside it.
#pragma once

namespace ecsnap {

/// Saves a type as another, wherever it appears.
///
///     template <> struct ecsnap::SaveAs<Fixed> {
///       static std::int32_t save(const Fixed& value) { return value.raw(); }
///       static Fixed load(std::int32_t raw) { return Fixed::from_raw(raw); }  // Or a Result<Fixed>, to refuse one.
///     };
///
/// Either function may take a `const Context&` as well, and may refuse a value by returning a `Result`. An optional
/// `static std::uint64_t memory_for(const StandIn&)` gives what `load` allocates, which counts against the limits.
template <class T>
struct SaveAs;

/// Is like `SaveAs`, and loses to every other description. It is for a library that describes another's types, and
/// leaves its users free to describe them otherwise.
template <class T>
struct DefaultSaveAs;

/// Says that a type has the members of a standard sequence, set or map, and is saved like one. It loses to every other
/// description. A hashed container whose iterators have random access keeps its order.
template <class T>
inline constexpr bool is_container = false;

/// Marks a type as a handle to an entity, so that merges translate it and tools show it as one.
///
///     template <> struct ecsnap::EntityTraits<ActorId> {
///       static Entity to_entity(ActorId id);
///       static ActorId from_entity(Entity entity);  // Or a Result<ActorId>, where it may not fit.
///     };
template <class T>
struct EntityTraits;

/// Makes the value that a load fills in, for a type with no default constructor.
///
///     template <> struct ecsnap::Factory<Weapon> {
///       static Weapon make() { return Weapon("unnamed"); }
///     };
template <class T>
struct Factory;

}  // namespace ecsnap
