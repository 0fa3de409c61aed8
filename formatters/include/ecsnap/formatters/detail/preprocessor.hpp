#pragma once

#if defined(_MSC_VER) && !defined(__clang__) && (!defined(_MSVC_TRADITIONAL) || _MSVC_TRADITIONAL)
#error "ecsnap: compile with /Zc:preprocessor"
#endif

// ECSNAP_DETAIL_PP_EACH(f, a, b) is f(a) f(b), for up to 250 items. The first few have a macro each, which is far
// quicker to compile.
#define ECSNAP_DETAIL_PP_EACH(f, ...) __VA_OPT__(ECSNAP_DETAIL_PP_FEW_1(f, __VA_ARGS__))
#define ECSNAP_DETAIL_PP_FEW_1(f, item, ...) f(item) __VA_OPT__(ECSNAP_DETAIL_PP_FEW_2(f, __VA_ARGS__))
#define ECSNAP_DETAIL_PP_FEW_2(f, item, ...) f(item) __VA_OPT__(ECSNAP_DETAIL_PP_FEW_3(f, __VA_ARGS__))
#define ECSNAP_DETAIL_PP_FEW_3(f, item, ...) f(item) __VA_OPT__(ECSNAP_DETAIL_PP_FEW_4(f, __VA_ARGS__))
#define ECSNAP_DETAIL_PP_FEW_4(f, item, ...) f(item) __VA_OPT__(ECSNAP_DETAIL_PP_FEW_5(f, __VA_ARGS__))
#define ECSNAP_DETAIL_PP_FEW_5(f, item, ...) f(item) __VA_OPT__(ECSNAP_DETAIL_PP_FEW_6(f, __VA_ARGS__))
#define ECSNAP_DETAIL_PP_FEW_6(f, item, ...) f(item) __VA_OPT__(ECSNAP_DETAIL_PP_FEW_7(f, __VA_ARGS__))
#define ECSNAP_DETAIL_PP_FEW_7(f, item, ...) f(item) __VA_OPT__(ECSNAP_DETAIL_PP_FEW_8(f, __VA_ARGS__))
#define ECSNAP_DETAIL_PP_FEW_8(f, item, ...) f(item) __VA_OPT__(ECSNAP_DETAIL_PP_FEW_9(f, __VA_ARGS__))
#define ECSNAP_DETAIL_PP_FEW_9(f, item, ...) f(item) __VA_OPT__(ECSNAP_DETAIL_PP_FEW_10(f, __VA_ARGS__))
#define ECSNAP_DETAIL_PP_FEW_10(f, item, ...) f(item) __VA_OPT__(ECSNAP_DETAIL_PP_FEW_11(f, __VA_ARGS__))
#define ECSNAP_DETAIL_PP_FEW_11(f, item, ...) f(item) __VA_OPT__(ECSNAP_DETAIL_PP_FEW_12(f, __VA_ARGS__))
#define ECSNAP_DETAIL_PP_FEW_12(f, ...) ECSNAP_DETAIL_PP_RESCAN(ECSNAP_DETAIL_PP_STEP_1(f, __VA_ARGS__))

// A macro cannot call itself, so the third step leaves the next call unexpanded, and ECSNAP_DETAIL_PP_RESCAN has the
// result scanned again.
#define ECSNAP_DETAIL_PP_STEP_1(f, item, ...) f(item) __VA_OPT__(ECSNAP_DETAIL_PP_STEP_2(f, __VA_ARGS__))
#define ECSNAP_DETAIL_PP_STEP_2(f, item, ...) f(item) __VA_OPT__(ECSNAP_DETAIL_PP_STEP_3(f, __VA_ARGS__))
#define ECSNAP_DETAIL_PP_STEP_3(f, item, ...) \
  f(item) __VA_OPT__(ECSNAP_DETAIL_PP_AGAIN ECSNAP_DETAIL_PP_PARENTHESES(f, __VA_ARGS__))
#define ECSNAP_DETAIL_PP_AGAIN() ECSNAP_DETAIL_PP_STEP_1
#define ECSNAP_DETAIL_PP_PARENTHESES ()
#define ECSNAP_DETAIL_PP_RESCAN(...) \
  ECSNAP_DETAIL_PP_RESCAN_2(         \
      ECSNAP_DETAIL_PP_RESCAN_2(ECSNAP_DETAIL_PP_RESCAN_2(ECSNAP_DETAIL_PP_RESCAN_2(__VA_ARGS__))))
#define ECSNAP_DETAIL_PP_RESCAN_2(...) \
  ECSNAP_DETAIL_PP_RESCAN_3(           \
      ECSNAP_DETAIL_PP_RESCAN_3(ECSNAP_DETAIL_PP_RESCAN_3(ECSNAP_DETAIL_PP_RESCAN_3(__VA_ARGS__))))
#define ECSNAP_DETAIL_PP_RESCAN_3(...) \
  ECSNAP_DETAIL_PP_SAME(ECSNAP_DETAIL_PP_SAME(ECSNAP_DETAIL_PP_SAME(ECSNAP_DETAIL_PP_SAME(__VA_ARGS__))))
#define ECSNAP_DETAIL_PP_SAME(...) __VA_ARGS__

#define ECSNAP_DETAIL_PP_FIRST(...) ECSNAP_DETAIL_PP_FIRST_2(__VA_ARGS__, )
#define ECSNAP_DETAIL_PP_FIRST_2(first, ...) first

// Removes the parentheses around its argument, if it has any.
#define ECSNAP_DETAIL_PP_BARE(x) ECSNAP_DETAIL_PP_DROP(ECSNAP_DETAIL_PP_MARK x)
#define ECSNAP_DETAIL_PP_MARK(...) ECSNAP_DETAIL_PP_MARK __VA_ARGS__
#define ECSNAP_DETAIL_PP_DROP(...) ECSNAP_DETAIL_PP_DROP_2(__VA_ARGS__)
#define ECSNAP_DETAIL_PP_DROP_2(...) ECSNAP_DETAIL_PP_GONE_##__VA_ARGS__
#define ECSNAP_DETAIL_PP_GONE_ECSNAP_DETAIL_PP_MARK

// Calls prefix##KIND(rest) for an item (KIND, rest), and prefix##PLAIN(item) for a bare name.
#define ECSNAP_DETAIL_PP_DISPATCH(prefix, item) ECSNAP_DETAIL_PP_SPLIT(prefix, ECSNAP_DETAIL_PP_BARE(item))
#define ECSNAP_DETAIL_PP_SPLIT(prefix, ...) ECSNAP_DETAIL_PP_CHOOSE(prefix, __VA_ARGS__)
#define ECSNAP_DETAIL_PP_CHOOSE(prefix, first, ...) ECSNAP_DETAIL_PP_CALL##__VA_OPT__(_KIND)(prefix, first, __VA_ARGS__)
#define ECSNAP_DETAIL_PP_CALL(prefix, name, nothing) prefix##PLAIN(name)
#define ECSNAP_DETAIL_PP_CALL_KIND(prefix, kind, ...) prefix##kind(__VA_ARGS__)
