// Hints to the optimiser. MSVC warns of attributes that it does not know, in users' builds too.
#pragma once

#if defined(__GNUC__) || defined(__clang__)
#define ECSNAP_DETAIL_ALWAYS_INLINE [[gnu::always_inline]]
#define ECSNAP_DETAIL_NOINLINE [[gnu::noinline]]
#define ECSNAP_DETAIL_COLD [[gnu::cold, gnu::noinline]]
#define ECSNAP_DETAIL_FLATTEN [[gnu::flatten]]
#else
#define ECSNAP_DETAIL_ALWAYS_INLINE
#define ECSNAP_DETAIL_NOINLINE
#define ECSNAP_DETAIL_COLD
#define ECSNAP_DETAIL_FLATTEN
#endif
