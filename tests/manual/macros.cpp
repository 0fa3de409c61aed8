// The public headers compile after the macros of Qt, windows.h, X11 and MSVC's debug heap, and leak none but their own.
// clang-format off
#include "standard_headers.hpp"

#include <boost/endian/conversion.hpp>
#include <entt/entity/registry.hpp>
#include <tl/expected.hpp>

// NOLINTBEGIN
#define slots
#define signals public
#define emit
#define foreach(variable, container) for (variable : container)
#define forever for (;;)
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define near
#define far
#define small char
#define interface struct
#define None 0L
#define Bool int
#define Status int
#define free(block) debug_free(block, 1)
// NOLINTEND

#include <ecsnap/entt.hpp>
#include <ecsnap/interchange.hpp>
// clang-format on

#ifdef ECSNAP_TRY
#error "a macro of ecsnap's sources has reached users"
#endif
