/* Reads and edits any save from C99, or from a language that can call C. Link ecsnap::c. docs/c.md is the manual.
 *
 * A function that can fail gives an ecsnap_code, and fills its last argument only if that is ECSNAP_OK. Paths are
 * UTF-8. A save and its values may be read from many threads; one thread at a time uses an editor or a stream. */
#ifndef ECSNAP_ECSNAP_H
#define ECSNAP_ECSNAP_H

/* NOLINTBEGIN: it is C. */
#include <stddef.h>
#include <stdint.h>

#include "ecsnap/arrow_abi.h"

#if defined(_WIN32) && defined(ECSNAP_C_BUILD)
#define ECSNAP_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define ECSNAP_API __attribute__((visibility("default")))
#else
#define ECSNAP_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* It rises only when a program that was compiled against an earlier header would stop working. */
#define ECSNAP_ABI_VERSION 1
/* Give the library's ECSNAP_ABI_VERSION, and its release, such as "1.1.0". */
ECSNAP_API uint32_t ecsnap_abi_version(void);
ECSNAP_API const char* ecsnap_version(void);

/* Errors. Later releases may add codes. */

typedef int32_t ecsnap_code;
enum {
  ECSNAP_OK = 0,
  ECSNAP_INVALID_ARGUMENT = 1,
  ECSNAP_NOT_FOUND = 2,
  ECSNAP_IO = 3,
  ECSNAP_NOT_DURABLE = 4,
  ECSNAP_EMPTY = 5,
  ECSNAP_FOREIGN = 6,
  ECSNAP_TRUNCATED = 7,
  ECSNAP_CORRUPT = 8,
  ECSNAP_NEWER = 9,
  ECSNAP_LIMIT = 10,
  ECSNAP_OUT_OF_MEMORY = 11,
  ECSNAP_CONFLICT = 12,
  ECSNAP_INCOMPATIBLE = 15
};
/* Gives a name such as "not_found". */
ECSNAP_API const char* ecsnap_code_name(ecsnap_code code);
/* Gives the message of this thread's last failure. It lasts until the next one. */
ECSNAP_API const char* ecsnap_last_error(void);

/* Values: trees that are shaped like JSON. */

typedef struct ecsnap_entity {
  uint32_t slot;       /* ECSNAP_NO_SLOT for a null reference, and in place of the owner of a resource. */
  uint32_t generation; /* ECSNAP_ANY_GENERATION means whichever entity has the slot. */
} ecsnap_entity;
#define ECSNAP_NO_SLOT UINT32_MAX
#define ECSNAP_ANY_GENERATION UINT32_MAX

/* Any bytes. What the library gives has a zero after it. */
typedef struct ecsnap_text {
  const char* data;
  size_t size;
} ecsnap_text;

typedef struct ecsnap_value ecsnap_value;
typedef int32_t ecsnap_kind;
enum {
  ECSNAP_NULL = 0,
  ECSNAP_BOOL = 1,
  ECSNAP_INT = 2,
  ECSNAP_UINT = 3, /* Only for a number above INT64_MAX. */
  ECSNAP_FLOAT = 4,
  ECSNAP_TEXT = 5,
  ECSNAP_ENTITY_REFERENCE = 6,
  ECSNAP_SHARED = 7,
  ECSNAP_LIST = 8,
  ECSNAP_OBJECT = 9
};

/* These take NULL as a null value, and give 0, an empty text or NULL where the value is of another kind. A number is
 * converted if it fits. A part lasts as long as its whole, and is never freed. */
ECSNAP_API ecsnap_kind ecsnap_value_kind(const ecsnap_value* value);
ECSNAP_API int ecsnap_value_bool(const ecsnap_value* value);
ECSNAP_API int64_t ecsnap_value_int(const ecsnap_value* value);
ECSNAP_API uint64_t ecsnap_value_uint(const ecsnap_value* value);
ECSNAP_API double ecsnap_value_float(const ecsnap_value* value);
ECSNAP_API ecsnap_text ecsnap_value_text(const ecsnap_value* value);
ECSNAP_API ecsnap_entity ecsnap_value_entity(const ecsnap_value* value);
ECSNAP_API uint32_t ecsnap_value_shared(const ecsnap_value* value);
ECSNAP_API size_t ecsnap_value_size(const ecsnap_value* list_or_object);
ECSNAP_API const ecsnap_value* ecsnap_value_item(const ecsnap_value* list_or_object, size_t position);
ECSNAP_API ecsnap_text ecsnap_value_key(const ecsnap_value* object, size_t position);
ECSNAP_API const ecsnap_value* ecsnap_value_member(const ecsnap_value* object, const char* key);

/* These give NULL if there is no memory. A list or an object takes its items over, even if it fails, and fails if one
 * of them is NULL. */
ECSNAP_API ecsnap_value* ecsnap_new_null(void);
ECSNAP_API ecsnap_value* ecsnap_new_bool(int truth);
ECSNAP_API ecsnap_value* ecsnap_new_int(int64_t number);
ECSNAP_API ecsnap_value* ecsnap_new_uint(uint64_t number);
ECSNAP_API ecsnap_value* ecsnap_new_float(double number);
ECSNAP_API ecsnap_value* ecsnap_new_text(const char* data, size_t size);
ECSNAP_API ecsnap_value* ecsnap_new_entity(ecsnap_entity entity);
ECSNAP_API ecsnap_value* ecsnap_new_shared(uint32_t number);
ECSNAP_API ecsnap_value* ecsnap_new_list(ecsnap_value* const* items, size_t count);
ECSNAP_API ecsnap_value* ecsnap_new_object(const ecsnap_text* keys, ecsnap_value* const* items, size_t count);
/* Frees what a function has given as a pointer that is not const. Like the other two that free, it takes NULL. */
ECSNAP_API void ecsnap_value_free(ecsnap_value* value);

/* Saves. Worlds and pools are given by their positions in the description. A call fails with ECSNAP_NOT_FOUND for an
 * entity, a row or a key that is not there, and one that reads fails as a load would. */

/* As docs/security.md lists them. Wherever a pointer to them is taken, NULL gives the defaults. */
typedef struct ecsnap_limits {
  uint64_t decoded_bytes, memory_bytes, entities, pools, elements, string_bytes, depth;
} ecsnap_limits;
/* Gives the defaults, to change some of. */
ECSNAP_API ecsnap_limits ecsnap_default_limits(void);
/* For files from strangers. */
ECSNAP_API ecsnap_limits ecsnap_tight_limits(void);

typedef struct ecsnap_save ecsnap_save;

/* Opens a save of any format, or the newest tick of a journal. A binary save's blocks are read and checked when they
 * are needed, so a later call may find damage. */
ECSNAP_API ecsnap_code ecsnap_open(const char* path, const ecsnap_limits* limits, ecsnap_save** save);
/* Does the same with a copy of these bytes. */
ECSNAP_API ecsnap_code ecsnap_open_bytes(const void* data, size_t size, const ecsnap_limits* limits,
                                         ecsnap_save** save);
/* Opens one tick of a journal. Fails with ECSNAP_NOT_FOUND if it has no such tick. */
ECSNAP_API ecsnap_code ecsnap_open_tick(const char* journal, int64_t tick, const ecsnap_limits* limits,
                                        ecsnap_save** save);
/* Gives a list of the journal's ticks, in ascending order. */
ECSNAP_API ecsnap_code ecsnap_ticks(const char* journal, const ecsnap_limits* limits, ecsnap_value** ticks);
/* The values, streams and arrays that the save has given stay good. */
ECSNAP_API void ecsnap_close(ecsnap_save* save);

/* Gives {format, metadata, plugins, attachments, worlds}, as docs/c.md shows. It reads no block. */
ECSNAP_API ecsnap_code ecsnap_describe(const ecsnap_save* save, ecsnap_value** description);
/* Gives the position of a pool, or with `resource` set of a resource. `key` is a stable id, or "id#instance". */
ECSNAP_API ecsnap_code ecsnap_find_pool(const ecsnap_save* save, size_t world, const char* key, int resource,
                                        size_t* pool);
/* Gives a list of the nodes of a pool's schema, the whole value first. */
ECSNAP_API ecsnap_code ecsnap_schema(const ecsnap_save* save, size_t world, size_t pool, ecsnap_value** nodes);
/* Gives the bytes of an attachment as a text. */
ECSNAP_API ecsnap_code ecsnap_attachment(const ecsnap_save* save, size_t position, ecsnap_value** bytes);
/* Checks every block, entity and value. */
ECSNAP_API ecsnap_code ecsnap_verify(const ecsnap_save* save);
#define ECSNAP_ALL_WORLDS SIZE_MAX
/* Gives the hash of the state of one world, or of ECSNAP_ALL_WORLDS. */
ECSNAP_API ecsnap_code ecsnap_hash(const ecsnap_save* save, size_t world, uint64_t* hash);
/* Gives a list of at most `most` differences. */
ECSNAP_API ecsnap_code ecsnap_diff(const ecsnap_save* a, const ecsnap_save* b, int ignore_metadata, size_t most,
                                   ecsnap_value** differences);

/* Gives a field of an entity's row or of a resource. `field` is a path such as "items[2].count", or "" for all. */
ECSNAP_API ecsnap_code ecsnap_get(const ecsnap_save* save, size_t world, size_t pool, ecsnap_entity entity,
                                  const char* field, ecsnap_value** value);
/* Gives {entity, components}: the live entity, and a list of [position of the pool, value]. */
ECSNAP_API ecsnap_code ecsnap_components(const ecsnap_save* save, size_t world, ecsnap_entity entity,
                                         ecsnap_value** found);
/* Gives a list of {entity, parent, order, name, tags, pairs, inactive} for every entity, in their order. */
ECSNAP_API ecsnap_code ecsnap_outline(const ecsnap_save* save, size_t world, ecsnap_value** nodes);

/* The next two take these in place of a pool. */
#define ECSNAP_ENTITIES SIZE_MAX
#define ECSNAP_SHARED_OBJECTS (SIZE_MAX - 1)
/* Gives a list of [owner, value] for one batch of a pool's rows, counted from 0. The list is empty after the last. */
ECSNAP_API ecsnap_code ecsnap_rows(const ecsnap_save* save, size_t world, size_t pool, size_t batch,
                                   ecsnap_value** rows);
/* Gives a pool as a stream of record batches, which decodes as it is read. A string that is not UTF-8 fails the stream,
 * unless `flags` has ECSNAP_STRINGS_AS_BYTES. */
#define ECSNAP_STRINGS_AS_BYTES 1u
ECSNAP_API ecsnap_code ecsnap_stream(const ecsnap_save* save, size_t world, size_t pool, uint32_t flags,
                                     struct ArrowArrayStream* stream);

/* Edits. Pools are given by their keys. A call that fails changes nothing, and no file changes before a write. */

typedef struct ecsnap_editor ecsnap_editor;

/* Opens a save of any format but a journal. */
ECSNAP_API ecsnap_code ecsnap_edit(const char* path, const ecsnap_limits* limits, ecsnap_editor** editor);
/* Drops what has not been written. */
ECSNAP_API void ecsnap_editor_free(ecsnap_editor* editor);
/* Gives the save as it was opened, or with `edited` set, a checked copy that has the edits so far. */
ECSNAP_API ecsnap_code ecsnap_editor_view(ecsnap_editor* editor, int edited, ecsnap_save** save);
/* Does as ecsnap_get, with the edits so far. */
ECSNAP_API ecsnap_code ecsnap_editor_get(ecsnap_editor* editor, size_t world, ecsnap_entity entity, const char* pool,
                                         const char* field, ecsnap_value** value);
/* Replaces a field, and refuses a value that does not fit it. Where a reference belongs, a number means the live entity
 * in that slot. The value stays the caller's. */
ECSNAP_API ecsnap_code ecsnap_editor_set(ecsnap_editor* editor, size_t world, ecsnap_entity entity, const char* pool,
                                         const char* field, const ecsnap_value* value);
/* Adds or replaces a whole row. The pool must be a built-in one, or be in the save. */
ECSNAP_API ecsnap_code ecsnap_editor_add(ecsnap_editor* editor, size_t world, ecsnap_entity entity, const char* pool,
                                         const ecsnap_value* value);
/* Removes a row, and keeps the order of the rest. */
ECSNAP_API ecsnap_code ecsnap_editor_remove(ecsnap_editor* editor, size_t world, ecsnap_entity entity,
                                            const char* pool);
/* Makes the entity that the game would make next. */
ECSNAP_API ecsnap_code ecsnap_editor_create(ecsnap_editor* editor, size_t world, ecsnap_entity* entity);
/* Gives the live entity that a reference means, with the edits so far, or ECSNAP_NOT_FOUND. */
ECSNAP_API ecsnap_code ecsnap_editor_resolve(ecsnap_editor* editor, size_t world, ecsnap_entity reference,
                                             ecsnap_entity* entity);
/* Removes an entity and its components. References to it stay dead. */
ECSNAP_API ecsnap_code ecsnap_editor_destroy(ecsnap_editor* editor, size_t world, ecsnap_entity entity);
/* Writes a binary save atomically, in the format and codec that it had. A NULL path replaces the binary file that was
 * opened, and fails with ECSNAP_IO if another program has written that since. */
ECSNAP_API ecsnap_code ecsnap_editor_write(ecsnap_editor* editor, const char* path);

#ifdef __cplusplus
}
#endif
/* NOLINTEND */

#endif
